import { fault } from '../fault.ts';
import { checkBits, checkCharacters, checkItems } from '../limits.ts';
import { Tuple } from './collections.ts';
import { numeric } from './compare.ts';
import { unmarked } from './markup.ts';
import { percentFormat } from './percent-format.ts';
import { absolute, floorDivide } from './scaled.ts';
import { refuseUndefined } from './undefined.ts';
import { TemplateObject, typeName, type Operator, type Value } from './value.ts';

export function operate(operator: Operator, left: Value, right: Value): Value {
  const result =
    arithmetic(operator, numeric(left), numeric(right)) ??
    (left instanceof TemplateObject ? left.operate?.(operator, right, false) : undefined) ??
    onSequences(operator, unmarked(left), right) ??
    (right instanceof TemplateObject ? right.operate?.(operator, left, true) : undefined);
  if (result !== undefined) return result;
  refuseUndefined(left, right);
  const joinsText = operator === '+' && (typeof left === 'string' || typeof right === 'string');
  throw fault(
    `Can't compute ${typeName(left)} ${operator} ${typeName(right)}.`,
    joinsText ? 'Use ~ to join values as text, or `| int` to read text as a number.' : undefined,
  );
}

export function signed(sign: '+' | '-', value: Value): Value {
  const number = numeric(value);
  if (number !== undefined) return sign === '-' ? -number : number;
  if (value instanceof TemplateObject && value.negate) return sign === '-' ? value.negate() : value;
  refuseUndefined(value);
  throw fault(`Can't compute ${sign}${typeName(value)}.`);
}

export function concatenate(left: string, right: string): string {
  checkCharacters(left.length + right.length);
  return left + right;
}

export function repeatText(text: string, times: number): string {
  checkCharacters(text.length * times);
  return times > 0 ? text.repeat(times) : '';
}

export function divisionByZero(): Error {
  return fault('Division by zero.');
}

type Numeric = bigint | number | undefined;

function arithmetic(operator: Operator, a: Numeric, b: Numeric): Numeric {
  if (a === undefined || b === undefined) return undefined;
  const divides = operator === '/' || operator === '//' || operator === '%';
  if ((divides && Number(b) === 0) || (operator === '**' && Number(a) === 0 && b < 0)) throw divisionByZero();
  return typeof a === 'bigint' && typeof b === 'bigint'
    ? onInts(operator, a, b)
    : onFloats(operator, Number(a), Number(b));
}

function bitLength(value: bigint): number {
  const approximate = Number(absolute(value));
  return Number.isFinite(approximate) ? Math.log2(approximate || 1) : value.toString(16).length * 4;
}

function onInts(operator: Operator, a: bigint, b: bigint): bigint | number {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      checkBits(bitLength(a) + bitLength(b));
      return a * b;
    case '/':
      return Number(a) / Number(b);
    case '//':
      return floorDivide(a, b);
    case '%':
      return a - b * floorDivide(a, b);
    case '**':
      if (b < 0n) return 1 / Number(a) ** Number(-b);
      checkBits(bitLength(a) * Number(b));
      return a ** b;
  }
}

function onFloats(operator: Operator, a: number, b: number): number {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '//':
      return Math.round((a - floatModulo(a, b)) / b);
    case '%':
      return floatModulo(a, b);
    case '**':
      if (Number.isFinite(a ** b) || !Number.isFinite(a + b)) return a ** b;
      throw fault(`${a} ** ${b} has no value as a float.`);
  }
}

function floatModulo(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 === b < 0 ? rest : rest + b;
}

function onSequences(operator: Operator, left: Value, right: Value): Value | undefined {
  if (operator === '%' && typeof left === 'string') return percentFormat(left, right);
  if (operator === '*') return repeat(left, right) ?? repeat(right, left);
  if (operator !== '+') return undefined;
  if (typeof left === 'string' && typeof right === 'string') return concatenate(left, right);
  if (Array.isArray(left) && Array.isArray(right)) return joinItems(left, right);
  return left instanceof Tuple && right instanceof Tuple ? new Tuple(joinItems(left.items, right.items)) : undefined;
}

function joinItems(left: readonly Value[], right: readonly Value[]): Value[] {
  checkItems(left.length + right.length);
  return left.concat(right);
}

function repeat(sequence: Value, count: Value): Value | undefined {
  if (typeof numeric(count) !== 'bigint') return undefined;
  if (typeof sequence === 'string') return repeatText(sequence, Number(count));
  if (Array.isArray(sequence)) return repeatItems(sequence, Number(count));
  return sequence instanceof Tuple ? new Tuple(repeatItems(sequence.items, Number(count))) : undefined;
}

function repeatItems(items: readonly Value[], times: number): Value[] {
  checkItems(items.length * times);
  return Array.from({ length: items.length * times }, (_, index) => items[index % items.length] ?? null);
}
