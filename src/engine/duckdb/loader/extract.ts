import type { DuckDBConnection } from '@duckdb/node-api';
import type { Extract, TextRow, Work } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName } from '../dialect.ts';
import { toSqlError } from '../errors.ts';
import { scanCsv, scanRows } from './rows.ts';

type Columns = Extract['columns'];

export async function extractRows(connection: DuckDBConnection, extract: Extract, work: Work): Promise<string> {
  const { columns } = extract;
  const hasMasks = columns.some(({ mask }) => mask !== undefined);
  // Shows a faulty mask before the server is asked for anything.
  if (hasMasks) await applyMasks(connection, columns, []);
  async function* masked(): AsyncGenerator<readonly TextRow[]> {
    for await (const rows of extract.batches()) yield hasMasks ? await applyMasks(connection, columns, rows) : rows;
  }
  const names = columns.map(({ name }, index) => `c${index} as ${quoteName(name)}`);
  const rows =
    extract.csv && !hasMasks ? scanCsv(extract.csv(), columns.length, work) : scanRows(masked(), columns.length, work);
  return `select ${names.join(', ')} from (${await rows})`;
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
