import { fault } from '../fault.ts';
import { floorDivide } from '../values/scaled.ts';

// Times are counted in microseconds since 1970, as bigints.
export const SECOND = 1_000_000n;
export const DAY = 86_400n * SECOND;

export interface DateFields {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export interface TimeFields {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
}

/** What a calendar and a clock on the wall show. */
export type Fields = DateFields & TimeFields;

export const MIDNIGHT: TimeFields = { hour: 0, minute: 0, second: 0, microsecond: 0 };
/** What Python assumes for the fields that a text or a time of day lacks. */
export const DEFAULT_FIELDS: Fields = { year: 1900, month: 1, day: 1, ...MIDNIGHT };
export const DATE_NAMES = ['year', 'month', 'day'] as const;
export const TIME_NAMES = ['hour', 'minute', 'second', 'microsecond'] as const;

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

export function toMicros({ year, month, day, hour, minute, second, microsecond }: Fields): bigint {
  const midnight = new Date(0).setUTCFullYear(year, month - 1, day);
  return BigInt(midnight / 1000 + hour * 3600 + minute * 60 + second) * SECOND + BigInt(microsecond);
}

export function toFields(micros: bigint): Fields {
  const seconds = floorDivide(micros, SECOND);
  const date = new Date(Number(seconds) * 1000);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond: Number(micros - seconds * SECOND),
  };
}

export function checkFields(fields: Fields): void {
  const within = (name: keyof Fields, least: number, most: number): void => {
    if (!(fields[name] >= least && fields[name] <= most))
      throw fault(`The ${name} must be from ${least} to ${most}, not ${fields[name]}.`);
  };
  within('year', 1, 9999);
  within('month', 1, 12);
  within('day', 1, new Date(new Date(0).setUTCFullYear(fields.year, fields.month, 0)).getUTCDate());
  within('hour', 0, 23);
  within('minute', 0, 59);
  within('second', 0, 59);
  within('microsecond', 0, 999_999);
}

/** The ordinal of 1970-01-01, where 0001-01-01 is 1. */
export const EPOCH_ORDINAL = 719_163;

export function ordinal({ year, month, day }: DateFields): number {
  return Number(toMicros({ year, month, day, ...MIDNIGHT }) / DAY) + EPOCH_ORDINAL;
}

/** Monday is 0. */
export function weekday(date: DateFields): number {
  return (ordinal(date) + 6) % 7;
}

export function dayOfYear(date: DateFields): number {
  return ordinal(date) - ordinal({ year: date.year, month: 1, day: 0 });
}

/** A week belongs to the year that its Thursday is in. */
export function isoWeek(date: DateFields): { year: number; week: number } {
  const thursday = toFields(BigInt(ordinal(date) - weekday(date) + 3 - EPOCH_ORDINAL) * DAY);
  return { year: thursday.year, week: Math.ceil(dayOfYear(thursday) / 7) };
}

export function digits(number: number | bigint, width = 2): string {
  return String(number).padStart(width, '0');
}

/** Seconds east of UTC as `+08:00`. */
export function offsetText(offset: number, separator = ':'): string {
  const { hour, minute, second } = toFields(BigInt(Math.abs(offset)) * SECOND);
  const parts = second === 0 ? [hour, minute] : [hour, minute, second];
  return (offset < 0 ? '-' : '+') + parts.map((part) => digits(part)).join(separator);
}

/** Reads `Z`, `+08`, `+0800` or `+08:00`. */
export function parseOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d/g) ?? []).map(Number);
  return (text.startsWith('-') ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}
