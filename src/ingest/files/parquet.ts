import { ColumnNames, checkNames } from '../columns/names.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { checkExpectedColumns, knownColumns } from './expected-columns.ts';
import { locateIn, type Input } from './input.ts';

export async function parquetTable({ reading, paths, work }: Input): Promise<RawTable> {
  const { session } = reading;
  const sql = await session.loader.scanFiles({ format: 'parquet', paths }, work);
  const columns = await session.describe(sql);
  const found = new ColumnNames(reading).of(columns.map(({ name }) => name));
  const location = locateIn(reading, paths[0] ?? '');
  checkExpectedColumns(reading, found, location);
  checkNames(found, location);

  const names = [...new Set([...found, ...knownColumns(reading)])];
  const values = names.map((_, index) => {
    const column = columns[index];
    return `${column ? `file.${session.dialect.quoteName(column.name)}` : 'cast(null as string)'} as c${index}`;
  });
  return {
    format: 'typed',
    sql: `select ${values.join(', ')} from (${sql}) as file`,
    fields: names.map((name, index) => ({ name, type: columns[index]?.type })),
    locate: () => Promise.resolve(paths.length === 1 ? location : undefined),
  };
}
