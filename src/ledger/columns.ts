import type { DayMap } from '../calendar/day-map.ts';
import { between, type DaySet, union } from '../calendar/day-set.ts';
import { addDays, type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import type { Dialect } from '../engine/engine.ts';
import { findColumn } from '../engine/relation.ts';
import type { DayColumn } from './facts.ts';

// A table's columns follow from what each of its days delivered, and so don't depend on the order of the runs.

export type DayColumns = DayMap<readonly DayColumn[]>;

/** The type that holds all of these, or undefined if none does. Null stands for no values, which any type holds. */
export function widestType(dialect: Dialect, types: readonly (string | null)[]): string | null | undefined {
  let widest: string | null | undefined = null;
  for (const type of new Set(types)) {
    if (type !== null && widest !== undefined) widest = widest === null ? type : dialect.widerType(widest, type);
  }
  return widest;
}

/**
 * The types that a build in order had given the columns by `day`, by name in lower case. A column that had no values
 * yet has the type of its first ones.
 */
export function typesAsOf(dialect: Dialect, columns: DayColumns, day: Day): Map<string, string> {
  const types = new Map<string, string>();
  for (const { from, value } of columns.stretches) {
    for (const column of value) {
      const [name, type] = [column.name.toLowerCase(), column.asWritten ? dialect.typeName('VARCHAR') : column.type];
      const known = types.get(name);
      if (type === null || type === known || (from > day && known !== undefined)) continue;
      types.set(name, known === undefined ? type : (dialect.widerType(known, type) ?? known));
    }
  }
  return types;
}

/** A column that earlier days had and that `since` lacks. `successor` has taken its place, as after a rename. */
export interface LostColumn {
  readonly name: string;
  readonly since: Day;
  readonly successor: string | undefined;
}

/** The columns that are no longer delivered on `day`. */
export function lostColumns(columns: DayColumns, day: Day): LostColumn[] {
  let lost: LostColumn[] = [];
  let before: readonly DayColumn[] = [];
  for (const { from, value: now } of columns.stretches) {
    if (from > day) break;
    if (now.length === 0) continue;
    const fresh = now.filter(({ name }) => !findColumn(before, name));
    const gone = before.filter(({ name, optional }) => !optional && !findColumn(now, name));
    const dropped = gone.map((column) => {
      const inItsPlace = fresh.find((other) => now.indexOf(other) === before.indexOf(column));
      const isOnlyChange = gone.length === 1 && fresh.length === 1 && fresh[0]?.type === column.type;
      return { name: column.name, since: from, successor: (isOnlyChange ? fresh[0] : inItsPlace)?.name };
    });
    lost = [...lost.filter(({ name }) => !findColumn(now, name)), ...dropped];
    before = now;
  }
  return lost;
}

/** The days on which a reader now finds another type for a column, or finds that one is no longer delivered. */
export function daysReshaped(dialect: Dialect, before: DayColumns, after: DayColumns): DaySet {
  const starts = [...new Set([FAR_PAST, ...[...before.stretches, ...after.stretches].map(({ from }) => from)])].sort();
  const hadColumn = new Set(before.stretches.flatMap(({ value }) => value.map(({ name }) => name.toLowerCase())));
  const differs = (day: Day): boolean => {
    const old = typesAsOf(dialect, before, day);
    const retyped = [...typesAsOf(dialect, after, day)].some(
      ([name, type]) => hadColumn.has(name) && old.get(name) !== type,
    );
    const wasLost = lostColumns(before, day);
    return retyped || lostColumns(after, day).some(({ name }) => !findColumn(wasLost, name));
  };
  const spans = starts.map((from, index) => between(from, addDays(starts[index + 1] ?? FAR_FUTURE, -1)));
  return union(...spans.filter(([span]) => span && differs(span.from)));
}
