import type { ColumnDesc } from 'hive-driver/dist/hive/Types/index.js';
import type { Column } from '../relation.ts';
import { type Cell, cellToText, ExactNumber, type QueryResult } from '../result.ts';
import { isSelect } from './script.ts';
import type { Statements } from './server.ts';
import { familyOf, parseType, printType, type SparkType } from './types.ts';

/** By the protocol's type number. It doesn't say which kind a timestamp is, or what a nested type holds. */
const PLAIN_TYPES: Readonly<Record<number, string>> = {
  0: 'boolean',
  1: 'tinyint',
  2: 'smallint',
  3: 'int',
  4: 'bigint',
  5: 'float',
  6: 'double',
  7: 'string',
  9: 'binary',
  16: 'int',
  17: 'date',
};
const DECIMAL = 15;

export async function describeQuery(statements: Statements, sql: string): Promise<Column[]> {
  const rows = await statements.rows(`describe query select * from (\n${sql}\n) as described`);
  return rows.map(([name, type]) => ({ name: name ?? '', type: printType(parseType(type ?? '')) }));
}

export async function query(statements: Statements, sql: string): Promise<QueryResult> {
  const result = await statements.result(sql);
  const plain = result.columns.map((column) => ({ name: column.columnName, type: plainType(column) }));
  const needsTypes = plain.some(({ type }) => type === undefined) && isSelect(sql);
  const columns = needsTypes
    ? await describeQuery(statements, sql)
    : plain.map(({ name, type = 'string' }) => ({ name, type }));
  const types = columns.map(({ type }) => parseType(type));
  // The server prints nested values without escaping their quotes, which can't be read back.
  const isNested = result.rows.length > 0 && types.some(({ kind }) => kind !== 'scalar');
  const rows = isNested ? await statements.rows(withNestedAsJson(sql, types)) : result.rows;
  return {
    columns: columns.map((column) => ({ ...column, family: familyOf(column.type) })),
    rows: rows.map((row) =>
      types.map((type, index) => {
        const text = row[index] ?? null;
        return toCell(type.kind === 'scalar' ? text : JSON.parse(text ?? 'null'), type);
      }),
    ),
  };
}

function plainType({ typeDesc }: ColumnDesc): string | undefined {
  const entry = typeDesc.types[0]?.primitiveEntry;
  if (entry?.type !== DECIMAL) return PLAIN_TYPES[entry?.type ?? -1];
  // The driver declares a Map, and gives an object.
  const { precision, scale } = (entry.typeQualifiers?.qualifiers ?? {}) as Record<string, { i32Value?: number }>;
  return `decimal(${precision?.i32Value},${scale?.i32Value})`;
}

/** Every scalar inside becomes text first, since JSON's numbers would be rounded on arrival. */
function withNestedAsJson(sql: string, types: readonly SparkType[]): string {
  const items = types.map((type, index) =>
    type.kind === 'scalar' ? `c${index}` : `to_json(cast(c${index} as ${printType(type, 'string')}))`,
  );
  return `select ${items.join(', ')} from (\n${sql}\n) as result (${types.map((_, index) => `c${index}`).join(', ')})`;
}

function toCell(value: unknown, type: SparkType): Cell {
  if (value === null || value === undefined) return null;
  if (type.kind === 'scalar') return scalarCell(value as string, type.name);
  if (type.kind === 'array') return (value as unknown[]).map((item) => toCell(item, type.item));
  const members = new Map(Object.entries(value));
  if (type.kind === 'struct')
    return new Map(type.fields.map((field) => [field.name, toCell(members.get(field.name), field.type)]));
  const keyText = (key: string): string => (type.key.kind === 'scalar' ? cellToText(toCell(key, type.key)) : key);
  return new Map([...members].map(([key, item]) => [keyText(key), toCell(item, type.item)]));
}

function scalarCell(text: string, type: string): Cell {
  const family = familyOf(type);
  if (family === 'boolean') return text === 'true';
  if (family === 'float') return new ExactNumber(floatText(Number(text)));
  return family === 'integer' || family === 'decimal' ? new ExactNumber(text) : text;
}

function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  return /^-?\d+$/.test(String(value)) ? `${value}.0` : String(value);
}
