// Hive's date functions on Spark, whose own are strict and have other patterns.
import { parseDatePattern, DEFAULT_PATTERN } from '../java/date-pattern.ts';
import { isNumeric, pieceRegex } from '../java/date-parse.ts';
import { javaZone } from '../java/zones.ts';
import { refuse } from '../refusal.ts';
import { BIGINT, INT, isNumber, isText, STRING, TIMESTAMP } from '../types/type.ts';
import {
  asType,
  castTo,
  extracted,
  looseDate,
  looseTimestamp,
  rolledDate,
  sparkString,
  type Operand,
} from './operand.ts';
import type { SparkRule } from './rule.ts';

const saturday = (time: string): string => `date_add(cast(${time} as date), 7 - dayofweek(${time}))`;

/** The letters that Spark lacks, or reads otherwise. */
const NUMBERS: Readonly<Record<string, (time: string) => string>> = {
  Y: (time) => `year(${saturday(time)})`,
  w: (time) => `(dayofyear(${saturday(time)}) + 6) div 7`,
  W: (time) => `(day(${time}) + 13 - dayofweek(${time})) div 7`,
  F: (time) => `(day(${time}) + 6) div 7`,
  u: (time) => `weekday(${time}) + 1`,
  S: (time) => `cast(date_format(${time}, 'SSS') as int)`,
};

function formatted(time: string, pattern: string): string {
  const pieces = parseDatePattern(pattern);
  // Spark puts a sign before a year of five digits, which is what milliseconds give when they are taken for seconds.
  const format = (value: string, letters: string): string => {
    const call = `date_format(${value}, ${sparkString(letters)})`;
    return letters.includes('yyyy') && time.includes('(') ? `replace(${call}, '+')` : call;
  };
  if (/^(?:yyyy|MM|dd|HH|mm|ss|[-/:. ])+$/.test(pattern) && !/(.)\1\1\1\1|([MdHms])\2\2/.test(pattern))
    return format(time, pattern);
  const parts = pieces.map((piece) => {
    if (typeof piece === 'string') return sparkString(piece);
    const { letter, count } = piece;
    const number = NUMBERS[letter]?.(time);
    if (number) return `format_string('%0${count}d', ${letter === 'Y' && count === 2 ? `${number} % 100` : number})`;
    return format(
      `cast(${time} as timestamp)`,
      letter.repeat(letter === 'a' ? 1 : 'ME'.includes(letter) ? Math.min(count, 4) : count),
    );
  });
  return `if(${time} is null, null, concat(${parts.join(', ')}))`;
}

/** Like Java, it reads from the start of the text and counts on where a field is too large. */
function parsed(text: string, pattern: string): string {
  const pieces = parseDatePattern(pattern);
  if (
    pieces.some(
      (piece) =>
        typeof piece === 'object' &&
        !(isNumeric(piece) && /[yMdHhmsS]/.test(piece.letter) && (piece.letter !== 'y' || piece.count > 2)),
    )
  ) {
    return refuse(
      `wh can't make Spark read a date by the pattern ${pattern} as Hive does.`,
      'Use only yyyy, MM, dd, HH, hh, mm, ss and SSS.',
    );
  }
  const regex = `^${pieces.map((piece, at) => `(?>${pieceRegex(piece, pieces[at + 1], pattern)})`).join('')}`;
  const field = (letter: string, otherwise: string): string => {
    const at = pieces.findLastIndex((piece) => typeof piece === 'object' && piece.letter === letter);
    return at < 0 ? otherwise : `try_cast(${extracted(text, regex, at + 1)} as int)`;
  };
  const seconds = pattern.includes('S') ? `${field('s', '0')} + ${field('S', '0')} * 0.001` : field('s', '0');
  // Without AM or PM, the twelfth hour is midnight, and a later one counts on.
  const hours = pattern.includes('h') ? `if(${field('h', '0')} = 12, 0, ${field('h', '0')})` : field('H', '0');
  return `(cast(${rolledDate(field('y', '1970'), field('M', '1'), field('d', '1'))} as timestamp_ntz) + make_dt_interval(0, ${hours}, ${field('m', '0')}, ${seconds}))`;
}

const patternOf = (operand: Operand | undefined): string => operand?.constant ?? DEFAULT_PATTERN;

const ofDay: SparkRule = ({ same }, day) => same(looseDate(day));
const printed: SparkRule = ({ same }, day, ...rest) =>
  castTo(same(looseDate(day), ...rest.map(({ text }) => text)), STRING);
