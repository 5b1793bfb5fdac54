import { ALL_DAYS, type DaySet } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import { daysOfRead } from '../ledger/reads.ts';
import type { Planning } from '../plan/planning.ts';

/** The days of other tables that the build of one day reads. */
export interface Windows {
  readonly day: Day;
  readonly tables: readonly { readonly node: RelationNode; readonly days: DaySet }[];
}

/** Those of the node's last day, as the next run would leave it, so they are known before anything is built. */
export function windowsOf(node: RelationNode, planning: Planning): Windows | undefined {
  const { outline, planned } = planning;
  const last = planned.of(node).built.stretches.at(-1);
  if (!last || outline.cadence(node) === 'undated') return undefined;
  const day = last.value.day ?? last.to;
  const tables = last.value.reads.flatMap((read) => {
    const table = planning.nodeOf(read.table);
    const days = table && (daysOfRead(read, day) ?? (outline.isDaily(table) ? ALL_DAYS : []));
    return table && days?.length ? [{ node: table, days }] : [];
  });
  return tables.length > 0 ? { day, tables } : undefined;
}
