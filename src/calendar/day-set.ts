import { addDays, type Day, daysFromTo, earlierOf, FAR_FUTURE, FAR_PAST, laterOf } from './day.ts';

/** Both ends are included. */
export interface Span {
  readonly from: Day;
  readonly to: Day;
}

/** Spans in order, of which no two overlap or touch. Work on one costs the same however many days it has. */
export type DaySet = readonly Span[];

export const ALL_DAYS: DaySet = [{ from: FAR_PAST, to: FAR_FUTURE }];

/** Empty when `to` is before `from`. */
export function between(from: Day, to: Day): DaySet {
  return from <= to ? [{ from, to }] : [];
}

export function only(...days: readonly Day[]): DaySet {
  return union(days.map((day) => ({ from: day, to: day })));
}

/** The spans may come in any order, and may overlap. */
export function union(...sets: readonly (readonly Span[])[]): DaySet {
  const joined: Span[] = [];
  for (const { from, to } of sets.flat().sort((a, b) => (a.from < b.from ? -1 : 1))) {
    const last = joined.at(-1);
    if (!last || from > addDays(last.to, 1)) joined.push({ from, to });
    else if (to > last.to) joined[joined.length - 1] = { from: last.from, to };
  }
  return joined;
}

export function intersection(left: DaySet, right: DaySet): DaySet {
  const common: Span[] = [];
  for (let [i, j] = [0, 0]; ;) {
    const [a, b] = [left[i], right[j]];
    if (!a || !b) return common;
    common.push(...between(laterOf(a.from, b.from), earlierOf(a.to, b.to)));
    if (a.to < b.to) i++;
    else j++;
  }
}

export function without(days: DaySet, removed: DaySet): DaySet {
  if (days.length === 0 || removed.length === 0) return days;
  const rest: Span[] = [];
  let from: Day | undefined = FAR_PAST;
  for (const span of removed) {
    if (from !== undefined && from < span.from) rest.push({ from, to: addDays(span.from, -1) });
    // Nothing follows the far future, and the first real day follows the far past.
    from = span.to === FAR_FUTURE ? undefined : span.to === FAR_PAST ? '0001-01-01' : addDays(span.to, 1);
  }
  return intersection(days, from === undefined ? rest : [...rest, { from, to: FAR_FUTURE }]);
}

export function includes(days: DaySet, day: Day): boolean {
  return days.some(({ from, to }) => from <= day && day <= to);
}

export function overlap(left: DaySet, right: DaySet): boolean {
  return intersection(left, right).length > 0;
}

export function firstAfter(days: DaySet, day: Day): Day | undefined {
  const span = days.find(({ to }) => to > day);
  return span && laterOf(span.from, addDays(day, 1));
}

/** The set must have real days at both ends. */
export function listDays(days: DaySet): Day[] {
  return days.flatMap(({ from, to }) => (from === to ? from : daysFromTo(from, to)));
}
