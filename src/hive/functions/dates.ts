import { formatTime } from '../java/date-format.ts';
import { parseTime } from '../java/date-parse.ts';
import { DEFAULT_PATTERN } from '../java/date-pattern.ts';
import { javaZone } from '../java/zones.ts';
import { refuse } from '../refusal.ts';
import { BIGINT, DATE, decimal, DOUBLE, INT, isInterval, isNumber, isText, STRING, TIMESTAMP } from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { cast, orElse, quoteText, share, when } from '../values/sql.ts';
import {
  dateValue,
  epochSeconds,
  fromJulian,
  fromUtc,
  looseDate,
  microsecondsOf,
  monthsOf,
  timestampValue,
  toUtc,
} from '../values/time.ts';
import { nullOf, textValue, type Value } from '../values/value.ts';
import {
  any,
  bigint,
  constantOf,
  day,
  int,
  moment,
  result,
  simple,
  text,
  time,
  typed,
  type CallContext,
  type Functions,
  type HiveFunction,
} from './define.ts';
import { round } from './math.ts';

/** Several of Hive's functions give their date as a string. */
function printedDate(args: readonly Value[], sql: (...args: string[]) => string): Value {
  return convert(
    result(DATE, args, (...shared) => cast(sql(...shared), 'date')),
    STRING,
  );
}

function format(timestamp: string, pattern: Value, context: CallContext): Value {
  const written = constantOf(pattern, 'The pattern', context);
  if (written === null) return nullOf(STRING);
  const sql = formatTime(timestamp, written, context.timeZone);
  if (written === 'yyyy-MM-dd') return convert(dateValue(cast(timestamp, 'date')), STRING);
  const printedFrom = written === DEFAULT_PATTERN ? timestampValue(`date_trunc('second', ${timestamp})`) : undefined;
  return { sql, type: STRING, printedFrom };
}

function datePart(sql: (date: string) => string, ofInterval?: (interval: string) => string): HiveFunction {
  return typed([any], (context, value) =>
    ofInterval && isInterval(value.type) ? result(INT, [value], ofInterval) : result(INT, [day(value, context)], sql),
  );
}

/** Of a string Hive reads `yyyy-MM-dd HH:mm:ss`, or else `HH:mm:ss`. */
function timePart(part: string, ofInterval: (microseconds: string) => string): HiveFunction {
  return typed([any], (context, value) => {
    if (isInterval(value.type)) return result(INT, [value], (span) => ofInterval(microsecondsOf(span)));
    const source = value.printedFrom?.type.kind === 'timestamp' ? value.printedFrom : time(value, context);
    if (source.type.kind === 'date') return nullOf(INT);
    if (!isText(source.type)) return result(INT, [convert(source, TIMESTAMP)], (t) => `${part}(${t})`);
    return result(
      INT,
      [source],
      (s) => `${part}(${orElse(parseTime(s, DEFAULT_PATTERN, 'UTC'), s, parseTime(s, 'HH:mm:ss', 'UTC'))})`,
    );
  });
}

const unixTimestamp = typed(
  { optional: [time, text] },
  (context, value, pattern = textValue(DEFAULT_PATTERN)): Value => {
    if (!value) return { sql: cast('floor(epoch(now()))', 'bigint'), type: BIGINT };
    if (!isText(value.type))
      return { sql: epochSeconds(convert(value, TIMESTAMP).sql, context.timeZone), type: BIGINT };
    const written = constantOf(pattern, 'The pattern', context);
    return written === null
      ? nullOf(BIGINT)
      : { sql: `(epoch_ms(${parseTime(value.sql, written, context.timeZone)}) // 1000)`, type: BIGINT };
  },
);

const TRUNCATIONS: Readonly<Record<string, string>> = {
  month: 'MONTH MON MM',
  quarter: 'QUARTER Q',
  year: 'YEAR YYYY YY',
};

