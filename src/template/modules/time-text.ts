import { fault } from '../fault.ts';
import { repr } from '../values/repr.ts';
import {
  DAY,
  dayOfYear,
  DEFAULT_FIELDS,
  digits,
  isoWeek,
  MONTHS,
  offsetText,
  parseOffset,
  SECOND,
  toFields,
  toMicros,
  weekday,
  WEEKDAYS,
  type Fields,
  type TimeFields,
} from './clock.ts';

/** A time that was read from text. `offset` is in seconds east of UTC. */
export interface ParsedTime extends Fields {
  readonly offset?: number | undefined;
}

const SHORTHANDS: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  R: '%H:%M',
  r: '%I:%M:%S %p',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

function expand(pattern: string): string {
  return pattern.replace(/%(.)/g, (all, letter: string) => SHORTHANDS[letter] ?? all);
}

const WRITERS: Readonly<Record<string, (time: Fields) => string>> = {
  Y: ({ year }) => digits(year, 4),
  y: ({ year }) => digits(year % 100),
  C: ({ year }) => digits(Math.floor(year / 100)),
  m: ({ month }) => digits(month),
  B: ({ month }) => MONTHS[month - 1] ?? '',
  b: ({ month }) => MONTHS[month - 1]?.slice(0, 3) ?? '',
  d: ({ day }) => digits(day),
  e: ({ day }) => String(day).padStart(2),
  j: (time) => digits(dayOfYear(time), 3),
  A: (time) => WEEKDAYS[weekday(time)] ?? '',
  a: (time) => WEEKDAYS[weekday(time)]?.slice(0, 3) ?? '',
  u: (time) => String(weekday(time) + 1),
  w: (time) => String((weekday(time) + 1) % 7),
  U: (time) => digits(Math.floor((dayOfYear(time) + 6 - ((weekday(time) + 1) % 7)) / 7)),
  W: (time) => digits(Math.floor((dayOfYear(time) + 6 - weekday(time)) / 7)),
  V: (time) => digits(isoWeek(time).week),
  G: (time) => digits(isoWeek(time).year, 4),
  g: (time) => digits(isoWeek(time).year % 100),
  H: ({ hour }) => digits(hour),
  k: ({ hour }) => String(hour).padStart(2),
  I: ({ hour }) => digits(hour % 12 || 12),
  l: ({ hour }) => String(hour % 12 || 12).padStart(2),
  p: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  M: ({ minute }) => digits(minute),
  S: ({ second }) => digits(second),
  f: ({ microsecond }) => digits(microsecond, 6),
  n: () => '\n',
  t: () => '\t',
  '%': () => '%',
};

export function strftime(pattern: string, time: Fields, zone?: { offset: number; abbreviation: string }): string {
  return expand(pattern).replace(/%(-?)(.)/g, (all, unpadded: string, letter: string) => {
    if (letter === 'z') return zone ? offsetText(zone.offset, '') : '';
    if (letter === 'Z') return zone?.abbreviation ?? '';
    if (letter === 's') return String(toMicros(time) / SECOND - BigInt(zone?.offset ?? 0));
    const text = WRITERS[letter]?.(time) ?? all;
    return unpadded ? text.replace(/^[0 ]+(?=.)/, '') : text;
  });
}

const OFFSET = String.raw`Z|[-+]\d\d(?::?\d\d){0,2}`;
const UP_TO_12 = '1[0-2]|0?[1-9]';
const UP_TO_59 = String.raw`[0-5]?\d`;
const shortened = (names: readonly string[]): string => names.map((name) => name.slice(0, 3)).join('|');

