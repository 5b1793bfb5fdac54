import type { Target } from '../project/target.ts';
import type { Binder } from './binder.ts';
import type { OpenHiveDatabase } from './duckdb/hive-database.ts';
import type { EngineOptions, OpenOptions } from './engine.ts';
import type { Relation } from './relation.ts';

// What runs on this machine's DuckDB, whichever engine the target has. Each is loaded when it is first needed.

export { scratchSetup } from './duckdb/setup.ts';
export type { OpenHiveDatabase };

export async function openBinder(
  target: Target,
  relations: readonly Relation[],
  options: EngineOptions,
): Promise<Binder> {
  return (await import('./duckdb/binder/binder.ts')).openBinder(target, relations, options);
}

export async function openHiveDatabase(path: string, options: OpenOptions): Promise<OpenHiveDatabase> {
  return (await import('./duckdb/hive-database.ts')).openHiveDatabase(path, options);
}

/** Divides Parquet files into those that have the same columns and types. */
export async function groupParquet(paths: readonly string[]): Promise<string[][]> {
  return (await import('./duckdb/loader/parquet.ts')).groupByOwnDuckDb(paths);
}
