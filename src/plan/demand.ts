import { isDeepStrictEqual } from 'node:util';
import { between, type DaySet, intersection, listDays, only, union, without } from '../calendar/day-set.ts';
import { FAR_PAST } from '../calendar/day.ts';
import { daysRead } from '../calendar/window.ts';
import { isBuildable, type Node, type RelationNode } from '../compile/node.ts';
import type { Read } from '../ledger/facts.ts';
import { accumulates } from '../project/storage.ts';
import type { StepsByNode } from './draft.ts';
import type { Planning } from './planning.ts';
import { plannedReading } from './sql/planned-reading.ts';

/** The days on which planned steps read a node, directly or through others. */
export type Demand = Map<Node, DaySet>;

/** The days of a daily table that builds of these days can't do without. */
export function daysNeeded(table: RelationNode, { window }: Read, builds: DaySet): DaySet {
  if (!window) return [];
  return accumulates(table.storage)
    ? between(FAR_PAST, daysRead(window, builds).at(-1)?.to ?? '')
    : daysRead(window, builds);
}

/** Adds what `steps` need of their ancestors to `demand`, and says whether that was anything new. */
export async function addDemand(demand: Demand, steps: StepsByNode, planning: Planning): Promise<boolean> {
  const { outline, ledger, request, workspace, targets, days: run } = planning;
  const isPlain = !run.named && !request.retry;
  const reached: Demand = new Map();
  let grew = false;

  const ask = (node: RelationNode, wanted: DaySet): void => {
    if (request.isDeferred?.(node) || (isPlain && targets.has(node) && isCovered(node, planning))) return;
    const days = outline.isDaily(node) ? without(intersection(wanted, run.all), ledger.of(node).expired.days) : wanted;
    if (days.length === 0) return;
    reached.set(node, union(reached.get(node) ?? [], days));
    const allowed = isBuildable(node) && (targets.has(node) || workspace.project.behaviour.build_parents);
    if (!allowed || without(days, demand.get(node) ?? []).length === 0) return;
    demand.set(node, union(demand.get(node) ?? [], days));
    grew = true;
  };
  const askReads = (reads: readonly Read[], builds: DaySet): void => {
    for (const read of reads) {
      const table = planning.nodeOf(read.table);
      if (table && outline.isDaily(table)) ask(table, daysNeeded(table, read, builds));
    }
  };

  for (const node of outline.graph.order.toReversed()) {
    const own = steps.get(node) ?? [];
    const planned = only(...own.map(({ day }) => day));
    if (own.length === 0 && !reached.has(node)) continue;
    if (!isBuildable(node) || !outline.isDaily(node)) {
      for (const { build, day } of own) askReads(build?.reading.reads ?? [], only(day));
      for (const parent of outline.parents(node)) ask(parent, union(planned, reached.get(node) ?? []));
      // What is built only once reads all of the run's days.
      const readsAll = own.length > 0 && outline.cadence(node) === 'undated' && !request.retry;
      for (const input of readsAll ? outline.dailyInputs(node) : []) ask(input, run.days);
      continue;
    }
    for (const { build, day } of own) askReads(build?.reading.reads ?? [], only(day));
    const { built } = ledger.of(node);
    // A model that reads its own earlier days asks for more of itself.
    for (let followed: DaySet = planned; !isDeepStrictEqual(followed, union(followed, reached.get(node) ?? []));) {
      const fresh = without(reached.get(node) ?? [], followed);
      followed = union(followed, fresh);
      for (const day of listDays(without(fresh, built.days)))
        askReads((await plannedReading(node, day, day > run.first, planning)).reads, only(day));
      // A built day is up to date only if all that it read is, and a plain run sees to that by itself.
      for (const { value, ...span } of isPlain ? [] : built.touching(fresh))
        askReads(value.reads, intersection([span], fresh));
    }
    const unbuilt = without(reached.get(node) ?? [], built.days);
    for (const parent of outline.parents(node)) ask(parent, union(planned, unbuilt));
  }
  return grew;
}

/** In a plain run, a selected node has all the project's days considered anyway. */
function isCovered(node: RelationNode, { outline, ledger, days }: Planning): boolean {
  return !outline.isDaily(node) || without(days.all, union(days.days, ledger.of(node).built.days)).length === 0;
}
