import { parseDay, type Day } from '../../calendar/day.ts';
import { DateValue, fault, hostFunction, type Operator, type Value } from '../../template/index.ts';

/** Java's date patterns, which Hive and Spark users know, as strftime directives. */
const DIRECTIVES: Readonly<Record<string, string>> = {
  yyyy: '%Y',
  uuuu: '%Y',
  y: '%Y',
  yy: '%y',
  MMMM: '%B',
  MMM: '%b',
  MM: '%m',
  M: '%-m',
  dd: '%d',
  d: '%-d',
  DDD: '%j',
  D: '%-j',
  EEEE: '%A',
  EEE: '%a',
  E: '%a',
  HH: '00',
  mm: '00',
  ss: '00',
};

/** A date that also counts in whole days, as in `run_date - 1`, and has `.format('yyyyMMdd')`. */
class RunDate extends DateValue {
  override attribute(name: string): Value | undefined {
    if (name === 'format') return hostFunction(name, ['pattern: str'], (pattern) => this.formatPattern(pattern));
    const own = super.attribute(name);
    if (name !== 'replace' || own === undefined) return own;
    // It prints as text, so people write `.replace('-', '')` as well as `.replace(day=1)`.
    return hostFunction(name, ['*args', '**kwargs'], ([old, fresh], _, call) =>
      typeof old === 'string' && typeof fresh === 'string'
        ? this.str().split(old).join(fresh)
        : call.invoke(own, call.args, call.kwargs),
    );
  }

  override compare(other: Value): number | undefined {
    const day = typeof other === 'string' ? parseDay(other) : undefined;
    return super.compare(day === undefined ? other : DateValue.parse(day));
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (typeof other === 'bigint' && operator === '+') return this.addDays(Number(other));
    if (typeof other === 'bigint' && operator === '-' && !reflected) return this.addDays(-Number(other));
    return super.operate(operator, other, reflected);
  }

  protected override withDate(year: number, month: number, day: number): DateValue {
    return new RunDate(year, month, day);
  }

  private formatPattern(pattern: string): string {
    if (pattern.includes('%')) throw fault(`"${pattern}" is a pattern for strftime.`, `Write .strftime('${pattern}').`);
    // In Java `mm` is the minutes, which in a date is nearly always a slip for the month.
    if (pattern.includes('mm') && !pattern.includes('HH')) throw unknownLetters('mm', pattern);
    return pattern.replaceAll(/'([^']*)'|([A-Za-z])\2*/g, (letters, quoted: string | undefined) => {
      if (quoted !== undefined) return quoted === '' ? "'" : quoted;
      const directive = DIRECTIVES[letters];
      if (directive === undefined) throw unknownLetters(letters, pattern);
      return this.strftime(directive);
    });
  }
}

function unknownLetters(letters: string, pattern: string): Error {
  return fault(
    `"${letters}" in the date pattern "${pattern}" isn't a part of a day.`,
    'Use yyyy, MM and dd, and put other letters in single quotes: "\'dt=\'yyyyMMdd".',
  );
}

export function runDate(day: Day): DateValue {
  const { year, month, day: dayOfMonth } = DateValue.parse(day);
  return new RunDate(year, month, dayOfMonth);
}
