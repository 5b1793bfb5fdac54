import { dependOn, UNSTORABLE } from '../../cache/index.ts';
import { fault } from '../fault.ts';
import { hostFunction, HostObject } from '../values/functions.ts';
import type { Value } from '../values/value.ts';
import { DATE_NAMES, DAY, DEFAULT_FIELDS, EPOCH_ORDINAL, SECOND, TIME_NAMES, toFields, type Fields } from './clock.ts';
import { DateValue, Temporal } from './date.ts';
import { DateTimeValue, TIME_PARAMETERS, TimeValue, withFields, zoneOf } from './datetime.ts';
import { readIso, strptime } from './time-text.ts';
import { TimeDelta, timedeltaClass, times } from './timedelta.ts';
import { Zone } from './zone.ts';

const DATE_PARAMETERS = ['year: int', 'month: int', 'day: int'] as const;
const FIRST = { ...DEFAULT_FIELDS, year: 1 };
const LAST = { year: 9999, month: 12, day: 31, hour: 23, minute: 59, second: 59, microsecond: 999_999 };

/** Without a zone: the machine's time, with no zone attached. */
function atSeconds(seconds: number, zone?: Zone): DateTimeValue {
  const value = DateTimeValue.at(times(SECOND, seconds), zone ?? Zone.local());
  return zone ? value : new DateTimeValue(value.fields);
}

function now(zone?: Zone): DateTimeValue {
  dependOn(UNSTORABLE);
  return atSeconds(Date.now() / 1000, zone);
}

function ofOrdinal(ordinal: number): Fields {
  return toFields(BigInt(ordinal - EPOCH_ORDINAL) * DAY);
}

function combine(date: Value, time: Value, zone: Value | undefined): DateTimeValue {
  if (!(date instanceof Temporal) || !(time instanceof TimeValue)) throw fault('combine() takes a date and a time.');
  const { year, month, day } = date.fields;
  return new DateTimeValue({ ...time.fields, year, month, day }, Zone.from(zone) ?? time.zone);
}

/** Python lets a method be called on its class, as in `datetime.strftime(value, format)`. */
const strftime = hostFunction('strftime', ['value', 'format: str'], (value, pattern) => {
  if (value instanceof Temporal) return value.strftime(pattern);
  throw fault('strftime() needs a date, a datetime or a time.');
});

const date = hostFunction('date', DATE_PARAMETERS, (year, month, day) => new DateValue(year, month, day), {
  min: DateValue.of(FIRST),
  max: DateValue.of(LAST),
  strftime,
  today: hostFunction('today', [], () => DateValue.of(now().fields)),
  fromisoformat: hostFunction('fromisoformat', ['date_string: str'], (text) => DateValue.parse(text)),
  fromordinal: hostFunction('fromordinal', ['ordinal: int'], (ordinal) => DateValue.of(ofOrdinal(ordinal))),
  fromtimestamp: hostFunction('fromtimestamp', ['timestamp: float'], (seconds) =>
    DateValue.of(atSeconds(seconds).fields),
  ),
});

const datetime = hostFunction(
  'datetime',
  [...DATE_PARAMETERS, ...TIME_PARAMETERS],
  (...values) =>
    new DateTimeValue(withFields(DEFAULT_FIELDS, [...DATE_NAMES, ...TIME_NAMES], values), Zone.from(values[7])),
  {
    min: new DateTimeValue(FIRST),
    max: new DateTimeValue(LAST),
    strftime,
    now: hostFunction('now', ['tz?'], (zone) => now(Zone.from(zone))),
    today: hostFunction('today', [], () => now()),
    utcnow: hostFunction('utcnow', [], () => new DateTimeValue(now(Zone.UTC).fields)),
    combine: hostFunction('combine', ['date', 'time', 'tzinfo?'], combine),
    strptime: hostFunction('strptime', ['date_string: str', 'format: str'], (text, pattern) =>
      DateTimeValue.read(strptime(text, pattern)),
    ),
    fromisoformat: hostFunction('fromisoformat', ['date_string: str'], (text) => DateTimeValue.parse(text)),
    fromordinal: hostFunction('fromordinal', ['ordinal: int'], (ordinal) => new DateTimeValue(ofOrdinal(ordinal))),
    fromtimestamp: hostFunction('fromtimestamp', ['timestamp: float', 'tz?'], (seconds, zone) =>
      atSeconds(seconds, Zone.from(zone)),
    ),
    utcfromtimestamp: hostFunction(
      'utcfromtimestamp',
      ['timestamp: float'],
      (seconds) => new DateTimeValue(atSeconds(seconds, Zone.UTC).fields),
    ),
  },
);

const time = hostFunction(
  'time',
  TIME_PARAMETERS,
  (...values) => new TimeValue(withFields(DEFAULT_FIELDS, TIME_NAMES, values), Zone.from(values[4])),
  {
    min: new TimeValue(FIRST),
    max: new TimeValue(LAST),
    fromisoformat: hostFunction('fromisoformat', ['time_string: str'], (text) => {
      const reading = readIso(text, 'time');
      return new TimeValue(reading, zoneOf(reading));
    }),
  },
);

function fixedZone(offset: Value, name: string | undefined): Zone {
  if (offset instanceof TimeDelta) return Zone.fixed(Number(offset.micros / SECOND), name);
  throw fault('timezone() takes its offset as a timedelta.');
}

export const datetimeModule = new HostObject('module', {
  date,
  datetime,
  time,
  timedelta: timedeltaClass,
  timezone: hostFunction('timezone', ['offset', 'name?: str'], fixedZone, { utc: Zone.UTC }),
});

export const pytzModule = new HostObject('module', {
  utc: Zone.UTC,
  UTC: Zone.UTC,
  timezone: hostFunction('timezone', ['zone: str'], (name) => Zone.named(name)),
  FixedOffset: hostFunction('FixedOffset', ['offset: int'], (minutes) => Zone.fixed(minutes * 60)),
});
