export type IntegerKind = 'tinyint' | 'smallint' | 'int' | 'bigint';

type PlainKind =
  | IntegerKind
  | 'void'
  | 'boolean'
  | 'float'
  | 'double'
  | 'string'
  | 'binary'
  | 'date'
  | 'timestamp'
  | 'interval_year_month'
  | 'interval_day_time';

export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

/** A column, or a field of a struct. Hive keeps every name in lower case. */
export interface HiveField {
  readonly name: string;
  readonly type: HiveType;
}

/** `void` is the type of a bare `null`. */
export type HiveType =
  | { readonly kind: PlainKind }
  | DecimalType
  | { readonly kind: 'char' | 'varchar'; readonly length: number }
  | { readonly kind: 'array'; readonly element: HiveType }
  | { readonly kind: 'map'; readonly key: HiveType; readonly value: HiveType }
  | { readonly kind: 'struct'; readonly fields: readonly HiveField[] };

export const VOID: HiveType = { kind: 'void' };
export const BOOLEAN: HiveType = { kind: 'boolean' };
export const TINYINT: HiveType = { kind: 'tinyint' };
export const SMALLINT: HiveType = { kind: 'smallint' };
export const INT: HiveType = { kind: 'int' };
export const BIGINT: HiveType = { kind: 'bigint' };
export const FLOAT: HiveType = { kind: 'float' };
export const DOUBLE: HiveType = { kind: 'double' };
export const STRING: HiveType = { kind: 'string' };
export const BINARY: HiveType = { kind: 'binary' };
export const DATE: HiveType = { kind: 'date' };
export const TIMESTAMP: HiveType = { kind: 'timestamp' };
export const MONTHS: HiveType = { kind: 'interval_year_month' };
export const DURATION: HiveType = { kind: 'interval_day_time' };

export const MAX_PRECISION = 38;

export function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}

export function arrayOf(element: HiveType): HiveType {
  return { kind: 'array', element };
}

export function mapOf(key: HiveType, value: HiveType): HiveType {
  return { kind: 'map', key, value };
}

export const INTEGER_BITS: Readonly<Record<IntegerKind, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };
const INTEGER_DIGITS: Readonly<Record<IntegerKind, number>> = { tinyint: 3, smallint: 5, int: 10, bigint: 19 };

export function isInteger(type: HiveType): type is { readonly kind: IntegerKind } {
  return type.kind in INTEGER_BITS;
}

export function isExact(type: HiveType): boolean {
  return isInteger(type) || type.kind === 'decimal';
}

export function isFloating({ kind }: HiveType): boolean {
  return kind === 'double' || kind === 'float';
}

export function isNumber(type: HiveType): boolean {
  return isExact(type) || isFloating(type);
}

export function isText({ kind }: HiveType): boolean {
  return kind === 'string' || kind === 'varchar' || kind === 'char';
}

export function isTime({ kind }: HiveType): boolean {
  return kind === 'date' || kind === 'timestamp';
}

export function isInterval({ kind }: HiveType): boolean {
  return kind === 'interval_year_month' || kind === 'interval_day_time';
}

export function isNested({ kind }: HiveType): boolean {
  return kind === 'array' || kind === 'map' || kind === 'struct';
}

/** The decimal that holds every value of an exact type. */
export function asDecimal(type: HiveType): DecimalType {
  return type.kind === 'decimal' ? type : decimal(isInteger(type) ? INTEGER_DIGITS[type.kind] : 1, 0);
}

/** As Hive prints it. `quote` is for a type that is to be parsed again. */
export function typeName(type: HiveType, quote = (name: string): string => name): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'char':
    case 'varchar':
      return `${type.kind}(${type.length})`;
    case 'array':
      return `array<${typeName(type.element, quote)}>`;
    case 'map':
      return `map<${typeName(type.key, quote)},${typeName(type.value, quote)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${quote(field.name)}:${typeName(field.type, quote)}`).join(',')}>`;
    default:
      return type.kind;
  }
}

export function sameType(a: HiveType, b: HiveType): boolean {
  return a === b || (a.kind === b.kind && typeName(a) === typeName(b));
}

/** A bare NULL has no type that a table could keep. */
export function storable(type: HiveType): HiveType {
  if (type.kind === 'array') return { ...type, element: storable(type.element) };
  if (type.kind === 'map') return { ...type, value: storable(type.value) };
  if (type.kind === 'struct')
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: storable(field.type) })) };
  return type.kind === 'void' ? STRING : type;
}
