import type { Column, RowSet } from 'hive-driver/dist/hive/Types/index.js';

export type TextRow = readonly (string | null)[];

/** How Thrift hands over a 64-bit integer: as eight big-endian bytes. */
interface Int64 {
  readonly buffer: Buffer;
  readonly offset: number;
}

type Wire = boolean | number | string | Buffer | Int64;

/** A page of a result as exact text. The driver's own reader rounds decimals and wide integers. */
export function textRows(rowSet: RowSet | undefined): TextRow[] {
  const columns = (rowSet?.columns ?? []).map(textValues);
  return (columns[0] ?? []).map((_, row) => columns.map((values) => values[row] ?? null));
}

function textValues(column: Column): (string | null)[] {
  // A union: all members but one are null.
  const filled: { values: Wire[]; nulls: Buffer } | undefined = Object.values(column).find(Boolean);
  if (!filled) return [];
  const isNull = (row: number): boolean => (((filled.nulls[row >> 3] ?? 0) >> (row & 7)) & 1) === 1;
  return filled.values.map((value, row) => (isNull(row) ? null : textOf(value)));
}

function textOf(value: Wire): string {
  if (typeof value !== 'object') return String(value);
  return Buffer.isBuffer(value) ? bytesText(value) : value.buffer.readBigInt64BE(value.offset).toString();
}

/** Printable bytes as they are, and others as `\xFF`. */
function bytesText(bytes: Buffer): string {
  const escape = (byte: string): string => `\\x${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`;
  return bytes.toString('latin1').replace(/[^ -~]|["'\\]/g, escape);
}
