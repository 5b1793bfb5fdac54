import { fault } from '../fault.ts';
import { compareNumbers } from '../values/compare.ts';
import { Methods } from '../values/functions.ts';
import { refuseUndefined } from '../values/undefined.ts';
import { typeName, type Operator, type Value } from '../values/value.ts';
import {
  checkFields,
  DATE_NAMES,
  DEFAULT_FIELDS,
  SECOND,
  TIME_NAMES,
  toFields,
  toMicros,
  type Fields,
  type TimeFields,
} from './clock.ts';
import { calendarMethods, DateValue, Temporal } from './date.ts';
import { isoTime, readIso, strftime, type ParsedTime } from './time-text.ts';
import { TimeDelta } from './timedelta.ts';
import { Zone, zoneMethods } from './zone.ts';

/** A time on a clock, with or without a zone. */
abstract class Timed extends Temporal {
  constructor(
    readonly fields: Fields,
    readonly zone?: Zone,
  ) {
    super();
    checkFields(fields);
  }

  /** In UTC, if it has a zone. */
  get moment(): bigint {
    return toMicros(this.fields) - BigInt(this.zone?.offset ?? 0) * SECOND;
  }

  override strftime(pattern: string): string {
    return strftime(pattern, this.fields, this.zone);
  }

  override attribute(name: string): Value | undefined {
    return name === 'tzinfo' ? (this.zone ?? null) : this.field(name, TIME_NAMES);
  }

  override compare(other: Value): number | undefined {
    return this.isLike(other) ? compareNumbers(this.moment, other.moment) : undefined;
  }

  override hashKey(): string {
    return `${this.typeName} ${this.moment} ${!this.zone}`;
  }

  protected isLike(other: Value): other is Timed {
    return other instanceof Timed && other.typeName === this.typeName && !other.zone === !this.zone;
  }

  protected describe(leading: readonly number[]): string {
    const { hour, minute, second, microsecond } = this.fields;
    const time = [hour, minute, second, microsecond].slice(0, microsecond ? 4 : second ? 3 : 2);
    return `datetime.${this.typeName}(${[...leading, ...time].join(', ')}${this.zone ? `, tzinfo=${this.zone.repr()}` : ''})`;
  }
}

/** Python's `datetime.time`. */
export class TimeValue extends Timed {
  readonly typeName = 'time';

  constructor({ hour, minute, second, microsecond }: TimeFields, zone?: Zone) {
    super({ ...DEFAULT_FIELDS, hour, minute, second, microsecond }, zone);
  }

  override attribute(name: string): Value | undefined {
    return timeMethods.bind(this, name) ?? super.attribute(name);
  }

  override str(): string {
    return isoTime(this.fields, this.zone?.offset);
  }

  override repr(): string {
    return this.describe([]);
  }
}

/** Python's `datetime.datetime`. */
export class DateTimeValue extends Timed {
  readonly typeName = 'datetime';

  static parse(text: string): DateTimeValue {
    return DateTimeValue.read(readIso(text, 'datetime'));
  }

  static read(reading: ParsedTime): DateTimeValue {
    return new DateTimeValue(reading, zoneOf(reading));
  }

  /** In UTC. */
  static fromInstant(instant: Date): DateTimeValue {
    return DateTimeValue.at(BigInt(instant.getTime()) * 1000n, Zone.UTC);
  }

  static at(moment: bigint, zone: Zone): DateTimeValue {
    const then = zone.at(moment);
    return new DateTimeValue(toFields(moment + BigInt(then.offset) * SECOND), then);
  }

  /** Without a zone, Python takes it for the machine's time. */
  get instant(): bigint {
    return this.zone ? this.moment : new DateTimeValue(this.fields, Zone.local().showing(this.moment, true)).moment;
  }

  isoformat(separator = 'T', timespec?: string): string {
    return this.strftime('%Y-%m-%d') + separator + isoTime(this.fields, this.zone?.offset, timespec);
  }

  override attribute(name: string): Value | undefined {
    return (
      this.field(name, DATE_NAMES) ??
      dateTimeMethods.bind(this, name) ??
      calendarMethods.bind(this, name) ??
      super.attribute(name)
    );
  }

