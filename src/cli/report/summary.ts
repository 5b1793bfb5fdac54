import { labelOf } from '../../compile/node.ts';
import type { Plan } from '../../plan/plan.ts';
import { isSnapshot } from '../../project/storage.ts';
import { isFailure, type Outcome, type Status } from '../../run/outcome.ts';
import type { RunRequest } from '../../run/request.ts';
import type { RunResult } from '../../run/run.ts';
import { UP_TO_DATE } from './plan.ts';
import type { Printer } from './printer.ts';
import { duration } from './text.ts';

const FAILURES_NAMED = 10;

/** The end of a run's report: the project's hooks that failed, the totals, and what to look at. */
export function printSummary(out: Printer, request: RunRequest, result: RunResult, seconds: number): void {
  const { plan, outcomes, hooks, succeeded } = result;
  const { green, yellow, red } = out.colors;
  for (const { hook, status, diagnostics } of hooks) {
    if (status === 'error') out.failure(`${red('ERROR')}  ${hook.name}`, 'hook', { name: hook.name, status });
    out.diagnostics(diagnostics);
  }
  if (outcomes.length === 0 && succeeded) return out.info(whyNothing(request, plan), 'summary', { succeeded });

  const ofTests = outcomes.filter(({ node }) => node.kind === 'test' || node.kind === 'unit_test');
  const ofBuilds = outcomes.filter(({ node }) => node.kind !== 'test' && node.kind !== 'unit_test');
  const builds = {
    built: tally(ofBuilds, 'success'),
    failed: tally(ofBuilds, 'error'),
    skipped: tally(ofBuilds, 'skipped'),
  };
  const tests = {
    passed: tally(ofTests, 'pass'),
    warned: tally(ofTests, 'warn'),
    failed: tally(ofTests, 'fail', 'error'),
  };
  const totals = [inWords(builds), inWords(tests) && `tests: ${inWords(tests)}`].filter(Boolean).join('; ');
  const ending = succeeded ? green('Done') : red('Failed');
  const text = `${request.signal.aborted ? yellow('Interrupted') : ending} in ${duration(seconds)}: ${totals || 'nothing built'}.`;
  out.info(out.json ? text : `\n${text}`, 'summary', { succeeded, seconds, ...builds, tests });

  const failed = [...new Set(outcomes.filter(isFailure).map(({ node }) => labelOf(node)))];
  const more = failed.length > FAILURES_NAMED ? `, and ${failed.length - FAILURES_NAMED} more` : '';
  if (failed.length > 0 && !out.json) out.info(`What failed: ${failed.slice(0, FAILURES_NAMED).join(', ')}${more}.`);
}

function tally(outcomes: readonly Outcome[], ...statuses: Status[]): number {
  return outcomes.filter(({ status }) => statuses.includes(status)).length;
}

/** `3 built, 1 failed` */
function inWords(numbers: Readonly<Record<string, number>>): string {
  return Object.entries(numbers)
    .filter(([, number]) => number > 0)
    .map(([word, number]) => `${number} ${word}`)
    .join(', ');
}

function whyNothing({ command, selected, retry }: RunRequest, { days, kept }: Plan): string {
  if (retry) return 'Nothing has failed, so there is nothing to retry.';
  if (command === 'test') return 'There are no tests in the selection.';
  const isEmpty =
    command === 'run' || command === 'build'
      ? selected.size === 0
      : ![...selected].some((node) => (command === 'seed' ? node.kind === 'seed' : isSnapshot(node.storage)));
  if (isEmpty) return 'Nothing is selected, so there is nothing to do.';
  if (days.days.length === 0) return `The first day, ${days.first}, has not ended yet.`;
  return kept.length > 0 ? 'There is nothing else to do.' : UP_TO_DATE;
}
