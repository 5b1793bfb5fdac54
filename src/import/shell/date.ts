// GNU date, on dates that follow from the day.
import { addDays, dayOfTime, parseDay, type Day } from '../../calendar/day.ts';
import { operandOf, RUN_DATE, shifted, type DateField, type DateRule } from '../day-rules.ts';
import { DAY_DIGITS, hasDay, unknownIn, type Symbols } from '../symbols.ts';
import { operate, type Amount } from './arithmetic.ts';
import { placeOf, unknown, type Command, type Context } from './context.ts';
import { calculated } from './words.ts';

const DIGIT = `[\\d${DAY_DIGITS}]`;
const DATE = new RegExp(`(?<!${DIGIT})(${DIGIT}{4})([-/]?)(${DIGIT}{2})\\2(${DIGIT}{2})(?!${DIGIT})`);
const TIME = /(?:T|\b)(\d\d):(\d\d)(?::(\d\d))?/;
const RELATIVE = new RegExp(
  String.raw`\s*(?:(yesterday|tomorrow|today|now)|(?:([-+]?)\s*(${DIGIT}+)|(last|next|this))?\s*(day|week|month|year)s?(\s+ago)?)\s*`,
  'giy',
);
const WORD_COUNTS: Readonly<Record<string, number>> = { yesterday: -1, last: -1, tomorrow: 1, next: 1 };
const UNIT_SIZES: Readonly<Record<string, number>> = { week: 7, year: 12 };
const DAY_SECONDS = 86_400;
/** Python counts days from the year 1. */
const ORDINAL_OF_1970 = 719_163;
const SHORTHANDS: Readonly<Record<string, string>> = { F: '%Y-%m-%d', T: '%H:%M:%S', R: '%H:%M', D: '%m/%d/%y' };

interface Moment {
  readonly rule: DateRule;
  /** Whether it is the same on every day. */
  readonly isFixed: boolean;
  /** Undefined where it is the clock's. */
  readonly time: readonly string[] | undefined;
}

export const date: Command = (args, outer) => {
  const timeZone = args.includes('-u') ? 'UTC' : (outer.process.environment['TZ'] ?? outer.host.timeZone);
  const context = { ...outer, host: { ...outer.host, timeZone } };
  const format = args.find((arg, at) => arg.startsWith('+') && args[at - 1] !== '-d' && args[at - 1] !== '--date');
  const options = args.filter((arg) => arg !== format && arg !== '-u' && arg !== '-I');
  const [option = '', value] = options;
  const written = value ?? option.replace(/^(?:-d|--date=)/, '');
  const isUnderstood = options.length <= 2 && /^(?:$|-d|--date)/.test(option);
  const moment =
    unknownIn(...args) ?? (isUnderstood ? momentOf(written, context) : unknown('this use of date', context));
  const pattern = format?.slice(1) ?? (args.includes('-I') ? '%F' : '%c');
  context.output.push(`${typeof moment === 'string' ? moment : formatted(moment, pattern, context)}\n`);
  return 0;
};

/** As in GNU date, a month after 31 January is in March. The project gets a macro of this name. */
function monthsFrom(rule: DateRule, count: number): DateRule {
  const on = (day: Day): Day => {
    const time = new Date(rule.on(day));
    return dayOfTime(time.setUTCMonth(time.getUTCMonth() + count));
  };
  return count === 0 ? rule : { expression: `months_from(${rule.expression}, ${count})`, on };
}

function daysFrom(rule: DateRule, days: Amount, symbols: Symbols): DateRule {
  if (typeof days === 'number') return shifted(rule, days);
  const count = symbols.numberIn(days);
  return {
    expression: `(${rule.expression} + ${count.expression})`,
    on: (day) => addDays(rule.on(day), count.on(day)),
  };
}

/** The seconds by which the zone is ahead of UTC. Undefined if it has summer time, or is no zone's name. */
function offsetOf({ host: { timeZone, symbols } }: Context): number | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
  const [only, ...others] = new Set(
    symbols.sampleDays.map((day) => format.format(new Date(day)).split('GMT')[1] || '+00:00'),
  );
  return others.length > 0 ? undefined : -Date.parse(`1970-01-01T00:00${only}`) / 1000;
}

/** Seconds since 1970 are followed where they are a fixed time from the day. */
function momentAt(seconds: string, context: Context): Moment | string {
  const { symbols } = context.host;
  const [given, offset = NaN] = [symbols.numberIn(seconds), offsetOf(context)];
  const [since = NaN, ...others] = new Set(
    symbols.laterDays.map((day) => given.on(day) + offset - Date.parse(day) / 1000),
  );
  if (others.length > 0 || Number.isNaN(since)) return unknown('a date that is given in seconds', context);
  const time = new Date(since * 1000).toISOString().slice(11, 19).split(':');
  return { rule: shifted(RUN_DATE, Math.floor(since / DAY_SECONDS)), isFixed: false, time };
}

