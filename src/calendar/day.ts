/**
 * Business days, which are what a warehouse is built by. `day-set.ts` and `day-map.ts` hold them as ranges, so that
 * years of days cost no more than one, and `window.ts` says which days of a parent one day reads.
 */

/** A business day as `YYYY-MM-DD`, so that days compare and sort as text. */
export type Day = string;

/** These sort before and after every real day. */
export const FAR_PAST: Day = '0000-00-00';
export const FAR_FUTURE: Day = '9999-99-99';

export const DAY_MS = 86_400_000;
const FIRST_TIME = Date.parse('0001-01-01');
const LAST_TIME = Date.parse('9999-12-31');

/** Reads `2022-06-08` or `20220608`. Undefined for anything else, 30 February included. */
export function parseDay(text: string): Day | undefined {
  const parts = /^(\d{4})(-?)(\d{2})\2(\d{2})$/.exec(text);
  if (!parts) return undefined;
  const day = `${parts[1]}-${parts[3]}-${parts[4]}`;
  const time = Date.parse(day);
  return !Number.isNaN(time) && dayOfTime(time) === day ? day : undefined;
}

/** The far past and the far future stay where they are. */
export function addDays(day: Day, count: number): Day {
  if (count === 0 || day === FAR_PAST || day === FAR_FUTURE) return day;
  const time = Date.parse(day) + count * DAY_MS;
  return time < FIRST_TIME ? FAR_PAST : time > LAST_TIME ? FAR_FUTURE : dayOfTime(time);
}

/** Negative when `to` is before `from`. */
export function daysBetween(from: Day, to: Day): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS;
}

export function earlierOf(day: Day, other: Day): Day {
  return day < other ? day : other;
}

export function laterOf(day: Day, other: Day): Day {
  return day > other ? day : other;
}

/** Both ends included; empty when `to` is before `from`. */
export function daysFromTo(from: Day, to: Day): Day[] {
  const count = daysBetween(from, to) + 1;
  return Array.from({ length: Math.max(0, count) }, (_, index) => addDays(from, index));
}

/** The day that a clock in `timeZone` shows at `moment`. */
export function dayInZone(moment: Date, timeZone: string): Day {
  // The first use of Intl costs tens of milliseconds, which most projects can skip.
  if (timeZone === 'UTC') return dayOfTime(moment.getTime());
  const format = new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
  const parts = Object.fromEntries(format.formatToParts(moment).map(({ type, value }) => [type, value]));
  return `${parts['year']}-${parts['month']}-${parts['day']}`;
}

export function isTimeZone(timeZone: string): boolean {
  try {
    // Newer versions of Node take an offset too, which DuckDB doesn't.
    return (
      timeZone === 'UTC' || /^[A-Z]/.test(new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone)
    );
  } catch {
    return false;
  }
}

export function dayOfTime(time: number): Day {
  return new Date(time).toISOString().slice(0, 10);
}
