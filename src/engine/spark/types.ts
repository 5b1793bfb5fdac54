import { inBackticks } from '../../sql/quote.ts';
import type { TypeFamily } from '../result.ts';
import { splitAtCommas } from '../type-text.ts';

export type SparkType =
  | { readonly kind: 'scalar'; readonly name: string }
  | { readonly kind: 'array'; readonly item: SparkType }
  | { readonly kind: 'map'; readonly key: SparkType; readonly item: SparkType }
  | { readonly kind: 'struct'; readonly fields: readonly { readonly name: string; readonly type: SparkType }[] };

/** Other names for Spark's types, and the nearest that holds every value of a type that it lacks. */
const SYNONYMS: readonly (readonly [RegExp, string])[] = [
  [/^(?:text|json|uuid|bpchar|(?:n?varchar|char|character(?: varying)?)(?:\(\d+\))?)$/, 'string'],
  [/^(?:blob|bytea|varbinary)$/, 'binary'],
  [/^bool$/, 'boolean'],
  [/^int1$/, 'tinyint'],
  [/^(?:int2|utinyint)$/, 'smallint'],
  // A bare `null` has the type void, which not every file format can store.
  [/^(?:integer|int4|usmallint|void)$/, 'int'],
  [/^(?:int8|long|uinteger)$/, 'bigint'],
  [/^ubigint$/, 'decimal(20,0)'],
  [/^hugeint$/, 'decimal(38,0)'],
  [/^(?:real|float4)$/, 'float'],
  [/^(?:double precision|float8)$/, 'double'],
  // Spark would leave out the fraction.
  [/^(?:decimal|numeric)$/, 'decimal(18,3)'],
  [/^(?:decimal|numeric)\((\d+)\)$/, 'decimal($1,0)'],
  [/^numeric(?=\()/, 'decimal'],
  [/^(?:datetime|timestamptz|timestamp with(?:out)? time zone)$/, 'timestamp'],
];

const FAMILIES: readonly (readonly [TypeFamily, RegExp])[] = [
  ['nested', /^(?:array|map|struct)</],
  ['boolean', /^boolean$/],
  ['integer', /^(?:tiny|small|big)?int$/],
  ['decimal', /^decimal/],
  ['float', /^(?:float|double)$/],
  ['text', /^string/],
  ['date', /^date$/],
  ['zoned timestamp', /^timestamp$/],
  ['timestamp', /^timestamp_ntz$/],
];

export function familyOf(type: string): TypeFamily {
  return FAMILIES.find(([, pattern]) => pattern.test(type))?.[0] ?? 'other';
}

/** Reads Spark's spelling, and DuckDB's, in which projects are developed. What is neither is left to Spark to refuse. */
export function parseType(written: string): SparkType {
  const text = written.trim();
  if (text.endsWith('[]')) return { kind: 'array', item: parseType(text.slice(0, -2)) };
  const [, word = '', inside = ''] = /^(array|map|struct)\s*[<(](.*)[>)]$/is.exec(text) ?? [];
  const parts = splitAtCommas(inside);
  switch (word.toLowerCase()) {
    case 'array':
      return { kind: 'array', item: parseType(inside) };
    case 'map':
      return { kind: 'map', key: parseType(parts[0] ?? ''), item: parseType(parts[1] ?? '') };
    case 'struct':
      return { kind: 'struct', fields: parts.filter((part) => part !== '').map(parseField) };
    default: {
      const name = text.toLowerCase().replace(/\s*([(,)])\s*/g, '$1');
      const synonym = SYNONYMS.find(([pattern]) => pattern.test(name));
      return { kind: 'scalar', name: synonym ? name.replace(...synonym) : name };
    }
  }
}

/** Spark describes a field as `name:type` without quotes, even if the name has spaces. */
function parseField(text: string): { name: string; type: SparkType } {
  const [, name = '', type = ''] = /^\s*("(?:[^"]|"")*"|`(?:[^`]|``)*`|[^:<]+(?=:)|\S+)\s*:?(.*)$/s.exec(text) ?? [];
  const quote = /^["`]/.exec(name)?.[0];
  return { name: quote ? name.slice(1, -1).replaceAll(quote + quote, quote) : name.trim(), type: parseType(type) };
}

/** With `scalar`, all the scalars inside become that type. */
export function printType(type: SparkType, scalar?: string): string {
  switch (type.kind) {
    case 'scalar':
      return scalar ?? type.name;
    case 'array':
      return `array<${printType(type.item, scalar)}>`;
    case 'map':
      return `map<${printType(type.key, scalar)},${printType(type.item, scalar)}>`;
    case 'struct': {
      const quoted = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : inBackticks(name));
      return `struct<${type.fields.map((field) => `${quoted(field.name)}:${printType(field.type, scalar)}`).join(',')}>`;
    }
  }
}
