import { DayMap } from '../calendar/day-map.ts';
import { between, type DaySet, intersection, without } from '../calendar/day-set.ts';
import { FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, isTest, type NodeId } from '../compile/node.ts';
import { WHOLE } from '../ledger/facts.ts';
import type { TestResult } from '../ledger/test-results.ts';
import type { Planning } from '../plan/planning.ts';
import { keeperOf } from '../run/test-results.ts';

/** A test's result for some days or, with none, for its table as a whole. */
export interface StandingResult extends TestResult {
  readonly days: DaySet;
}

/** For each test, what it said of the published rows, and of the rows of each day whose last try has failed. */
export function readTestResults({ ledger, outline }: Planning): Map<NodeId, StandingResult[]> {
  const { graph } = outline;
  const ofFailedTries = new Map<NodeId, StandingResult[]>();
  for (const node of graph.order.filter(isBuildable)) {
    for (const { value, ...span } of ledger.of(node).unfinished.stretches) {
      for (const [test, result] of Object.entries(value.tests ?? {})) {
        const found = { ...result, days: span.from === WHOLE ? [] : [span] };
        if (!ofFailedTries.get(test)?.push(found)) ofFailedTries.set(test, [found]);
      }
    }
  }

  const results = new Map<NodeId, StandingResult[]>();
  for (const test of graph.order.filter(isTest)) {
    const keeper = keeperOf(test, graph);
    if (!keeper) continue;
    const { tests, built } = ledger.of(keeper);
    const tried = ofFailedTries.get(test.id) ?? [];
    const refused = tried.filter(({ status }) => status !== 'pass').flatMap(({ days }) => days);
    const stored = new DayMap(tests.get(WHOLE)?.[test.id]).with(refused, undefined);
    const published = stored.stretches.flatMap(({ value, from, to }): StandingResult[] => {
      const isOfTable = to === WHOLE || (!outline.isDaily(keeper) && (from === FAR_PAST || to === FAR_FUTURE));
      if (isOfTable) return [{ ...value, days: [] }];
      const days = outline.isDaily(keeper) ? intersection(between(from, to), built.days) : between(from, to);
      return days.length === 0 ? [] : [{ ...value, days }];
    });
    // That rows which were never published have passed is told only where nothing is known of others.
    const news = tried.filter(
      ({ status, days }) => status !== 'pass' || without(days, stored.days).length > 0 || stored.isEmpty,
    );
    results.set(test.id, [...published, ...news]);
  }
  return results;
}
