import { fault } from '../fault.ts';
import { visiting } from '../limits.ts';
import { Markup, unmarked } from './markup.ts';
import { refuseUndefined } from './undefined.ts';
import { isDict, TemplateObject, typeName, type Dict, type Value } from './value.ts';

/** An int or a float; Python's booleans are ints. */
export function numeric(value: Value | undefined): bigint | number | undefined {
  if (typeof value === 'boolean') return value ? 1n : 0n;
  return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
}

export function equals(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (left instanceof TemplateObject && left.equals?.(right)) return true;
  if (right instanceof TemplateObject) return !(left instanceof TemplateObject) && (right.equals?.(left) ?? false);
  if (typeof left === 'string') return false;
  if (Array.isArray(left)) return Array.isArray(right) && sequencesEqual(left, right);
  if (isDict(left)) return isDict(right) && visiting(() => dictsEqual(left, right));
  const [a, b] = [numeric(left), numeric(right)];
  return a !== undefined && b !== undefined && compareNumbers(a, b) === 0;
}

export function sequencesEqual(left: readonly Value[], right: readonly Value[]): boolean {
  return (
    left.length === right.length && visiting(() => left.every((item, index) => equals(item, right[index] ?? null)))
  );
}

function dictsEqual(left: Dict, right: Dict): boolean {
  if (left.size !== right.size) return false;
  for (const [key, item] of left) {
    const other = right.get(storedKey(right, key));
    if (other === undefined || !equals(item, other)) return false;
  }
  return true;
}

/** The key of `dict` that equals `key`, or else `key`. A Map alone would tell 1 from 1.0, and one (1, 2) from another. */
export function storedKey(dict: Dict, key: Value): Value {
  if (typeof key === 'string' || key === null || dict.has(key)) return key;
  if (key instanceof Markup) return key.text;
  if (typeof key === 'object') {
    hashKey(key);
    for (const stored of dict.keys()) if (equals(key, stored)) return stored;
    return key;
  }
  const number = Number(key);
  const twins = Number.isInteger(number) ? [number, BigInt(number), number === 1] : [];
  return twins.find((twin) => dict.has(twin) && equals(twin, key)) ?? key;
}

/** Negative, zero or positive; NaN for values that have no order, such as a float NaN. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  const [a, b] = [numeric(left), numeric(right)];
  if (a !== undefined && b !== undefined) return compareNumbers(a, b);
  if (Array.isArray(left) && Array.isArray(right)) return compareSequences(left, right);
  if (left instanceof Markup || right instanceof Markup) return compare(unmarked(left), unmarked(right));
  const order = left instanceof TemplateObject ? left.compare?.(right) : undefined;
  if (order !== undefined) return order;
  const reversed = right instanceof TemplateObject ? right.compare?.(left) : undefined;
  if (reversed !== undefined) return -reversed;
  refuseUndefined(left, right);
  throw fault(`Can't order ${typeName(left)} and ${typeName(right)}.`, 'Convert one of them, as in `value | int`.');
}

export function compareNumbers(a: bigint | number, b: bigint | number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return a >= b ? 0 : NaN;
}

/** By code point, where JavaScript's own order is by UTF-16 unit. */
function compareText(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}

export function compareSequences(left: readonly Value[], right: readonly Value[]): number {
  for (const [index, item] of left.entries()) {
    const other = right[index];
    if (other === undefined) break;
    if (!equals(item, other)) return compare(item, other);
  }
  return left.length - right.length;
}

const identities = new WeakMap<TemplateObject, number>();
let nextIdentity = 0;

/** The same text for values that are equal. */
export function hashKey(value: Value): string {
  if (typeof value === 'string') return `'${value}`;
  if (value === null) return 'None';
  if (typeof value === 'number' && !Number.isInteger(value)) return String(value);
  if (typeof value !== 'object') return BigInt(value).toString();
  if (!(value instanceof TemplateObject)) throw fault(`A ${typeName(value)} can't be a dict key or a set member.`);
  if (value instanceof Markup) return hashKey(value.text);
  if (value.hashKey) return value.hashKey();
  if (value.equals) return `${value.typeName} ${value.str()}`;
  if (!identities.has(value)) identities.set(value, nextIdentity++);
  return `#${identities.get(value)}`;
}
