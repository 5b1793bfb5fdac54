// Values that follow from the day, each with the template expression that gives it.
import { addDays, daysBetween, type Day } from '../calendar/day.ts';

/** A date that follows from the day being built. */
export interface DateRule {
  /** An expression of the template language. */
  readonly expression: string;
  on(day: Day): Day;
  /** Set where it is a number of days from another rule. */
  readonly shift?: { readonly from: DateRule; readonly days: number };
}

/** A number that follows from the day. It is one character, however many digits it has. */
export interface NumberRule {
  readonly expression: string;
  on(day: Day): number;
}

export const RUN_DATE: DateRule = { expression: 'run_date', on: (day) => day };

export function operandOf({ expression, shift }: DateRule): string {
  return shift ? `(${expression})` : expression;
}

export function shifted(rule: DateRule, count: number): DateRule {
  const [from, days] = [rule.shift?.from ?? rule, (rule.shift?.days ?? 0) + count];
  if (days === 0) return from;
  const expression = `${from.expression} ${days < 0 ? '-' : '+'} ${Math.abs(days)}`;
  return { expression, on: (day) => addDays(from.on(day), days), shift: { from, days } };
}

/** By their letters in strftime. */
export type DateField = 'Y' | 'm' | 'd' | 'u' | 'w' | 'V' | 'j';

/** For each digit that a date has, its field. */
export const FIELD_OF_DIGIT = 'YYYYmmdduwVVjjj';

/** In the order of `FIELD_OF_DIGIT`. */
export function digitsOf(date: Day): string {
  const weekday = new Date(date).getUTCDay();
  const dayOfYear = (day: Day): number => daysBetween(`${day.slice(0, 4)}-01-01`, day) + 1;
  const week = Math.ceil(dayOfYear(addDays(date, 4 - (weekday || 7))) / 7);
  const counts = `${String(week).padStart(2, '0')}${String(dayOfYear(date)).padStart(3, '0')}`;
  return `${date.replaceAll('-', '')}${weekday || 7}${weekday}${counts}`;
}
