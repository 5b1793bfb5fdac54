import { labelOf } from '../../compile/node.ts';
import type { Plan } from '../../plan/plan.ts';
import { isSnapshot } from '../../project/storage.ts';
import { isFailure } from '../../run/outcome.ts';
import type { RunRequest } from '../../run/request.ts';
import type { RunResult } from '../../run/run.ts';
import { describeTotals, totalsOf } from '../../run/totals.ts';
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

  const totals = totalsOf(outcomes);
  const ending = succeeded ? green('Done') : red('Failed');
  const text = `${request.signal.aborted ? yellow('Interrupted') : ending} in ${duration(seconds)}: ${describeTotals(totals)}.`;
  out.info(out.json ? text : `\n${text}`, 'summary', { succeeded, seconds, ...totals });

  const failed = [...new Set(outcomes.filter(isFailure).map(({ node }) => labelOf(node)))];
  const more = failed.length > FAILURES_NAMED ? `, and ${failed.length - FAILURES_NAMED} more` : '';
  if (failed.length > 0 && !out.json) out.info(`What failed: ${failed.slice(0, FAILURES_NAMED).join(', ')}${more}.`);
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
