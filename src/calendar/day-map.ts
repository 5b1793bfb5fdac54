import { isDeepStrictEqual } from 'node:util';
import { type DaySet, includes, type Span, union, without } from './day-set.ts';
import { addDays, type Day } from './day.ts';

/** Consecutive days that have the same value. */
export interface Stretch<T> extends Span {
  readonly value: T;
}

/** A value for each of some days. It never changes, and equal neighbours are stored once. */
export class DayMap<T> {
  /** The stretches are in the order of their days. */
  readonly stretches: readonly Stretch<T>[];
  #days: DaySet | undefined;

  constructor(stretches: readonly Stretch<T>[] = []) {
    this.stretches = stretches;
  }

  get days(): DaySet {
    return (this.#days ??= union(this.stretches));
  }

  get firstDay(): Day | undefined {
    return this.stretches[0]?.from;
  }

  get lastDay(): Day | undefined {
    return this.stretches.at(-1)?.to;
  }

  get isEmpty(): boolean {
    return this.stretches.length === 0;
  }

  get(day: Day): T | undefined {
    const stretch = this.stretches[this.#countBefore(day)];
    return stretch && stretch.from <= day ? stretch.value : undefined;
  }

  has(day: Day): boolean {
    return this.get(day) !== undefined;
  }

  daysWhere(holds: (value: T) => boolean): DaySet {
    return union(this.stretches.filter(({ value }) => holds(value)));
  }

  /** The stretches that have any of these days, uncut. */
  touching(days: DaySet): Stretch<T>[] {
    return this.stretches.filter(
      (stretch) => includes(days, stretch.from) || days.some(({ from }) => includes([stretch], from)),
    );
  }

  /** Undefined removes the days. */
  with(days: DaySet, value: T | undefined): DayMap<T> {
    return days.reduce<DayMap<T>>((map, span) => map.#withSpan(span, value), this);
  }

  #withSpan({ from, to }: Span, value: T | undefined): DayMap<T> {
    const { stretches } = this;
    // One neighbour on each side is taken along, since it may join the new stretch.
    const start = Math.max(0, this.#countBefore(from) - 1);
    const end = this.#countBefore(to) + 2;
    const kept = stretches
      .slice(start, end)
      .flatMap((old) => without([old], [{ from, to }]).map((span) => ({ ...span, value: old.value })));
    const middle = [...kept, ...(value === undefined ? [] : [{ from, to, value }])];
    middle.sort((a, b) => (a.from < b.from ? -1 : 1));
    return new DayMap([...stretches.slice(0, start), ...joined(middle), ...stretches.slice(end)]);
  }

  /** How many stretches end before the day. */
  #countBefore(day: Day): number {
    let [low, high] = [0, this.stretches.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.stretches[middle]?.to ?? day) < day) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function joined<T>(stretches: readonly Stretch<T>[]): Stretch<T>[] {
  const result: Stretch<T>[] = [];
  for (const next of stretches) {
    const last = result.at(-1);
    const continues = last && addDays(last.to, 1) === next.from && isDeepStrictEqual(last.value, next.value);
    if (continues) result[result.length - 1] = { ...last, to: next.to };
    else result.push(next);
  }
  return result;
}
