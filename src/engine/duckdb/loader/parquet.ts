import { DuckDBInstance } from '@duckdb/node-api';
import { WhError } from '../../../diagnostics/diagnostic.ts';
import { Connection } from '../connection.ts';
import { pathList } from './paths.ts';

const MAX_DECIMAL_DIGITS = 38;

/** Divides the files into those that have the same columns and types. `rows` runs a query in any DuckDB. */
export async function groupBySchema(
  paths: readonly string[],
  rows: (sql: string) => Promise<readonly (readonly unknown[])[]>,
): Promise<string[][]> {
  const files = await rows(`
    select file_name,
      md5(list((name, type, type_length, repetition_type = 'REPEATED', num_children, converted_type, scale, precision,
        logical_type) order by column_id)::varchar),
      min(name) filter (precision > ${MAX_DECIMAL_DIGITS})
    from parquet_schema(${pathList(paths)})
    group by file_name
    order by file_name`);
  const groups = new Map<unknown, string[]>();
  for (const [path, schema, tooWide] of files as [string, string, string | null][]) {
    if (tooWide !== null) {
      throw new WhError({
        code: 'value-does-not-fit',
        message: `The column "${tooWide}" of ${path} is a decimal of more than ${MAX_DECIMAL_DIGITS} digits, which would be rounded.`,
        hint: 'Have it written as text, or as a narrower decimal.',
      });
    }
    groups.set(schema, groups.get(schema) ?? []);
    groups.get(schema)?.push(path);
  }
  return [...groups.values()];
}

/** For a run that has no DuckDB open. */
export async function groupByOwnDuckDb(paths: readonly string[]): Promise<string[][]> {
  const instance = await DuckDBInstance.create();
  const connection = new Connection(await instance.connect());
  try {
    return await groupBySchema(paths, (sql) => connection.rows(sql));
  } finally {
    connection.close();
    instance.closeSync();
  }
}
