import { isTest } from '../compile/node.ts';
import type { Outcome, Status } from './outcome.ts';

/** What a run came to. A test that never ran, since its step was skipped, isn't counted. */
export interface Totals {
  readonly built: number;
  readonly failed: number;
  readonly skipped: number;
  readonly tests: { readonly passed: number; readonly warned: number; readonly failed: number };
}

export function totalsOf(outcomes: readonly Outcome[]): Totals {
  const count = (ofTests: boolean, ...statuses: Status[]): number =>
    outcomes.filter(({ node, status }) => isTest(node) === ofTests && statuses.includes(status)).length;
  return {
    built: count(false, 'success'),
    failed: count(false, 'error'),
    skipped: count(false, 'skipped'),
    tests: { passed: count(true, 'pass'), warned: count(true, 'warn'), failed: count(true, 'fail', 'error') },
  };
}

/** `3 built, 1 failed; tests: 2 passed` */
export function describeTotals({ tests, ...builds }: Totals): string {
  return [inWords(builds), inWords(tests) && `tests: ${inWords(tests)}`].filter(Boolean).join('; ') || 'nothing built';
}

function inWords(numbers: Readonly<Record<string, number>>): string {
  return Object.entries(numbers)
    .filter(([, number]) => number > 0)
    .map(([word, number]) => `${number} ${word}`)
    .join(', ');
}