  override attributeNames(): Iterable<string> {
    return [...DATE_NAMES, ...TIME_NAMES, ...dateTimeMethods.names(), ...calendarMethods.names()];
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '+' && (operator !== '-' || reflected)) return undefined;
    if (!(other instanceof TimeDelta))
      return operator === '-' && this.isLike(other) ? new TimeDelta(this.moment - other.moment) : undefined;
    return new DateTimeValue(
      toFields(toMicros(this.fields) + (operator === '+' ? other.micros : -other.micros)),
      this.zone,
    );
  }

  override str(): string {
    return this.isoformat(' ');
  }

  override repr(): string {
    return this.describe(DATE_NAMES.map((name) => this.fields[name]));
  }
}

export function zoneOf({ offset }: ParsedTime): Zone | undefined {
  return offset === undefined ? undefined : Zone.fixed(offset);
}

export const TIME_PARAMETERS = ['hour?: int', 'minute?: int', 'second?: int', 'microsecond?: int', 'tzinfo?'] as const;

/** `base` with those of `values` that are given, in the order of `names`. */
export function withFields(base: Fields, names: readonly (keyof Fields)[], values: readonly unknown[]): Fields {
  return { ...base, ...Object.fromEntries(names.map((name, index) => [name, values[index] ?? base[name]])) };
}

function newZone({ zone }: Timed, given: Value | undefined): Zone | undefined {
  return given === undefined ? zone : Zone.from(given);
}

function offsetOf(zone: Zone | undefined): Value {
  return zone ? new TimeDelta(BigInt(zone.offset) * SECOND) : null;
}

const timeMethods: Methods<TimeValue> = new Methods<TimeValue>()
  .add('strftime', ['format: str'], (time, pattern) => time.strftime(pattern))
  .add('isoformat', ['timespec?: str'], ({ fields, zone }, timespec) => isoTime(fields, zone?.offset, timespec))
  .add(
    'replace',
    TIME_PARAMETERS,
    (time, ...values) => new TimeValue(withFields(time.fields, TIME_NAMES, values), newZone(time, values[4])),
  );

const dateTimeMethods: Methods<DateTimeValue> = new Methods<DateTimeValue>()
  .add('isoformat', ['sep?: str', 'timespec?: str'], (value, separator, timespec) =>
    value.isoformat(separator, timespec),
  )
  .add('date', [], ({ fields }) => DateValue.of(fields))
  .add('time', [], ({ fields }) => new TimeValue(fields))
  .add('timetz', [], ({ fields, zone }) => new TimeValue(fields, zone))
  .add('timestamp', [], ({ instant }) => Number(instant) / 1e6)
  .add('utcoffset', [], ({ zone }) => offsetOf(zone))
  .add('tzname', [], ({ zone }) => zone?.abbreviation ?? null)
  .add('astimezone', ['tz?'], ({ instant }, zone) => DateTimeValue.at(instant, Zone.from(zone) ?? Zone.local()))
  .add(
    'replace',
    ['year?: int', 'month?: int', 'day?: int', ...TIME_PARAMETERS],
    (value, ...values) =>
      new DateTimeValue(withFields(value.fields, [...DATE_NAMES, ...TIME_NAMES], values), newZone(value, values[7])),
  );

function requireDateTime(value: Value): DateTimeValue {
  if (value instanceof DateTimeValue) return value;
  refuseUndefined(value);
  throw fault(`Expected a datetime, but got ${typeName(value)}.`);
}

function localize(zone: Zone, value: Value, summer?: boolean): DateTimeValue {
  const { fields, moment, zone: own } = requireDateTime(value);
  if (own) throw fault('This datetime already has a time zone.', 'Convert it with astimezone().');
  return new DateTimeValue(fields, zone.showing(moment, summer));
}

zoneMethods
  .add('localize', ['dt', 'is_dst?: bool'], localize)
  .add('normalize', ['dt'], (zone, value) => DateTimeValue.at(requireDateTime(value).instant, zone))
  .add('utcoffset', ['dt'], (zone, value) => offsetOf(zone.showing(toMicros(requireDateTime(value).fields))));
