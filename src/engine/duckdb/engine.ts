import type { DuckDbTarget } from '../../project/target.ts';
import type { Engine, EngineOptions } from '../engine.ts';
import { duckdbDialect } from './dialect.ts';

export function duckdbEngine(target: DuckDbTarget, options: EngineOptions): Engine {
  return {
    dispatchNames: ['duckdb'],
    dialect: duckdbDialect(target.database),
    searchSchema: 'main',
    lacks: {},
    async open(openOptions) {
      const { openWarehouse } = await import('./warehouse.ts');
      return openWarehouse(target, { ...options, ...openOptions });
    },
  };
}