const trunc = typed({ required: [any], optional: [any] }, (context, value, unit): Value => {
  if (isNumber(value.type))
    return round(value, Number(unit ? constantOf(unit, 'The number of digits', context) : 0), 'down', decimal(38, 18));
  if (!unit) refuse("trunc of a date needs a unit, such as 'MM'.");
  return printedDate([day(value, context), text(unit, context)], (date, name) => {
    const fits = Object.entries(TRUNCATIONS).filter(
      ([, names]) => !unit.constant || names.split(' ').includes(unit.constant),
    );
    const branches = fits.flatMap(([part, names]) => [
      `${name} in (${names.split(' ').map(quoteText).join(', ')})`,
      `date_trunc('${part}', ${date})`,
    ]);
    return branches.length > 0 ? when(...branches) : 'null';
  });
});

const monthsBetween = typed({ required: [moment, moment], optional: [any] }, (context, later, earlier, rounds) => {
  const months = result(DOUBLE, [later, earlier], (a, b) => {
    const whole = `((year(${a}) - year(${b})) * 12 + month(${a}) - month(${b}))::double`;
    const seconds = (t: string): string => `(((day(${t}) * 24 + hour(${t})) * 60 + minute(${t})) * 60 + second(${t}))`;
    const isWhole = `day(${a}) = day(${b}) or ${a}::date = last_day(${a}) and ${b}::date = last_day(${b})`;
    return when(isWhole, whole, `${whole} + (${seconds(a)} - ${seconds(b)}) / 2678400`);
  });
  return rounds && constantOf(rounds, 'The third argument', context) === 'false' ? months : round(months, 8, 'half up');
});

const WEEKDAYS = ['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'];

const nextDay = typed([day, text], (_, from, name) =>
  printedDate([from, name], (date, weekday) => {
    const names = WEEKDAYS.flatMap((full) => [full.slice(0, 2), full.slice(0, 3), full]).map(quoteText);
    const wanted = `(list_position([${names.join(', ')}], upper(${weekday})) - 1) // 3`;
    return `${date} + ((${wanted} - dayofweek(${date}) + 6) % 7 + 1)::int`;
  }),
);

function zoneShift(isFromUtc: boolean): HiveFunction {
  return typed([any, text], (context, value, zone): Value => {
    const timestamp = convert(value, TIMESTAMP, context.timeZone);
    const name = constantOf(zone, 'The time zone', context);
    if (name === null) return nullOf(TIMESTAMP);
    const known = javaZone(name);
    if (typeof known === 'number')
      return timestampValue(`(${timestamp.sql} ${isFromUtc ? '+' : '-'} to_minutes(${known}))`);
    return timestampValue((isFromUtc ? fromUtc : toUtc)(timestamp.sql, known));
  });
}

const now = ({ timeZone }: CallContext): string => fromUtc('make_timestamp(epoch_ms(now()) * 1000)', timeZone);
const currentTimestamp = typed([], (context) => timestampValue(now(context)));
const dayOfMonth = datePart(
  (d) => `day(${d})`,
  (span) => `${microsecondsOf(span)} // 86400000000`,
);
const dateAdd = simple([day, int], DATE, (d, n) => `${d} + ${n}`);

const FLOORS = Object.fromEntries(
  ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'].map((unit) => [
    `floor_${unit}`,
    typed([time], (_, value) =>
      timestampValue(cast(`date_trunc('${unit}', ${convert(value, TIMESTAMP).sql})`, 'timestamp')),
    ),
  ]),
);

/** Spark's `to_date` and `to_timestamp` with a pattern. */
function parsed(value: Value, pattern: Value, context: CallContext): string {
  return parseTime(convert(value, STRING).sql, constantOf(pattern, 'The pattern', context) ?? '', 'UTC');
}

