import { between, type DaySet, intersection, union, without } from '../../calendar/day-set.ts';
import { addDays, FAR_PAST } from '../../calendar/day.ts';
import { type DayWindow, daysRead, daysReading, SAME_DAY } from '../../calendar/window.ts';
import { isBuildable, labelOf, type Node, type NodeId, type RelationNode } from '../../compile/node.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { dayColumnOf } from '../../project/storage.ts';
import type { RunDays } from '../days.ts';
import type { Outline } from '../outline.ts';
import type { PlanRequest } from '../request.ts';

/** The days that a table loses at the end of a run. */
export interface Expiry {
  readonly node: NodeId;
  readonly name: string;
  readonly days: DaySet;
}

/** Undefined if it keeps all. A folder's setting is a default for those of its models that keep days. */
export function daysKeptBy({ config, storage }: Node): number | undefined {
  return dayColumnOf(storage) === undefined ? undefined : config.keep_days;
}

/** The age of a day counts from the table's latest one and not from the clock, so a feed that stops loses nothing. */
export function expiriesDue(outline: Outline, ledger: Ledger, request: PlanRequest, run: RunDays): Expiry[] {
  if (request.command === 'test' || request.empty || request.leavesOldDays) return [];
  return outline.graph.order.filter(isBuildable).flatMap((node) => {
    const kept = daysKeptBy(node);
    if (kept === undefined || !request.selected.has(node)) return [];
    const { built, expired } = ledger.of(node);
    const latest = intersection(built.days, between(FAR_PAST, run.today)).at(-1)?.to;
    const old =
      latest === undefined
        ? []
        : without(intersection(built.days, between('0001-01-01', addDays(latest, -kept))), expired.days);
    if (old.length === 0) return [];
    const readers = [node, ...outline.keepersBelow(node).filter((reader) => outline.isDaily(reader))];
    const needed = readers.map((reader) =>
      daysRead(windowOn(node, reader, ledger, kept), daysOwed(reader, ledger, run)),
    );
    const days = without(old, union(...needed));
    return days.length === 0 ? [] : [{ node: node.id, name: labelOf(node), days }];
  });
}

/** The days that a later run has yet to build. What they read mustn't expire before that. */
function daysOwed(node: RelationNode, ledger: Ledger, { all }: RunDays): DaySet {
  const { built, marks, unfinished, expired } = ledger.of(node);
  const behind = union(
    without(all, built.days),
    unfinished.days,
    marks.daysWhere(({ state }) => state === 'stale'),
  );
  const beyondRepair = built
    .touching(behind)
    .flatMap(({ value: { reads }, ...span }) =>
      reads.flatMap(({ table, window = [] }) =>
        intersection([span], daysReading(window, ledger.of(table).expired.days)),
      ),
    );
  return without(behind, union(expired.days, beyondRepair));
}

/** A reader that was never built may need all that the table keeps, and is allowed no more. */
function windowOn(table: RelationNode, reader: RelationNode, ledger: Ledger, kept: number): DayWindow {
  const { stretches } = ledger.of(reader).built;
  if (stretches.length === 0) return [[1 - kept, 0]];
  const reads = stretches.flatMap(({ value }) => value.reads.filter((read) => read.table === ledger.keyOf(table)));
  const offsets = reads.flatMap(({ window = SAME_DAY }) =>
    window.map(([first]) => Math.max(first ?? -Infinity, 1 - kept)),
  );
  return [[offsets.reduce((earliest, offset) => Math.min(earliest, offset), 0), 0]];
}
