import { fault } from '../fault.ts';
import { compareNumbers, numeric } from '../values/compare.ts';
import { hostFunction } from '../values/functions.ts';
import { divisionByZero } from '../values/operators.ts';
import { floorDivide, powerOfTen, roundedDivide, toScaled } from '../values/scaled.ts';
import { TemplateObject, type Operator, type Value } from '../values/value.ts';
import { DAY, SECOND, toFields } from './clock.ts';
import { isoTime } from './time-text.ts';

export class TimeDelta extends TemplateObject {
  readonly typeName = 'timedelta';

  constructor(readonly micros: bigint) {
    super();
  }

  get days(): bigint {
    return floorDivide(this.micros, DAY);
  }

  override attribute(name: string): Value | undefined {
    if (name === 'total_seconds') return hostFunction(name, [], () => Number(this.micros) / 1e6);
    return this.parts().get(name);
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? compareNumbers(this.micros, other.micros) : undefined;
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (other instanceof TimeDelta) return between(operator, this.micros, other.micros);
    const number = numeric(other);
    if (number === undefined) return undefined;
    if (operator === '*') return new TimeDelta(times(this.micros, number));
    if (reflected || (operator !== '/' && operator !== '//')) return undefined;
    const { units, scale } = exactly(number);
    if (units === 0n) throw divisionByZero();
    return new TimeDelta((operator === '/' ? roundedDivide : floorDivide)(this.micros * powerOfTen(scale), units));
  }

  override negate(): Value {
    return new TimeDelta(-this.micros);
  }

  override truthy(): boolean {
    return this.micros !== 0n;
  }

  override str(): string {
    const { days } = this;
    const time = isoTime(toFields(this.micros - days * DAY), undefined).replace(/^0/, '');
    return days === 0n ? time : `${days} ${days * days === 1n ? 'day' : 'days'}, ${time}`;
  }

  override repr(): string {
    const given = [...this.parts()].filter(([, count]) => count !== 0n);
    return `datetime.timedelta(${given.map((part) => part.join('=')).join(', ') || '0'})`;
  }

  private parts(): Map<string, bigint> {
    const rest = this.micros - this.days * DAY;
    return new Map(Object.entries({ days: this.days, seconds: rest / SECOND, microseconds: rest % SECOND }));
  }
}

function exactly(number: bigint | number): ReturnType<typeof toScaled> {
  if (typeof number === 'number' && !Number.isFinite(number)) throw fault('A length of time must be a finite number.');
  return toScaled(number);
}

export function times(micros: bigint, factor: bigint | number): bigint {
  const { units, scale } = exactly(factor);
  return roundedDivide(micros * units, powerOfTen(scale));
}

function between(operator: Operator, a: bigint, b: bigint): Value | undefined {
  if (operator === '+' || operator === '-') return new TimeDelta(operator === '+' ? a + b : a - b);
  if (operator === '*' || operator === '**') return undefined;
  if (b === 0n) throw divisionByZero();
  if (operator === '/') return Number(a) / Number(b);
  return operator === '//' ? floorDivide(a, b) : new TimeDelta(a - b * floorDivide(a, b));
}

const UNITS = [DAY, SECOND, 1n, 1000n, 60n * SECOND, 3600n * SECOND, 7n * DAY];

export const timedeltaClass = hostFunction(
  'timedelta',
  [
    'days?: float',
    'seconds?: float',
    'microseconds?: float',
    'milliseconds?: float',
    'minutes?: float',
    'hours?: float',
    'weeks?: float',
  ],
  (...counts) => new TimeDelta(UNITS.reduce((sum, unit, index) => sum + times(unit, Number(counts[index] ?? 0)), 0n)),
);