const PARTS: Functions = {
  year: datePart(
    (d) => `year(${d})`,
    (span) => `${monthsOf(span)} // 12`,
  ),
  quarter: datePart((d) => `quarter(${d})`),
  month: datePart(
    (d) => `month(${d})`,
    (span) => `${monthsOf(span)} % 12`,
  ),
  weekofyear: datePart((d) => `weekofyear(${d})`),
  day: dayOfMonth,
  dayofweek: datePart((d) => `dayofweek(${d}) + 1`),
  dayofyear: datePart((d) => `dayofyear(${d})`),
  hour: timePart('hour', (us) => `${us} // 3600000000 % 24`),
  minute: timePart('minute', (us) => `${us} // 60000000 % 60`),
  second: timePart('second', (us) => `${us} // 1000000 % 60`),
};

export const DATE_FUNCTIONS: Functions = {
  ...PARTS,
  ...FLOORS,
  // The last day of a month stays the last day.
  add_months: typed({ required: [time, int], optional: [text] }, (context, from, months, pattern) => {
    const shifted = (t: string, n: string): string =>
      share([`(${t} + to_months(${n}))`], (moved) =>
        when(
          `${t}::date = last_day(${t})`,
          `${moved} + to_days(day(last_day(${moved}))::int - day(${moved})::int)`,
          moved,
        ),
      );
    if (pattern) return format(result(TIMESTAMP, [moment(from, context), months], shifted).sql, pattern, context);
    return printedDate([day(from, context), months], shifted);
  }),
  current_date: typed([], (context) => dateValue(cast(now(context), 'date'))),
  current_timestamp: currentTimestamp,
  date_add: dateAdd,
  date_format: typed([moment, text], (context, value, pattern) => format(value.sql, pattern, context)),
  date_sub: simple([day, int], DATE, (d, n) => `${d} - ${n}`),
  date_trunc: typed([text, time], (context, unit, value) => {
    const name = constantOf(unit, 'The unit', context)?.toLowerCase() ?? '';
    const floor = FLOORS[`floor_${{ yyyy: 'year', yy: 'year', mm: 'month', mon: 'month', dd: 'day' }[name] ?? name}`];
    return floor?.translate([value], context) ?? refuse(`date_trunc has no unit ${name}.`);
  }),
  dateadd: dateAdd,
  datediff: typed([time, time], (_, a, b) => ({
    sql: cast(`${looseDate(a, fromJulian)} - ${looseDate(b, fromJulian)}`, 'int'),
    type: INT,
  })),
  dayofmonth: dayOfMonth,
  extract: typed([text, any], (context, unit, value) => {
    const name = constantOf(unit, 'The field', context)?.toLowerCase() ?? '';
    const part = PARTS[{ week: 'weekofyear', dow: 'dayofweek', doy: 'dayofyear' }[name] ?? name];
    return part?.translate([value], context) ?? refuse(`extract has no field ${name}.`);
  }),
  from_unixtime: typed(
    { required: [bigint], optional: [text] },
    (context, seconds, pattern = textValue(DEFAULT_PATTERN)) =>
      format(fromUtc(`make_timestamp(${seconds.sql} * 1000000)`, context.timeZone), pattern, context),
  ),
  from_utc_timestamp: zoneShift(true),
  last_day: typed([day], (_, date) => printedDate([date], (d) => `last_day(${d})`)),
  months_between: monthsBetween,
  next_day: nextDay,
  now: currentTimestamp,
  to_date: typed({ required: [time], optional: [text] }, (context, value, pattern) =>
    pattern ? dateValue(cast(parsed(value, pattern, context), 'date')) : day(value, context),
  ),
  to_timestamp: typed({ required: [time], optional: [text] }, (context, value, pattern) =>
    pattern ? timestampValue(parsed(value, pattern, context)) : convert(value, TIMESTAMP),
  ),
  to_unix_timestamp: unixTimestamp,
  to_utc_timestamp: zoneShift(false),
  trunc,
  unix_timestamp: unixTimestamp,
  weekday: datePart((d) => `isodow(${d}) - 1`),
};
