import { readField } from '../storage/delimited.ts';
import { layoutOf } from '../storage/layout.ts';
import { duckdbType } from '../types/duckdb.ts';
import { isNested, sameType, type HiveField } from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { paddedText } from '../values/print.ts';
import { cast, quoteName } from '../values/sql.ts';
import { nullOf } from '../values/value.ts';
import type { TableDefinition } from './table.ts';

/** Whether a table's files know their columns by name. In all others a column is its position. */
export function goesByName({ storage, properties }: TableDefinition): boolean {
  return ['parquet', 'json'].includes(layoutOf(storage, properties).kind);
}

/** The column of `writer` whose values a column with this name and position reads. */
export function writtenAs(writer: TableDefinition, name: string, at: number): HiveField | undefined {
  return goesByName(writer) ? writer.columns.find((column) => column.name === name) : writer.columns[at];
}

/** SQL for what Hive would read for `columns` in the files that `writer` wrote. */
export function carriedColumns(writer: TableDefinition, columns: readonly HiveField[]): string[] {
  const isText = layoutOf(writer.storage, writer.properties).kind === 'delimited';
  return columns.map(({ name, type }, at) => {
    const old = writtenAs(writer, name, at);
    if (!old) return nullOf(type).sql;
    const value = { sql: quoteName(old.name), type: old.type };
    const isReadAnew = isText && !sameType(old.type, type) && !isNested(type) && !isNested(old.type);
    return cast(isReadAnew ? readField(paddedText(value), type) : convert(value, type).sql, duckdbType(type));
  });
}
