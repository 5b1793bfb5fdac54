import type { Stretch } from '../calendar/day-map.ts';
import { ALL_DAYS, type DaySet, intersection, only, union, without } from '../calendar/day-set.ts';
import { daysRead, daysReading } from '../calendar/window.ts';
import type { Change, NewPickedRows, NewRows } from './change.ts';
import { type Entry, type History, type Mark, type Read, type TableKey, WHOLE } from './facts.ts';

interface Histories {
  of(table: TableKey): History;
  readersOf(table: TableKey): Iterable<TableKey>;
}

type Event = { readonly table: TableKey } & (NewRows | NewPickedRows);

/** What new rows in one table mean for the days that have read it. This is the one rule of inherited staleness. */
export function marksFor(ledger: Histories, event: Event): Change[] {
  return [...ledger.readersOf(event.table)].flatMap((reader) => {
    const history = ledger.of(reader);
    const whole = history.built.get(WHOLE);
    const marks = whole ? markWhole(history, whole, event) : markDays(history, event);
    return marks.flatMap(({ days, mark }): Change[] => {
      if (days.length === 0) return [];
      const marking = { table: reader, fact: 'marks', days, value: mark } as const;
      // Nothing will build a retired table or an expired day again, so the days that read it can't wait for that.
      const expired = 'changed' in event && event.corrects ? intersection(days, history.expired.days) : [];
      const changed = history.record?.retired ? (whole ? ALL_DAYS : days) : expired;
      const passesOn = mark.state === 'stale' && changed.length > 0;
      return passesOn ? [marking, { table: reader, changed, reason: mark.reason, corrects: true }] : [marking];
    });
  });
}

interface Marking {
  readonly days: DaySet;
  readonly mark: Mark;
}

function markWhole({ marks }: History, { reads, day }: Entry, event: Event): Marking[] {
  const read = reads.find(({ table }) => table === event.table);
  if (!read || !('changed' in event)) return [];
  const changed = read.window && day ? intersection(event.changed, daysRead(read.window, only(day))) : event.changed;
  const first = changed[0]?.from;
  if (first === undefined) return [];
  const known = marks.get(WHOLE);
  const corrected = known?.corrected ?? (!event.isVersion && day !== undefined && first <= day ? first : undefined);
  if (known && known.corrected === corrected) return [];
  return [{ days: only(WHOLE), mark: { state: 'stale', reason: event.reason, corrected } }];
}

function markDays({ built, marks }: History, event: Event): Marking[] {
  const readOf = ({ reads }: Entry): Read | undefined => reads.find(({ table }) => table === event.table);
  // The code that built a day may not have had this input, as before a rename. Then only a correction restates it.
  const newest = built.stretches.at(-1);
  const corrects = !('changed' in event) || event.corrects;
  const byNewestCode = corrects && newest ? readOf(newest.value) : undefined;

  const reached = new Map<Read, Reach>();
  const hit = (state: keyof Reach): DaySet =>
    union(
      built.stretches.flatMap((stretch: Stretch<Entry>) => {
        const read = readOf(stretch.value) ?? (stretch.value.code === newest?.value.code ? undefined : byNewestCode);
        if (!read) return [];
        if (!reached.has(read)) reached.set(read, reachOf(read, event));
        return intersection(reached.get(read)?.[state] ?? [], [stretch]);
      }),
    );
  const stale = without(
    hit('stale'),
    marks.daysWhere(({ state }) => state === 'stale'),
  );
  const older = 'changed' in event ? [] : without(hit('older'), union(marks.days, stale));
  return [
    { days: stale, mark: { state: 'stale', reason: event.reason } },
    { days: older, mark: { state: 'older input', reason: event.reason } },
  ];
}

interface Reach {
  readonly stale: DaySet;
  readonly older: DaySet;
}

function reachOf({ window, picks = [], onlyPicks }: Read, event: Event): Reach {
  if ('changed' in event) {
    const stale = onlyPicks ? [] : window ? daysReading(window, event.changed) : ALL_DAYS;
    return { stale, older: [] };
  }
  const reading = (days: DaySet): DaySet =>
    union(picks.flatMap((pick) => (pick.day === event.day ? daysReading(pick.window, days) : [])));
  if (onlyPicks) return { stale: reading(union(event.late, event.corrected)), older: [] };
  // Among all rows up to a day, a correction looks like an update, and a past day must not take on today's values.
  return { stale: reading(event.late), older: reading(event.corrected) };
}
