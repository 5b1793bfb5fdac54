/** Which of a node's days a request is about. A node that isn't daily has the one key `WHOLE` in place of days. */
import { between, type DaySet, intersection, only, union } from '../calendar/day-set.ts';
import { type Day, laterOf } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import { WHOLE } from '../ledger/facts.ts';
import type { Planning } from './planning.ts';

/** A node that may have to be built, because it is selected or because other steps read it. */
export interface Candidate {
  readonly node: RelationNode;
  readonly isSelected: boolean;
  /** The days that other steps read. */
  readonly demanded: DaySet;
}

/** The days that the node should have after the run. `lookedAt` are those for which a source may gain late rows. */
export function wantedKeys(
  { node, isSelected, demanded }: Candidate,
  refreshed: boolean,
  lookedAt: readonly Day[],
  planning: Planning,
): DaySet {
  const { ledger, outline, request, days } = planning;
  const { built, unfinished } = ledger.of(node);
  if (!outline.isDaily(node))
    return isSelected && request.retry && unfinished.isEmpty && demanded.length === 0 ? [] : only(WHOLE);
  const isPlain = !days.named && !request.retry;
  const alsoBuilt = isSelected && (refreshed || isPlain || request.fullRefresh) ? built.days : [];
  const own = isSelected ? (request.retry ? unfinished.days : days.days) : [];
  const late = isSelected && node.kind !== 'source' ? intersection(only(...lookedAt), built.days) : [];
  // Starting a table again is how the days before start_date are let go.
  const first = refreshed && request.discardHistory ? planning.workspace.project.startDate : undefined;
  return intersection(union(own, alsoBuilt, late, demanded), between(first ?? '0001-01-01', days.today));
}

/** Those of the wanted days that are built whether or not they are up to date. */
export function forcedKeys({ node, isSelected }: Candidate, wanted: DaySet, planning: Planning): DaySet {
  const { ledger, outline, request, days, workspace } = planning;
  if (!isSelected || request.followsUp || (request.onlyDue && !request.due?.has(node))) return [];
  if (request.retry) return intersection(wanted, ledger.of(node).unfinished.days);
  if (request.fullRefresh) return wanted;
  if (!days.named && workspace.project.behaviour.skip_up_to_date) return [];
  return outline.isDaily(node) ? intersection(wanted, days.named ? days.days : only(days.last)) : wanted;
}

/** `run_date` for a node that isn't daily. One that holds the latest day doesn't go back to an earlier one. */
export function dayOfWhole({ node, isSelected, demanded }: Candidate, planning: Planning): Day {
  const { ledger, outline, request, days } = planning;
  const { built, unfinished } = ledger.of(node);
  const own = isSelected ? (request.retry ? unfinished.get(WHOLE)?.day : days.last) : undefined;
  const held = outline.cadence(node) === 'latest' ? built.get(WHOLE)?.day : undefined;
  const known = [own, held, demanded.at(-1)?.to].filter((day) => day !== undefined).filter((day) => day <= days.today);
  return known.length === 0 ? days.last : known.reduce(laterOf);
}
