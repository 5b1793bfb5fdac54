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
  const chain = CHAINS.find((types) => types.includes(stored) && types.includes(incoming));
  if (chain) return chain.findLast((type) => type === stored || type === incoming);
  return widerNumber(stored, incoming) ?? eitherWay(stored, incoming, asDouble) ?? eitherWay(stored, incoming, asText);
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
