import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import type { MysqlExtract, TextRow, Work } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName, quoteText } from '../dialect.ts';
import { toSqlError } from '../errors.ts';
import { pathList } from './paths.ts';

/**
 * Each batch is masked and written to a work file while the next one arrives. A temporary table would keep all of
 * them in memory, and the appender costs a native call for every value.
 */
export async function extractMysql(connection: DuckDBConnection, extract: MysqlExtract, work: Work): Promise<string> {
  mkdirSync(work.folder, { recursive: true });
  const fields = extract.columns.map(({ name }, index) => `fields[${index + 1}] as ${quoteName(name)}`);
  const masked = extract.columns.map(
    ({ name, mask }) => `cast(${mask ?? quoteName(name)} as varchar) as ${quoteName(name)}`,
  );
  const select = `select ${masked.join(', ')} from (
    select ${fields.join(', ')} from (select unnest(from_json($1, '[["varchar"]]')) as fields))`;

  const paths: string[] = [];
  const write = async (rows: readonly TextRow[]): Promise<void> => {
    const path = join(work.folder, `${paths.length}.parquet`);
    paths.push(path);
    const statement = `copy (${select}) to ${quoteText(path)} (format parquet)`;
    try {
      await connection.run(statement, [JSON.stringify(rows)]);
    } catch (error) {
      const failure = toSqlError(error, statement);
      const mayShowValue =
        rows.length > 0 &&
        extract.columns.some(({ mask }) => mask) &&
        !/^(?:IO|Out of Memory|INTERRUPT) /.test(failure.message);
      throw mayShowValue
        ? new SqlError('A mask failed on one of the values, which is not shown. Make it work for any text.', statement)
        : failure;
    }
  };

  // The empty batch shows a faulty mask before the server is asked for anything, and gives an empty table its columns.
  await write([]);
  let writing = Promise.resolve();
  try {
    for await (const rows of extract.batches()) {
      await writing;
      writing = write(rows);
      // Awaited only after the next batch, by which time a failure would have counted as unhandled.
      writing.catch(() => {});
    }
  } finally {
    await writing;
  }
  return `select * from read_parquet(${pathList(paths)}, hive_partitioning = false)`;
}
