import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import type { MysqlExtract, TextRow, Work } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName } from '../dialect.ts';
import { toSqlError } from '../errors.ts';
import { pathList } from './paths.ts';

type Columns = MysqlExtract['columns'];

const USUAL_ROW_BYTES = 2_000_000;

/** Writes the rows to a work file. A temporary table would keep them in memory, and the appender is several times slower. */
export async function extractMysql(connection: DuckDBConnection, extract: MysqlExtract, work: Work): Promise<string> {
  const { columns } = extract;
  const hasMasks = columns.some(({ mask }) => mask !== undefined);
  // Shows a faulty mask before the server is asked for anything.
  if (hasMasks) await applyMasks(connection, columns, []);
  mkdirSync(work.folder, { recursive: true });
  const file = new RowFile(join(work.folder, 'rows.csv'));
  for await (const rows of extract.batches())
    file.append(hasMasks ? await applyMasks(connection, columns, rows) : rows);
  return file.select(columns.map(({ name }) => name));
}

/** CSV in which only NULL is unquoted. Every line starts with an empty field, so that none is blank. */
class RowFile {
  readonly #path: string;
  #longestRow = 0;
  #spansLines = false;

  constructor(path: string) {
    this.#path = path;
    writeFileSync(path, '');
  }

  append(rows: readonly TextRow[]): void {
    let text = '';
    for (const row of rows) {
      const start = text.length;
      for (const value of row)
        text += value === null ? ',' : `,"${/["\r\n]/.test(value) ? this.#escape(value) : value}"`;
      text += '\n';
      this.#longestRow = Math.max(this.#longestRow, text.length - start);
    }
    appendFileSync(this.#path, text);
  }

  select(names: readonly string[]): string {
    // A UTF-16 unit takes up to three bytes.
    const rowBytes = Math.max(USUAL_ROW_BYTES, this.#longestRow * 3);
    const types = ['start', ...names.map((_, index) => `c${index}`)].map((name) => `${name}: 'varchar'`);
    // A thread that starts in the middle of the file has to guess where a row begins.
    return String.raw`select ${names.map((name, index) => `c${index} as ${quoteName(name)}`).join(', ')}
      from read_csv(${pathList([this.#path])}, auto_detect = false, hive_partitioning = false, header = false,
        delim = ',', quote = '"', escape = '"', new_line = '\n', allow_quoted_nulls = false, parallel = ${!this.#spansLines},
        max_line_size = ${rowBytes}, buffer_size = ${rowBytes * 2}, columns = {${types.join(', ')}})`;
  }

  #escape(value: string): string {
    this.#spansLines ||= /[\r\n]/.test(value);
    return value.replaceAll('"', '""');
  }
}

/** In memory, so that a raw value is never on disk. */
async function applyMasks(
  connection: DuckDBConnection,
  columns: Columns,
  rows: readonly TextRow[],
): Promise<TextRow[]> {
  const masked = columns.filter(({ mask }) => mask !== undefined);
  const masks = masked.map(({ mask }) => `cast(${mask} as varchar)`).join(', ');
  const names = columns.map(({ name }) => quoteName(name));
  // Sending a value costs more than masking it, so columns that no mask mentions stay behind.
  const sent = names.flatMap((name, index) =>
    masks.toLowerCase().includes(name.slice(1, -1).toLowerCase()) ? [index] : [],
  );
  const fields = sent.map((index, place) => `fields[${place + 1}] as ${names[index]}`);
  const statement = `
    select to_json(list([${masks}] order by _wh_place))
    from (
      select ${[...fields, '_wh_place'].join(', ')}
      from unnest(from_json($1, '[["varchar"]]')) with ordinality as batch (fields, _wh_place))`;
  let values: TextRow[];
  try {
    const result = await connection.runAndReadAll(statement, [
      JSON.stringify(rows.map((row) => sent.map((index) => row[index]))),
    ]);
    values = JSON.parse(result.getRows()[0]?.[0] as string);
  } catch (error) {
    if (rows.length === 0) throw toSqlError(error, statement);
    throw new SqlError('A mask failed on one of the values, which is not shown. Make it work for any text.', statement);
  }
  const places = columns.map((column) => masked.indexOf(column));
  return rows.map((row, index) =>
    places.map((place, column) => (place === -1 ? row[column] : values[index]?.[place]) ?? null),
  );
}