const READERS: Readonly<Record<string, string>> = {
  Y: String.raw`\d{4}`,
  y: String.raw`\d\d`,
  m: UP_TO_12,
  B: MONTHS.join('|'),
  b: shortened(MONTHS),
  d: String.raw`3[01]|[12]\d|[0 ]?[1-9]`,
  j: String.raw`\d{1,3}`,
  A: WEEKDAYS.join('|'),
  a: shortened(WEEKDAYS),
  H: String.raw`2[0-3]|[01]?\d`,
  I: UP_TO_12,
  p: 'AM|PM',
  M: UP_TO_59,
  S: UP_TO_59,
  f: String.raw`\d{1,6}`,
  z: OFFSET,
  Z: 'UTC|GMT',
};

export function strptime(text: string, pattern: string): ParsedTime {
  const letters: string[] = [];
  const source = expand(pattern).replace(/%(.?)|\s+|\W/g, (all, letter: string | undefined) => {
    if (letter === undefined) return all.trim() === '' ? String.raw`\s+` : `\\${all}`;
    if (letter === '%') return letter;
    if (!READERS[letter]) throw fault(`strptime() can't read ${all}.`);
    letters.push(letter);
    return `(${READERS[letter]})`;
  });
  const match = new RegExp(`^${source}$`, 'i').exec(text);
  if (!match) throw fault(`${repr(text)} doesn't match the format ${repr(pattern)}.`);
  return assemble(Object.fromEntries(letters.map((letter, index) => [letter, match[index + 1]])));
}

/** From the text of each directive, by its letter. */
function assemble({
  Y,
  y,
  m,
  B,
  b = B,
  d,
  j,
  H,
  I,
  p,
  M,
  S,
  f,
  z,
}: Readonly<Record<string, string | undefined>>): ParsedTime {
  const year = y === undefined ? Number(Y ?? DEFAULT_FIELDS.year) : Number(y) + (Number(y) < 69 ? 2000 : 1900);
  const named = b && MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase())) + 1;
  const date = j
    ? toFields(toMicros({ ...DEFAULT_FIELDS, year }) + (BigInt(j) - 1n) * DAY)
    : { year, month: Number(named ?? m ?? 1), day: Number(d ?? 1) };
  return {
    ...date,
    hour: I === undefined ? Number(H ?? 0) : (Number(I) % 12) + (p?.toUpperCase() === 'PM' ? 12 : 0),
    minute: Number(M ?? 0),
    second: Number(S ?? 0),
    microsecond: Number((f ?? '').padEnd(6, '0').slice(0, 6)),
    offset: z === undefined ? undefined : parseOffset(z),
  };
}

const ISO_DATE = String.raw`(?<Y>\d{4})-?(?<m>\d\d)-?(?<d>\d\d)`;
const ISO_TIME = String.raw`(?<H>\d\d)(?::?(?<M>\d\d)(?::?(?<S>\d\d)(?:[.,](?<f>\d+))?)?)?(?<z>${OFFSET})?`;
const ISO = { date: `^${ISO_DATE}$`, time: `^T?${ISO_TIME}$`, datetime: `^${ISO_DATE}(?:.${ISO_TIME})?$` };

export function readIso(text: string, kind: keyof typeof ISO): ParsedTime {
  const parts = new RegExp(ISO[kind]).exec(text)?.groups;
  if (!parts) throw fault(`${repr(text)} isn't a ${kind} in ISO format.`);
  return assemble(parts);
}

const ISO_LENGTHS: Readonly<Record<string, number>> = {
  hours: 2,
  minutes: 5,
  seconds: 8,
  milliseconds: 12,
  microseconds: 15,
};

export function isoTime(time: TimeFields, offset: number | undefined, timespec = 'auto'): string {
  const length = ISO_LENGTHS[timespec === 'auto' ? (time.microsecond ? 'microseconds' : 'seconds') : timespec];
  if (length === undefined) throw fault(`timespec must be auto or one of ${Object.keys(ISO_LENGTHS).join(', ')}.`);
  const text = `${digits(time.hour)}:${digits(time.minute)}:${digits(time.second)}.${digits(time.microsecond, 6)}`;
  return text.slice(0, length) + (offset === undefined ? '' : offsetText(offset));
}
