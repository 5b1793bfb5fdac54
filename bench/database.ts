import { deepStrictEqual } from 'node:assert';
import { DuckDBInstance } from '@duckdb/node-api';

/** Runs statements on a database file without wh, and gives the rows of the last as text. */
export async function query(path: string, sql: string): Promise<string[][]> {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRows().map((row) => row.map(String));
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

export async function expectRows(path: string, from: string, expected: number): Promise<void> {
  deepStrictEqual(await query(path, `select count(*) from ${from}`), [[String(expected)]]);
}

/** The name and the number of rows of each of the user's tables. */
export async function tableSizes(path: string): Promise<string[][]> {
  const names = await query(
    path,
    `select schema_name || '.' || table_name from duckdb_tables() where not starts_with(schema_name, '_wh')`,
  );
  const counts = names.map(([name]) => `select '${name}', count(*) from ${name}`);
  const sizes: string[][] = [];
  while (counts.length > 0) sizes.push(...(await query(path, counts.splice(0, 500).join(' union all '))));
  return sizes.toSorted(([a = ''], [b = '']) => a.localeCompare(b));
}
