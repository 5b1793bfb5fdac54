import { type DaySet, union } from './day-set.ts';
import { addDays, type Day, daysBetween, FAR_FUTURE, FAR_PAST } from './day.ts';

/**
 * Days counted from a build's own day, as pairs of offsets: `[[-6, 0]]` is the week that ends on it. Null is an open
 * end. Most models have the same window on every day, so the ledger stores it once for all of them.
 */
export type DayWindow = readonly (readonly [from: number | null, to: number | null])[];

export const SAME_DAY: DayWindow = [[0, 0]];
export const UP_TO_THE_DAY: DayWindow = [[null, 0]];
export const EARLIER_DAYS: DayWindow = [[null, -1]];

export function windowOf(days: DaySet, day: Day): DayWindow {
  const offset = (end: Day): number | null => (end === FAR_PAST || end === FAR_FUTURE ? null : daysBetween(day, end));
  return days.map(({ from, to }) => [offset(from), offset(to)]);
}

/** What the builds of these days read. */
export function daysRead(window: DayWindow, builds: DaySet): DaySet {
  return union(
    builds.flatMap(({ from, to }) =>
      window.map(([first, last]) => ({
        from: first === null ? FAR_PAST : addDays(from, first),
        to: last === null ? FAR_FUTURE : addDays(to, last),
      })),
    ),
  );
}

/** The days whose builds read any of these. */
export function daysReading(window: DayWindow, read: DaySet): DaySet {
  const mirrored = window.map(
    ([first, last]) => [last === null ? null : -last, first === null ? null : -first] as const,
  );
  return daysRead(mirrored, read);
}
