import { type DaySet, only, union } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import { daysRead } from '../calendar/window.ts';
import type { Read } from './facts.ts';

/**
 * The days of a table that the build of `day` reads, or undefined if it reads all of it. An undated table has days only
 * where its rows are picked by their date.
 */
export function daysOfRead({ window, picks, isVersion }: Read, day: Day): DaySet | undefined {
  const windows = isVersion ? (picks ?? []).map((pick) => pick.window) : window ? [window] : [];
  return windows.length === 0 ? undefined : union(...windows.map((each) => daysRead(each, only(day))));
}