const addDays: SparkRule = ({ same }, day, days) => same(looseDate(day), asType(days, INT));

const ofTime: SparkRule = ({ same }, value) => {
  if (value.type.kind === 'date') return castTo('null', INT);
  return same(
    isText(value.type)
      ? `coalesce(${parsed(value.text, DEFAULT_PATTERN)}, ${parsed(value.text, 'HH:mm:ss')})`
      : value.text,
  );
};

const unixTimestamp: SparkRule = (_, value?: Operand, pattern?: Operand) => {
  if (!value) return 'unix_timestamp()';
  return `unix_timestamp(cast(${isText(value.type) ? parsed(value.text, patternOf(pattern)) : value.text} as timestamp))`;
};

function zoneShift(isFromUtc: boolean): SparkRule {
  return (_, value, { constant }) => {
    const zone = javaZone(constant ?? 'UTC');
    const name =
      typeof zone === 'string'
        ? zone
        : `${zone < 0 ? '-' : '+'}${new Date(Math.abs(zone) * 60_000).toISOString().slice(11, 16)}`;
    const zones = ["'UTC'", sparkString(name)];
    return `convert_timezone(${(isFromUtc ? zones : zones.toReversed()).join(', ')}, ${asType(value, TIMESTAMP)})`;
  };
}

const now: SparkRule = () => 'localtimestamp()';
const PARTS: Readonly<Record<string, SparkRule>> = {
  ...Object.fromEntries(
    'year quarter month day dayofmonth dayofweek dayofyear weekofyear weekday'.split(' ').map((name) => [name, ofDay]),
  ),
  hour: ofTime,
  minute: ofTime,
  second: ofTime,
};

export const SPARK_DATE_RULES: Readonly<Record<string, SparkRule>> = {
  ...PARTS,
  add_months(_, from, months, pattern?: Operand) {
    if (pattern) refuse("wh can't give add_months a pattern on Spark.", 'Put date_format around it.');
    const [day, moved] = [looseDate(from), `add_months(${looseDate(from)}, ${asType(months, INT)})`];
    return castTo(`if(cast(${day} as date) = last_day(${day}), last_day(${moved}), ${moved})`, STRING);
  },
  current_date: () => 'current_date',
  current_timestamp: now,
  date_add: addDays,
  date_format: (_, value, pattern) => formatted(looseTimestamp(value), patternOf(pattern)),
  date_sub: addDays,
  date_trunc: ({ same }, unit, value) => castTo(same(unit.text, asType(value, TIMESTAMP)), TIMESTAMP),
  dateadd: (_, day, days) => `date_add(${looseDate(day)}, ${asType(days, INT)})`,
  datediff: ({ same }, a, b) => same(looseDate(a), looseDate(b)),
  extract(call, unit, value) {
    const given = unit.constant?.toLowerCase() ?? '';
    const name = { week: 'weekofyear', dow: 'dayofweek', doy: 'dayofyear' }[given] ?? given;
    return PARTS[name]?.({ ...call, same: (...args) => call.named(name, ...args) }, value) ?? '';
  },
  from_unixtime: (_, seconds, pattern?: Operand) =>
    formatted(`timestamp_seconds(${asType(seconds, BIGINT)})`, patternOf(pattern)),
  from_utc_timestamp: zoneShift(true),
  last_day: printed,
  months_between(_, later, earlier, rounds?: Operand) {
    return `months_between(${looseTimestamp(later)}, ${looseTimestamp(earlier)}${rounds ? `, ${rounds.text}` : ''})`;
  },
  next_day: printed,
  now,
  to_date: (_, value, pattern?: Operand) =>
    `cast(${pattern ? parsed(value.text, patternOf(pattern)) : looseDate(value)} as date)`,
  to_timestamp: (_, value, pattern?: Operand) =>
    pattern ? parsed(value.text, patternOf(pattern)) : asType(value, TIMESTAMP),
  to_unix_timestamp: unixTimestamp,
  to_utc_timestamp: zoneShift(false),
  trunc(_, value, unit?: Operand) {
    if (isNumber(value.type) || !unit?.constant)
      refuse('On Spark, trunc takes only a date and a constant unit.', 'Use floor or round for a number.');
    const isKnown = /^(?:MONTH|MON|MM|QUARTER|Q|YEAR|YYYY|YY)$/.test(unit.constant);
    return castTo(
      isKnown ? `trunc(${looseDate(value)}, ${unit.constant === 'Q' ? "'QUARTER'" : unit.text})` : 'null',
      STRING,
    );
  },
  unix_timestamp: unixTimestamp,
};
