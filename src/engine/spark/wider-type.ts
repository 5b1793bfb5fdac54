/** The digits of each one's largest value. */
const INTEGER_DIGITS = new Map([
  ['tinyint', 3],
  ['smallint', 5],
  ['int', 10],
  ['bigint', 19],
]);

const MAX_DECIMAL_DIGITS = 38;

/** Each holds every value of those before it. */
const CHAINS: readonly (readonly string[])[] = [
  [...INTEGER_DIGITS.keys()],
  ['tinyint', 'smallint', 'int', 'double'],
  ['float', 'double'],
  ['date', 'timestamp'],
  ['date', 'timestamp_ntz'],
];

export function widerType(stored: string, incoming: string): string | undefined {
  if (stored === incoming) return stored;
  const both = [stored, incoming];
  const [storedItem, incomingItem] = both.map((type) => /^array<(.*)>$/s.exec(type)?.[1]);
  if (storedItem && incomingItem) {
    const item = widerType(storedItem, incomingItem);
    return item && `array<${item}>`;
  }
  const chain = CHAINS.find((types) => both.every((type) => types.includes(type)));
  if (chain) return chain.findLast((type) => both.includes(type));
  if (both.includes('float')) return widerType('double', stored === 'float' ? incoming : stored);
  if (both.includes('string')) return both.some((type) => /^binary$|</.test(type)) ? undefined : 'string';
  return widerDecimal(stored, incoming);
}

function widerDecimal(a: string, b: string): string | undefined {
  const [left, right] = [digitsOf(a), digitsOf(b)];
  if (!left || !right) return undefined;
  const scale = Math.max(left.scale, right.scale);
  const width = Math.max(left.whole, right.whole) + scale;
  return width <= MAX_DECIMAL_DIGITS ? `decimal(${width},${scale})` : undefined;
}

function digitsOf(type: string): { whole: number; scale: number } | undefined {
  const decimal = /^decimal\((\d+),(\d+)\)$/.exec(type);
  if (decimal) return { whole: Number(decimal[1]) - Number(decimal[2]), scale: Number(decimal[2]) };
  const whole = INTEGER_DIGITS.get(type);
  return whole === undefined ? undefined : { whole, scale: 0 };
}
