import { checkNames } from '../columns/names.ts';
import type { RawTable } from '../columns/raw-table.ts';
import { checkExpectedColumns, knownColumns } from './expected-columns.ts';
import { locateIn, type Input } from './input.ts';
import { groupFiles, unite, withFolderColumns, type Part } from './parts.ts';

export async function parquetTable(input: Input): Promise<RawTable> {
  const { reading, paths, work } = input;
  const { session } = reading;
  const parts: Part[] = [];
  for (const alike of await session.loader.groupParquet(paths)) {
    let columns;
    for (const group of groupFiles(input, alike, (path) => [path])) {
      const [path] = group;
      const sql = await session.loader.scanFiles({ format: 'parquet', paths: group }, work);
      columns ??= await session.describe(sql);
      const location = locateIn(reading, path);
      const names = input.names.of(
        columns.map(({ name }) => name),
        location,
      );
      checkExpectedColumns(reading, withFolderColumns(input, path, names), location);
      checkNames(reading, names, location);
      const values = columns.map(({ name }, index) => `file.${session.dialect.quoteName(name)} as c${index}`);
      const fields = columns.map(({ name, type }, index) => ({ name: names[index] ?? name, type }));
      parts.push({ sql: `select ${values.join(', ')} from (${sql}) as file`, fields, path });
    }
  }
  const found = parts.flatMap(({ fields }) => fields.map(({ name }) => name));
  return {
    format: 'typed',
    ...(await unite(input, parts, [...found, ...knownColumns(reading)])),
    locate: () => Promise.resolve(paths.length === 1 ? locateIn(reading, paths[0] ?? '') : undefined),
  };
}
