import { DayMap, type Stretch } from '../calendar/day-map.ts';
import type { DaySet } from '../calendar/day-set.ts';

export interface TestResult {
  readonly status: 'pass' | 'warn' | 'fail' | 'error';
  /** How many rows failed, and never which. */
  readonly failures?: number | undefined;
  readonly at?: string | undefined;
}

/**
 * What the tests of one table said of its published rows, by the test's id. A result for all days is about the table
 * as a whole, and so is one for `WHOLE`, which the results of single days leave standing.
 */
export type TestResults = Readonly<Record<string, readonly Stretch<TestResult>[]>>;

export interface Tested {
  readonly days: DaySet;
  /** Null forgets what every test said of these days. */
  readonly results: Readonly<Record<string, TestResult>> | null;
}

/** Only the newest result of each status keeps its count and time, so that years of passing days are one stretch. */
export function withTested(before: TestResults, { days, results }: Tested): TestResults {
  const after = Object.keys({ ...before, ...results }).map((test) => {
    let known = new DayMap(before[test]);
    const result = results?.[test];
    if (results && !result) return [test, known.stretches] as const;
    const outdone = known.daysWhere(({ status, at }) => status === result?.status && at !== undefined);
    if (result) known = known.with(outdone, { status: result.status });
    return [test, known.with(days, result).stretches] as const;
  });
  return Object.fromEntries(after.filter(([, stretches]) => stretches.length > 0));
}
