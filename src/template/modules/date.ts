import { Tuple } from '../values/collections.ts';
import { Methods } from '../values/functions.ts';
import { TemplateObject, type Operator, type Value } from '../values/value.ts';
import {
  checkFields,
  DATE_NAMES,
  DAY,
  isoWeek,
  MIDNIGHT,
  ordinal,
  toFields,
  toMicros,
  weekday,
  type DateFields,
  type Fields,
} from './clock.ts';
import { readIso, strftime } from './time-text.ts';
import { TimeDelta } from './timedelta.ts';

/** What a date, a datetime and a time have in common. */
export abstract class Temporal extends TemplateObject {
  abstract readonly fields: Fields;
  abstract strftime(pattern: string): string;

  override equals(other: Value): boolean {
    return this.compare?.(other) === 0;
  }

  override format(spec: string): string {
    return spec === '' ? this.str() : this.strftime(spec);
  }

  override toData(): Value {
    return this.str().replace(' ', 'T');
  }

  protected field(name: string, names: readonly (keyof Fields)[]): Value | undefined {
    const found = names.find((one) => one === name);
    return found && BigInt(this.fields[found]);
  }
}

/** Python's `datetime.date`. */
export class DateValue extends Temporal implements DateFields {
  readonly typeName = 'date';
  readonly fields: Fields;

  constructor(
    readonly year: number,
    readonly month: number,
    readonly day: number,
  ) {
    super();
    this.fields = { year, month, day, ...MIDNIGHT };
    checkFields(this.fields);
  }

  static of({ year, month, day }: DateFields): DateValue {
    return new DateValue(year, month, day);
  }

  static parse(text: string): DateValue {
    return DateValue.of(readIso(text, 'date'));
  }

  addDays(count: number): DateValue {
    const { year, month, day } = toFields(toMicros(this.fields) + BigInt(count) * DAY);
    return this.withDate(year, month, day);
  }

  replace(year = this.year, month = this.month, day = this.day): DateValue {
    return this.withDate(year, month, day);
  }

  override strftime(pattern: string): string {
    return strftime(pattern, this.fields);
  }

  override attribute(name: string): Value | undefined {
    return this.field(name, DATE_NAMES) ?? dateMethods.bind(this, name) ?? calendarMethods.bind(this, name);
  }

  override attributeNames(): Iterable<string> {
    return [...DATE_NAMES, ...dateMethods.names(), ...calendarMethods.names()];
  }

  override compare(other: Value): number | undefined {
    return other instanceof DateValue ? ordinal(this) - ordinal(other) : undefined;
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (operator === '+' && other instanceof TimeDelta) return this.addDays(Number(other.days));
    if (operator !== '-' || reflected) return undefined;
    if (other instanceof TimeDelta) return this.addDays(-Number(other.days));
    return other instanceof DateValue ? new TimeDelta(toMicros(this.fields) - toMicros(other.fields)) : undefined;
  }

  override str(): string {
    return this.strftime('%Y-%m-%d');
  }

  override repr(): string {
    return `datetime.date(${this.year}, ${this.month}, ${this.day})`;
  }

  /** Lets a subclass keep its kind through arithmetic. */
  protected withDate(year: number, month: number, day: number): DateValue {
    return new DateValue(year, month, day);
  }
}

const dateMethods: Methods<DateValue> = new Methods<DateValue>()
  .add('isoformat', [], (date) => date.str())
  .add('replace', ['year?: int', 'month?: int', 'day?: int'], (date, year, month, day) =>
    date.replace(year, month, day),
  );

/** Of both dates and datetimes. */
export const calendarMethods: Methods<Temporal> = new Methods<Temporal>()
  .add('strftime', ['format: str'], (value, pattern) => value.strftime(pattern))
  .add('ctime', [], (value) => value.strftime('%c'))
  .add('toordinal', [], ({ fields }) => BigInt(ordinal(fields)))
  .add('weekday', [], ({ fields }) => BigInt(weekday(fields)))
  .add('isoweekday', [], ({ fields }) => BigInt(weekday(fields) + 1))
  .add('isocalendar', [], ({ fields }) => {
    const { year, week } = isoWeek(fields);
    return new Tuple([year, week, weekday(fields) + 1].map(BigInt), ['year', 'week', 'weekday']);
  })
  .add('timetuple', [], (value) => {
    const numbers = value.strftime('%Y %m %d %H %M %S %u %j').split(' ').map(BigInt);
    const names = ['year', 'mon', 'mday', 'hour', 'min', 'sec', 'wday', 'yday'].map((name) => `tm_${name}`);
    return new Tuple(numbers.with(6, BigInt(weekday(value.fields))), names);
  });