function secondsOf({ rule, time }: Moment, context: Context): Amount | undefined {
  const offset = offsetOf(context);
  if (!time || offset === undefined) return undefined;
  const added = [0, 1, 2].reduce((sum, at) => sum * 60 + Number(time[at] ?? 0), 0) - offset;
  const expression = `((${operandOf(rule)}.toordinal() - ${ORDINAL_OF_1970}) * ${DAY_SECONDS} + ${added})`;
  return context.host.symbols.number({ expression, on: (day) => Date.parse(rule.on(day)) / 1000 + added });
}

function momentOf(written: string, context: Context): Moment | string {
  const { symbols, readsClock, findings } = context.host;
  if (written.startsWith('@')) return momentAt(written.slice(1), context);
  const [found = '', year = '', , month = '', day = ''] = DATE.exec(written) ?? [];
  const [clock = '', ...time] = TIME.exec(written) ?? [];
  const rest = written.replace(found, ' ').replace(clock, ' ').trim();
  const terms = [...rest.matchAll(RELATIVE)];
  const start = found ? ruleOf(year, month, day, symbols) : shifted(RUN_DATE, 1);
  // After a time, GNU date takes a signed number for a zone.
  if (!start || terms.map(([term]) => term).join('') !== rest || (clock && /^[-+]/.test(rest)))
    return unknown(`the date "${symbols.shown(written)}"`, context);
  if (!found && !readsClock) return unknown('the clock', context);
  if (!found) findings.add('assumed', 'The clock shows the day after the one that is built.', placeOf(context));

  let [days, months]: [Amount, Amount] = [0, 0];
  for (const [, word, sign, digits, which, unit = 'day', ago] of terms) {
    const named = (word ?? which)?.toLowerCase();
    const count = named ? (WORD_COUNTS[named] ?? 0) : calculated(`10#${digits ?? 1}`, context);
    const size = (sign === '-' ? -1 : 1) * (ago ? -1 : 1) * (UNIT_SIZES[unit.toLowerCase()] ?? 1);
    const add = (sum: Amount): Amount =>
      operate(
        size < 0 ? '-' : '+',
        sum,
        Math.abs(size) === 1 ? count : operate('*', count, Math.abs(size), context),
        context,
      );
    if (/day|week/i.test(unit)) days = add(days);
    else months = add(months);
  }
  if (typeof months !== 'number' || unknownIn(String(days)))
    return unknown(`the date "${symbols.shown(written)}"`, context);
  const isFixed = found !== '' && !hasDay(written);
  const from = found === '' || hasDay(found) || isFixed ? monthsFrom(start, months) : undefined;
  if (!from) return unknown(`the date "${symbols.shown(written)}"`, context);
  return { rule: daysFrom(from, days, symbols), isFixed, time: clock || found ? time : undefined };
}

/** The year is a rule's, and what follows is that rule's or else written out, as in `${month}-01`. */
function ruleOf(year: string, month: string, day: string, symbols: Symbols): DateRule | undefined {
  const fixed = parseDay(year + month + day);
  if (fixed) return { expression: fixed, on: () => fixed };
  const rule = symbols.ruleOf(year, 'Y');
  const keepsMonth = rule && symbols.field(rule, 'm') === month;
  if (!rule || (keepsMonth && symbols.field(rule, 'd') === day)) return rule;
  if (!parseDay(`2001${keepsMonth ? '02' : month}${day}`)) return undefined;
  return {
    expression: `${operandOf(rule)}.replace(${keepsMonth ? '' : `month=${Number(month)}, `}day=${Number(day)})`,
    on: (other) => `${rule.on(other).slice(0, keepsMonth ? 7 : 4)}${keepsMonth ? '' : `-${month}`}-${day}`,
  };
}

function formatted(moment: Moment, pattern: string, context: Context): string {
  const { rule, isFixed, time } = moment;
  const { symbols } = context.host;
  const field = (letter: DateField): string => {
    const digits = symbols.field(rule, letter) ?? unknown('one date too many', context);
    return isFixed ? symbols.sample(digits) : digits;
  };
  return pattern
    .replaceAll(/%(.)/g, (directive, letter: string) => SHORTHANDS[letter] ?? directive)
    .replaceAll(/%([-_^]?.)/g, (directive, letter: string) => {
      if (letter === '%') return '%';
      if (letter === 's')
        return String(
          secondsOf(moment, context) ?? unknown('the clock, or seconds in a zone with summer time', context),
        );
      if (/^-[mdVj]$/.test(letter)) return String(calculated(`10#${field(letter.charAt(1) as DateField)}`, context));
      if (letter === 'y') return field('Y').slice(-2);
      if (/^[YmduwVj]$/.test(letter)) return field(letter as DateField);
      if (/^[HMS]$/.test(letter)) return time ? (time['HMS'.indexOf(letter)] ?? '00') : unknown('the clock', context);
      return unknown(`the field ${directive} of a date`, context);
    });
}
