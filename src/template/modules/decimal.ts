import { fault } from '../fault.ts';
import { checkBits } from '../limits.ts';
import { compareNumbers, hashKey, numeric } from '../values/compare.ts';
import { fractionDigits, layOut, parseSpec } from '../values/format-spec.ts';
import { divisionByZero } from '../values/operators.ts';
import { repr } from '../values/repr.ts';
import {
  absolute,
  magnitude,
  plainText,
  powerOfTen,
  rescale,
  scaledToNumber,
  toScaled,
  toSignificant,
  type Scaled,
} from '../values/scaled.ts';
import { TemplateObject, type Operator, type Value } from '../values/value.ts';

/** The digits that Python keeps of a result. */
const PRECISION = 28;

/** Python's Decimal, which is what a query's numbers are: it prints and adds up digit for digit. */
export class Decimal extends TemplateObject {
  readonly typeName = 'Decimal';

  private constructor(private readonly exact: Scaled) {
    super();
  }

  static parse(text: string): Decimal {
    const parts = /^([-+]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(text.trim());
    if (!parts) throw fault(`${repr(text)} isn't a decimal number.`);
    const [, sign = '', whole = '', fraction = '', exponent = '0'] = parts;
    return new Decimal({ units: BigInt(sign + whole + fraction), scale: fraction.length - Number(exponent) });
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override hashKey(): string {
    const whole = this.toInt();
    return hashKey(this.equals(whole) ? whole : this.toNumber());
  }

  override compare(other: Value): number | undefined {
    if (typeof other === 'number' && !Number.isFinite(other)) return compareNumbers(0, other);
    const exact = typeof other === 'number' ? toScaled(other) : Decimal.exactly(other);
    if (!exact) return undefined;
    const { a, b } = align(this.exact, exact);
    return compareNumbers(a, b);
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    const exact = Decimal.exactly(other);
    const result = exact && (reflected ? compute(operator, exact, this.exact) : compute(operator, this.exact, exact));
    return result && new Decimal(digitCount(result) > PRECISION ? toSignificant(result, PRECISION) : result);
  }

  override negate(): Value {
    return new Decimal({ ...this.exact, units: -this.exact.units });
  }

  override toNumber(): number {
    return scaledToNumber(this.exact);
  }

  override toInt(): bigint {
    const { a, b } = align(this.exact, toScaled(1n));
    return a / b;
  }

  override round(places: number): Value {
    return new Decimal(rescale(this.exact, places));
  }

  override format(text: string): string {
    const spec = parseSpec(text, '=');
    const size = { units: absolute(this.exact.units), scale: this.exact.scale - (spec.type === '%' ? 2 : 0) };
    const asWritten = spec.precision === undefined && /^[fF%]?$/.test(spec.type);
    const digits = !asWritten
      ? fractionDigits(size, spec)
      : spec.type === ''
        ? new Decimal(size).str()
        : plainText(size);
    return layOut(this.exact.units < 0n, '', digits, spec);
  }

  override toData(): Value {
    return this.exact.scale <= 0 ? this.toInt() : this.toNumber();
  }

  override truthy(): boolean {
    return this.exact.units !== 0n;
  }

  override str(): string {
    const { units, scale } = this.exact;
    const exponent = digitCount(this.exact) - 1 - scale;
    if (scale >= 0 && exponent >= -6) return plainText(this.exact);
    return `${plainText({ units, scale: scale + exponent })}E${exponent < 0 ? '' : '+'}${exponent}`;
  }

  override repr(): string {
    return `Decimal('${this.str()}')`;
  }

  /** As in Python, a float doesn't mix with a Decimal. */
  private static exactly(value: Value): Scaled | undefined {
    if (value instanceof Decimal) return value.exact;
    const number = numeric(value);
    return typeof number === 'bigint' ? toScaled(number) : undefined;
  }
}

function digitCount({ units }: Scaled): number {
  return magnitude({ units, scale: 0 }) + 1;
}

function align(left: Scaled, right: Scaled): { a: bigint; b: bigint; scale: number } {
  const scale = Math.max(left.scale, right.scale);
  return { a: rescale(left, scale).units, b: rescale(right, scale).units, scale };
}

function compute(operator: Operator, left: Scaled, right: Scaled): Scaled | undefined {
  const { a, b, scale } = align(left, right);
  if (b === 0n && (operator === '/' || operator === '//' || operator === '%')) throw divisionByZero();
  switch (operator) {
    case '+':
      return { units: a + b, scale };
    case '-':
      return { units: a - b, scale };
    case '*':
      return { units: left.units * right.units, scale: left.scale + right.scale };
    case '/':
      return divide(left, right);
    case '//':
      return toScaled(a / b);
    case '%':
      return { units: a % b, scale };
    case '**':
      return right.scale === 0 ? power(left, right.units) : undefined;
  }
}

function divide(left: Scaled, right: Scaled): Scaled {
  const extra = PRECISION + 1 + digitCount(right);
  const dividend = left.units * powerOfTen(extra);
  let units = dividend / right.units;
  let scale = left.scale - right.scale + extra;
  // A last digit that stands for the remainder, so that the result isn't rounded as an exact half.
  if (dividend % right.units !== 0n) return { units: units * 10n + (units < 0n ? -1n : 1n), scale: scale + 1 };
  for (; scale > left.scale - right.scale && units % 10n === 0n; scale--) units /= 10n;
  return { units, scale };
}

function power(base: Scaled, exponent: bigint): Scaled | undefined {
  const times = absolute(exponent);
  checkBits(digitCount(base) * Number(times));
  const product = { units: base.units ** times, scale: base.scale * Number(times) };
  return exponent < 0n ? compute('/', toScaled(1n), product) : product;
}
