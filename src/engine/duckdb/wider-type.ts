import { parseTypeName } from '../../sql/index.ts';

interface IntegerType {
  readonly name: string;
  readonly signed: boolean;
  readonly bits: number;
  /** The digits of its largest value. */
  readonly digits: number;
}

/** Narrowest first, so that the first one that fits is the best. */
const INTEGERS: readonly IntegerType[] = [
  { name: 'TINYINT', signed: true, bits: 7, digits: 3 },
  { name: 'UTINYINT', signed: false, bits: 8, digits: 3 },
  { name: 'SMALLINT', signed: true, bits: 15, digits: 5 },
  { name: 'USMALLINT', signed: false, bits: 16, digits: 5 },
  { name: 'INTEGER', signed: true, bits: 31, digits: 10 },
  { name: 'UINTEGER', signed: false, bits: 32, digits: 10 },
  { name: 'BIGINT', signed: true, bits: 63, digits: 19 },
  { name: 'UBIGINT', signed: false, bits: 64, digits: 20 },
  { name: 'HUGEINT', signed: true, bits: 127, digits: 39 },
  { name: 'UHUGEINT', signed: false, bits: 128, digits: 39 },
];

const MAX_DECIMAL_DIGITS = 38;
const DOUBLE_MANTISSA_BITS = 53;

/** Each holds every value of those before it. TIMESTAMP_NS is finer but spans fewer years, so it is left out. */
const CHAINS: readonly (readonly string[])[] = [
  ['FLOAT', 'DOUBLE'],
  ['DATE', 'TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP'],
];

export function widerType(stored: string, incoming: string): string | undefined {
  if (stored === incoming) return stored;
  if (stored.endsWith('[]') && incoming.endsWith('[]')) {
    const item = widerType(stored.slice(0, -2), incoming.slice(0, -2));
    return item && `${item}[]`;
  }
  if ([stored, incoming].every((type) => /^STRUCT\(.*\)$/s.test(type))) return widerStruct(stored, incoming);
  const chain = CHAINS.find((types) => types.includes(stored) && types.includes(incoming));
  if (chain) return chain.findLast((type) => type === stored || type === incoming);
  return widerNumber(stored, incoming) ?? eitherWay(stored, incoming, asDouble) ?? eitherWay(stored, incoming, asText);
}

/** DuckDB casts a struct field by field, by name, so a struct grows as a table does. */
function widerStruct(stored: string, incoming: string): string | undefined {
  const [fields, arriving] = [fieldsOf(stored), fieldsOf(incoming)];
  if (!fields || !arriving) return undefined;
  let changed = false;
  for (const [key, field] of arriving) {
    const own = fields.get(key);
    const type = own ? widerType(own.type, field.type) : field.type;
    if (type === undefined) return undefined;
    changed ||= type !== own?.type;
    fields.set(key, { name: (own ?? field).name, type });
  }
  return changed ? `STRUCT(${[...fields.values()].map(({ name, type }) => `${name} ${type}`).join(', ')})` : stored;
}

/** Keyed by the bare name in lower case. Undefined for a struct whose fields have no names. */
function fieldsOf(struct: string): Map<string, { name: string; type: string }> | undefined {
  const members = parseTypeName(struct, 'duckdb')?.members;
  return (
    members &&
    new Map(
      members.map(({ label, start, end }) => [
        label?.text.toLowerCase() ?? '',
        { name: struct.slice(start, label?.end), type: struct.slice(label?.end, end).trim() },
      ]),
    )
  );
}

function eitherWay(
  a: string,
  b: string,
  rule: (wide: string, other: string) => string | undefined,
): string | undefined {
  return rule(a, b) ?? rule(b, a);
}

function asDouble(wide: string, other: string): string | undefined {
  const bits = integerType(other)?.bits ?? Infinity;
  return (wide === 'DOUBLE' || wide === 'FLOAT') && bits <= DOUBLE_MANTISSA_BITS ? 'DOUBLE' : undefined;
}

function asText(wide: string, other: string): string | undefined {
  const hasExactText = !/^(BLOB|STRUCT|MAP|UNION)|\]$/.test(other);
  return (wide === 'VARCHAR' || wide.startsWith('ENUM(')) && hasExactText ? 'VARCHAR' : undefined;
}

function widerNumber(a: string, b: string): string | undefined {
  const [first, second] = [integerType(a), integerType(b)];
  if (first && second) {
    const holds = (wide: IntegerType, type: IntegerType): boolean =>
      wide.bits >= type.bits && (wide.signed || !type.signed);
    return INTEGERS.find((type) => holds(type, first) && holds(type, second))?.name;
  }
  const [left, right] = [digitsOf(a), digitsOf(b)];
  if (!left || !right) return undefined;
  const scale = Math.max(left.scale, right.scale);
  const width = Math.max(left.whole, right.whole) + scale;
  return width <= MAX_DECIMAL_DIGITS ? `DECIMAL(${width},${scale})` : undefined;
}

function integerType(name: string): IntegerType | undefined {
  return INTEGERS.find((type) => type.name === name);
}

function digitsOf(type: string): { whole: number; scale: number } | undefined {
  const decimal = /^DECIMAL\((\d+),(\d+)\)$/.exec(type);
  if (decimal) return { whole: Number(decimal[1]) - Number(decimal[2]), scale: Number(decimal[2]) };
  const integer = integerType(type);
  return integer && { whole: integer.digits, scale: 0 };
}
