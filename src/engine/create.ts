import type { Target } from '../project/target.ts';
import { duckdbEngine } from './duckdb/engine.ts';
import type { Engine, EngineOptions } from './engine.ts';

export async function createEngine(target: Target, options: EngineOptions): Promise<Engine> {
  if (target.type === 'duckdb') return duckdbEngine(target, options);
  const { sparkEngine } = await import('./spark/engine.ts');
  return sparkEngine(target, options);
}
