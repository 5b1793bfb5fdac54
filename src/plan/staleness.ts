import type { DayMap } from '../calendar/day-map.ts';
import { type DaySet, union, without } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import type { History } from '../ledger/facts.ts';

/** Whether it is the project that has changed, seeds included, or the data. */
export type Cause = 'code' | 'input';

/** Why a built day is out of date, other than through what its parents were built to. */
export interface Outdated {
  readonly cause: Cause;
  readonly reason: string;
}

export interface DayState {
  /** An `older` day is a past one that was built from other code or input. It is left as it is. */
  readonly state: 'built' | 'missing' | 'failed' | 'stale' | 'older' | 'expired';
  readonly reason: string;
  readonly cause?: Cause | undefined;
  /** It is due only because a table that it read has new rows. */
  readonly inherited?: boolean | undefined;
  /** Its inputs are gone, and its rows are all that is left of them. */
  readonly archived?: boolean | undefined;
  /** It is a copy of a live table that was taken on this later day. */
  readonly copiedOn?: Day | undefined;
}

/** What is known of one node besides its history. */
export interface Standing {
  readonly history: History;
  readonly outdated: DayMap<Outdated>;
  /** Whether each build adds a batch, so that only new inputs are a reason for one. */
  readonly addsBatches: boolean;
}

export function isDue({ state }: DayState): boolean {
  return state === 'missing' || state === 'failed' || state === 'stale';
}

/** Those of `wanted` that are missing, failed or stale. It costs the same however many days are up to date. */
export function daysDue({ history, outdated, addsBatches }: Standing, wanted: DaySet): DaySet {
  const failed = addsBatches ? [] : history.unfinished.daysWhere(({ how }) => how === 'failed');
  const due = union(
    failed,
    outdated.days,
    history.marks.daysWhere(({ state }) => state === 'stale'),
  );
  return without(wanted, union(without(history.built.days, due), history.expired.days));
}

/** `key` is a day, or `WHOLE`. */
export function stateOf({ history, outdated, addsBatches }: Standing, key: Day): DayState {
  if (history.expired.has(key))
    return {
      state: 'expired',
      reason: history.built.has(key) ? 'it is older than keep_days' : 'its inputs had expired',
    };
  const failed = history.unfinished.get(key)?.how === 'failed';
  if (!history.built.has(key)) return failed ? FAILED : { state: 'missing', reason: 'not built yet' };
  const [own, mark] = [outdated.get(key), history.marks.get(key)];
  // The change that made a batch fail may have been undone.
  if (failed && (!addsBatches || own || mark)) return FAILED;
  if (own) return { state: 'stale', ...own };
  if (mark?.state === 'stale') return { state: 'stale', reason: mark.reason, cause: 'input', inherited: true };
  return mark ? { state: 'older', reason: mark.reason, cause: 'input' } : { state: 'built', reason: 'up to date' };
}

const FAILED: DayState = { state: 'failed', reason: 'failed last time' };
