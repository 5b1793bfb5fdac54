import { DuckDBInstance } from '@duckdb/node-api';
import { WhError } from '../../../diagnostics/diagnostic.ts';
import { Connection } from '../connection.ts';
import { quoteName } from '../dialect.ts';
import { pathList } from './paths.ts';

const MAX_DECIMAL_DIGITS = 38;

type Rows = (sql: string) => Promise<readonly (readonly unknown[])[]>;

/** Divides the files into those that have the same columns and types. `rows` runs a query in any DuckDB. */
export async function groupBySchema(paths: readonly string[], rows: Rows): Promise<string[][]> {
  const files = await rows(`
    select file_name,
      md5(list((name, type, type_length, repetition_type = 'REPEATED', num_children, converted_type, scale, precision,
        logical_type) order by column_id)::varchar),
      min(name) filter (precision > ${MAX_DECIMAL_DIGITS}),
      count(*) filter (type = 'INT96')::int
    from parquet_schema(${pathList(paths)})
    group by file_name
    order by file_name`);
  const groups = new Map<unknown, string[]>();
  const withInt96 = new Set<string[]>();
  for (const [path, schema, tooWide, int96Columns] of files as [string, string, string | null, unknown][]) {
    if (tooWide !== null) {
      throw new WhError({
        code: 'value-does-not-fit',
        message: `The column "${tooWide}" of ${path} is a decimal of more than ${MAX_DECIMAL_DIGITS} digits, which would be rounded.`,
        hint: 'Have it written as text, or as a narrower decimal.',
      });
    }
    const group = groups.get(schema) ?? [];
    groups.set(schema, group);
    group.push(path);
    if (Number(int96Columns) > 0) withInt96.add(group);
  }
  for (const group of withInt96) await checkInt96(group, rows);
  return [...groups.values()];
}

/**
 * INT96 counts days from 4714 BC. Spark's count overflows after about the year 287,000, and DuckDB then reads a time
 * long before that start.
 */
async function checkInt96(paths: readonly string[], rows: Rows): Promise<void> {
  const scan = (some: readonly string[]): string => `read_parquet(${pathList(some)}, hive_partitioning = false)`;
  const columns = (await rows(`describe from ${scan(paths)}`)) as [string, string][];
  for (const [name, type] of columns.filter(([, one]) => /\bTIMESTAMP\b/.test(one))) {
    const value = quoteName(name);
    const isTooEarly =
      type === 'TIMESTAMP'
        ? `year(${value}) < -4713`
        : String.raw`regexp_matches(${value}::varchar, '\d{6}-\d\d-\d\d \(BC\)')`;
    const isIn = async (some: readonly string[]): Promise<boolean> =>
      (await rows(`select 1 from ${scan(some)} where ${isTooEarly} limit 1`)).length > 0;
    if (!(await isIn(paths))) continue;
    for (const path of paths) {
      if (!(await isIn([path]))) continue;
      throw new WhError({
        code: 'value-does-not-fit',
        message: `The column "${name}" of ${path} has an INT96 timestamp that is out of range, and would be read as another time.`,
        hint: 'Correct the value, or have Spark write the file with spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS.',
      });
    }
  }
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
