import {
  DuckDBArrayValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBMapValue,
  DuckDBStructValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  DuckDBTypeId as Id,
  DuckDBUnionValue,
  type DuckDBMaterializedResult,
  type DuckDBType,
  type DuckDBValue,
} from '@duckdb/node-api';
import { type Cell, cellToText, ExactNumber, type QueryResult, type TypeFamily } from '../result.ts';
import { rowsOf } from './connection.ts';

const FAMILIES: readonly (readonly [TypeFamily, RegExp])[] = [
  ['nested', /^(STRUCT|MAP)\(|\]$/],
  ['boolean', /^BOOLEAN$/],
  ['integer', /^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$|^BIGNUM$/],
  ['decimal', /^DECIMAL/],
  ['float', /^(FLOAT|DOUBLE)$/],
  ['text', /^(VARCHAR|JSON|ENUM)/],
  ['date', /^DATE$/],
  ['zoned timestamp', /^TIMESTAMP WITH TIME ZONE$/],
  ['timestamp', /^TIMESTAMP/],
  ['time', /^TIME/],
];

export function readResult(result: DuckDBMaterializedResult, timeZone: string | undefined): QueryResult {
  const types = result.columnTypes();
  const columns = types.map((columnType, index) => {
    const type = columnType.alias ?? columnType.toString();
    const family = FAMILIES.find(([, pattern]) => pattern.test(type))?.[0] ?? 'other';
    return { name: result.columnName(index), type, family };
  });
  const rows = rowsOf(result);
  return { columns, rows: rows.map((row) => row.map((value, index) => toCell(value, types[index], timeZone))) };
}

function toCell(value: DuckDBValue, type: DuckDBType | undefined, timeZone: string | undefined): Cell {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return new ExactNumber(numberText(value, type?.typeId));
  if (typeof value === 'bigint' || value instanceof DuckDBDecimalValue) return new ExactNumber(value.toString());
  if (value instanceof DuckDBTimestampTZValue) return zonedText(value, timeZone);
  if (value instanceof DuckDBUnionValue) return toCell(value.value, undefined, timeZone);
  const itemType = type && 'valueType' in type ? type.valueType : undefined;
  if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue) {
    return value.items.map((item) => toCell(item, itemType, timeZone));
  }
  if (value instanceof DuckDBStructValue && type?.typeId === Id.STRUCT) {
    const fields = Object.entries(value.entries);
    return new Map(fields.map(([name, field]) => [name, toCell(field, type.typeForEntry(name), timeZone)]));
  }
  if (value instanceof DuckDBMapValue && type?.typeId === Id.MAP) {
    const keyText = (key: DuckDBValue): string => cellToText(toCell(key, type.keyType, timeZone));
    return new Map(value.entries.map((entry) => [keyText(entry.key), toCell(entry.value, itemType, timeZone)]));
  }
  return value.toString();
}

function numberText(value: number, type: Id | undefined): string {
  if (type !== Id.FLOAT && type !== Id.DOUBLE) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  const text = String(type === Id.FLOAT ? shortestFloat(value) : value);
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

/** A 32-bit 0.1 arrives as 0.10000000149011612. */
function shortestFloat(value: number): number {
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
}

/** The driver would print it in the machine's zone, at today's offset. */
function zonedText(value: DuckDBTimestampTZValue, timeZone: string | undefined): string {
  if (!value.isFinite) return value.toString();
  const zoned = new Date(Number(value.micros / 1000n)).toLocaleString('en-US', {
    timeZone,
    timeZoneName: 'longOffset',
  });
  const [, sign = '+', hours = '00', minutes = '00'] = /GMT([+-])(\d\d):(\d\d)/.exec(zoned) ?? [];
  const shift = BigInt(Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes))) * 60_000_000n;
  const local = new DuckDBTimestampValue(value.micros + shift).toString();
  return `${local}${sign}${hours}${minutes === '00' ? '' : `:${minutes}`}`;
}
