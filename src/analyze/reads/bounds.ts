import { isDeepStrictEqual } from 'node:util';
import { ALL_DAYS, between, type DaySet, intersection, listDays, only, union } from '../../calendar/day-set.ts';
import { type Day, DAY_MS, dayOfTime, daysBetween, FAR_FUTURE, FAR_PAST } from '../../calendar/day.ts';
import { order, type Scalar } from './scalar.ts';
import type { Axis, OfDay, Possibility, Term } from './term.ts';

export type Comparator = '=' | '<' | '<=' | '>' | '>=';

/** What a row must satisfy. An `and` of nothing always holds, and stands for all that isn't understood. */
export type Condition =
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Condition[] }
  | { readonly kind: 'compare'; readonly operator: Comparator; readonly left: Term; readonly right: Term };

export const ANYTHING: Condition = { kind: 'and', parts: [] };

/** A condition that removes rows of the mentions from `first` up to, but without, `end`. */
export interface Filter {
  readonly condition: Condition;
  readonly first: number;
  readonly end: number;
}

/** A bound passes from one table to another across a join, so one round isn't enough. Any round is a safe place to stop. */
const MOST_ROUNDS = 12;

/** Narrows each axis to the days for which all the filters on it can hold. */
export function narrow(filters: readonly Filter[]): void {
  const work = filters.flatMap(({ condition, first, end }) =>
    [...new Set(axesIn(condition))]
      .filter(({ owner }) => owner >= first && owner < end)
      .map((axis) => ({ axis, condition })),
  );
  for (let [round, narrowed] = [0, true]; narrowed && round < MOST_ROUNDS; round++) {
    narrowed = false;
    for (const { axis, condition } of work) {
      const days = intersection(axis.days, allowed(condition, axis));
      narrowed ||= !isDeepStrictEqual(days, axis.days);
      axis.days = days;
    }
  }
}

function axesIn(condition: Condition): Axis[] {
  if (condition.kind !== 'compare') return condition.parts.flatMap(axesIn);
  return [...condition.left, ...condition.right].flatMap((side) => (side.kind === 'of day' ? [side.axis] : []));
}

const MIRRORED = { '=': '=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;

function allowed(condition: Condition, axis: Axis): DaySet {
  if (condition.kind !== 'compare') {
    const parts = condition.parts.map((part) => allowed(part, axis));
    return condition.kind === 'or' ? union(...parts) : parts.reduce(intersection, ALL_DAYS);
  }
  const { operator, left, right } = condition;
  const on = (term: Term): OfDay[] =>
    term.filter((side) => side.kind === 'of day').filter((side) => side.axis === axis);
  if (on(left).length > 0) return union(...on(left).map((side) => daysWhere(side, operator, right)));
  if (on(right).length > 0) return union(...on(right).map((side) => daysWhere(side, MIRRORED[operator], left)));
  const areConstant = [...left, ...right].every(({ kind }) => kind === 'constant');
  const [lefts, rights] = areConstant ? [rangesOf(left), rangesOf(right)] : [];
  const fails = lefts?.every((a) => rights?.every((b) => canHold(a, operator, b) === false));
  return fails ? [] : ALL_DAYS;
}

interface ValueRange {
  readonly low: Scalar;
  readonly high: Scalar;
}

/** Dates are searched within these, where they all have four digits. */
const [EARLIEST, LATEST] = ['1100-01-01', '8900-12-31'];

const startOfDay = (day: Day): number => Date.parse(day === FAR_PAST ? EARLIEST : day === FAR_FUTURE ? LATEST : day);

function rangeBetween({ at }: OfDay, firstMs: number, lastMs: number): ValueRange | undefined {
  const [first, last] = [at(firstMs), at(lastMs + DAY_MS - 1)];
  if (!first || !last) return undefined;
  return (order(first, last) ?? 0) <= 0 ? { low: first, high: last } : { low: last, high: first };
}

/** The values that a term can have in a row that matters. Undefined if it can have any. */
function rangesOf(term: Term): ValueRange[] | undefined {
  const rangesOfOne = (side: Possibility): (ValueRange | undefined)[] => {
    if (side.kind === 'constant') return [{ low: side.value, high: side.value }];
    if (side.kind !== 'of day' || side.direction === 0) return [undefined];
    return side.axis.days.map(({ from, to }) => rangeBetween(side, startOfDay(from), startOfDay(to)));
  };
  const ranges = term.flatMap(rangesOfOne);
  return ranges.every((range) => range !== undefined) ? ranges : undefined;
}

function canHold(left: ValueRange | undefined, operator: Comparator, right: ValueRange): boolean | undefined {
  if (!left) return undefined;
  if (operator === '=') return canHold(left, '<=', right) && canHold(left, '>=', right);
  const sign = operator.startsWith('<') ? order(right.high, left.low) : order(left.high, right.low);
  return sign === undefined ? undefined : operator.endsWith('=') ? sign >= 0 : sign > 0;
}

/** Something like a day of the month can only be tried day by day. */
const MOST_DAYS_TRIED = 800;

function daysWhere(side: OfDay, operator: Comparator, other: Term): DaySet {
  const ranges = rangesOf(other);
  if (!ranges) return ALL_DAYS;
  if (side.direction !== 0) return union(...ranges.map((range) => searchDays(side, operator, range)));
  const { days } = side.axis;
  const count = days.reduce((sum, { from, to }) => sum + daysBetween(from, to), 0);
  if (!(count <= MOST_DAYS_TRIED)) return ALL_DAYS;
  const mayHold = (day: Day): boolean =>
    ranges.some((range) => canHold(rangeBetween(side, startOfDay(day), startOfDay(day)), operator, range) !== false);
  return only(...listDays(days).filter(mayHold));
}

/** A value that keeps its direction meets a bound on one side of one day, which halving finds. */
function searchDays(side: OfDay, operator: Comparator, range: ValueRange): DaySet {
  if (operator === '=') return intersection(searchDays(side, '<=', range), searchDays(side, '>=', range));
  const holds = (day: number): boolean | undefined =>
    canHold(rangeBetween(side, day * DAY_MS, day * DAY_MS), operator, range);
  let [low, high] = [Date.parse(EARLIEST) / DAY_MS, Date.parse(LATEST) / DAY_MS];
  const [atLow, atHigh] = [holds(low), holds(high)];
  if (atLow === undefined || atHigh === undefined || (atLow && atHigh)) return ALL_DAYS;
  if (!atLow && !atHigh) return [];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle) === atLow) low = middle;
    else high = middle;
  }
  // A bound next to the edge of the search comes from a range that has no end.
  const [last, first] = [dayOfTime(low * DAY_MS), dayOfTime(high * DAY_MS)];
  return atLow
    ? between(FAR_PAST, last > '8800' ? FAR_FUTURE : last)
    : between(first < '1200' ? FAR_PAST : first, FAR_FUTURE);
}
