import { between, type DaySet, intersection, union } from '../calendar/day-set.ts';
import { addDays, type Day, FAR_PAST } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import type { Extraction } from '../ledger/facts.ts';
import { lateDaysOf } from '../project/source-settings.ts';
import { isExtracted } from './outline.ts';
import type { Planning } from './planning.ts';
import type { ExtractionOrder } from './step.ts';

// A row can be committed after the day that it is stamped with was extracted. So such a day stays open, and each run
// looks at it again, until one has done so that was for `late_days` later.

function reachOf(node: RelationNode): number {
  return node.kind === 'source' && isExtracted(node) ? lateDaysOf(node.table.settings) : 0;
}

/** The open days that this run looks at again. */
export function daysToLookAt(node: RelationNode, { ledger, request, days }: Planning): DaySet {
  const reach = reachOf(node);
  if (reach === 0 || request.onlyDue || request.followsUp || request.empty || request.leavesExtracts) return [];
  const { built, unfinished } = ledger.of(node);
  const next = addDays(built.lastDay ?? days.last, 1);
  // The days before a new one may not be marked as open: the reach was shorter then, or state format 1 had no such mark.
  const recent = next <= days.last ? intersection(built.days, between(addDays(next, -reach), next)) : [];
  const open = union(
    recent,
    built.daysWhere(({ extraction }) => extraction?.isOpen === true),
  );
  if (request.retry) return intersection(open, unfinished.days);
  const first = days.named ? days.days[0]?.from : undefined;
  return intersection(open, between(first === undefined ? FAR_PAST : addDays(first, -reach), days.last));
}

/** `isLast` is whether the table will have no later day. */
export function extractionOf(
  node: RelationNode,
  day: Day,
  { looksAgain, isLast }: { readonly looksAgain: boolean; readonly isLast: boolean },
  { outline, days }: Planning,
): ExtractionOrder | undefined {
  if (node.kind !== 'source' || !isExtracted(node) || !outline.isDaily(node)) return undefined;
  const reach = reachOf(node);
  const wasMissed = node.table.settings.load === 'daily' && addDays(day, 1) < days.today;
  const record: Extraction = {
    isOpen: (reach > 0 && days.last < addDays(day, reach)) || undefined,
    copiedOn: wasMissed ? days.today : undefined,
  };
  // The server tells only that a key is gone by now, so it can't have been on a day before the latest.
  return {
    looksAgain,
    readsKeys: isLast && !looksAgain,
    record: (record.isOpen ?? record.copiedOn) ? record : undefined,
  };
}
