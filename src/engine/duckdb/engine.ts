import type { DuckDbTarget } from '../../project/target.ts';
import type { Engine, EngineOptions } from '../engine.ts';
import { duckdbDialect } from './dialect.ts';

export function duckdbEngine(target: DuckDbTarget, options: EngineOptions): Engine {
  const renames = target.publish === 'rename';
  return {
    dispatchNames: ['duckdb'],
    dialect: duckdbDialect(target.database),
    searchSchema: 'main',
    lacks: {},
    async open(openOptions) {
      const open =
        renames && openOptions.access === 'write'
          ? (await import('./publishing/warehouse.ts')).openPublishing
          : (await import('./warehouse.ts')).openWarehouse;
      return open(target, { ...options, ...openOptions });
    },
    openAhead: renames ? undefined : async () => (await import('./database-file.ts')).openAhead(target),
    async environments() {
      const { DuckDbEnvironments } = await import('./environments.ts');
      return new DuckDbEnvironments(target, options);
    },
    openEarlierState: renames
      ? async (openOptions) =>
          (await import('./publishing/undo.ts')).openEarlierState(target, { ...options, ...openOptions })
      : undefined,
  };
}
