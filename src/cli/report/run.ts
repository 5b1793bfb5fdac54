import { labelOf } from '../../compile/node.ts';
import { cellToText } from '../../engine/result.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Step } from '../../plan/step.ts';
import { isFailure, type Outcome, type Status } from '../../run/outcome.ts';
import type { RunListener, RunRequest } from '../../run/request.ts';
import type { RunResult } from '../../run/run.ts';
import { printKept, UP_TO_DATE, visibleSteps } from './plan.ts';
import type { Printer } from './printer.ts';
import { Progress } from './progress.ts';
import { formatTable } from './table.ts';
import { count, duration, pad, widthOf } from './text.ts';

const WORDS = { success: 'ok', pass: 'pass', warn: 'WARN', fail: 'FAIL', error: 'ERROR', skipped: 'skip' } as const;
const TINTS = { success: 'green', pass: 'green', warn: 'yellow', fail: 'red', error: 'red', skipped: 'dim' } as const;
const WIDEST_NAME = 48;
const FAILURES_NAMED = 10;

function isTest({ node }: Pick<Outcome, 'node'>): boolean {
  return node.kind === 'test' || node.kind === 'unit_test';
}

/** Tells of a run as it goes: a line for each step, progress below them in a terminal, and a summary. */
export class RunReport implements RunListener {
  private readonly out: Printer;
  private readonly request: RunRequest;
  private readonly start = performance.now();
  /** A broken model fails in the same way on every day, and once is enough to be told how. */
  private readonly told = new Set<string>();
  private progress: Progress | undefined;
  private nameWidth = 0;
  private dayWidth = 0;

  constructor(out: Printer, request: RunRequest) {
    this.out = out;
    this.request = request;
  }

  planned(plan: Plan): void {
    const steps = visibleSteps(plan);
    printKept(this.out, plan);
    if (steps.length === 0) return;
    const days = [...new Set(steps.filter(({ dated }) => dated).map(({ day }) => day))].sort();
    const span =
      days.length > 1
        ? ` over ${count(days.length, 'day')}, ${days[0]} to ${days.at(-1)}`
        : days.map((day) => ` for ${day}`).join('');
    this.out.info(`${count(steps.length, 'step')}${span}.`, 'plan', { steps: steps.length, days });
    const parents = [...new Set(steps.filter(({ unselected }) => unselected).map(({ node }) => labelOf(node)))];
    if (parents.length > 0)
      this.out.info(
        `Building ${count(parents.length, 'parent')} first, not selected but never built: ${parents.join(', ')}.`,
        'parents',
        { parents },
      );
    this.nameWidth = Math.min(
      WIDEST_NAME,
      steps.reduce((widest, { node }) => Math.max(widest, widthOf(labelOf(node))), 0),
    );
    this.dayWidth = days[0]?.length ?? 0;
    this.progress = new Progress(this.out, steps);
  }

  started(step: Step): void {
    this.progress?.started(step);
  }

  ended(step: Step, outcomes: readonly Outcome[]): void {
    this.progress?.ended(step);
    const passed = step.action === 'test' ? 0 : outcomes.filter(({ status }) => status === 'pass').length;
    for (const outcome of outcomes) {
      const isQuietGate = outcome.node !== step.node && (outcome.status === 'pass' || outcome.status === 'skipped');
      const isCutOff = outcome.status === 'skipped' && this.request.signal.aborted;
      if (this.out.json || !(isQuietGate || isCutOff)) this.tell(outcome, passed);
    }
  }

  finish({ plan, outcomes, hooks, succeeded }: RunResult): void {
    const { out, request } = this;
    this.close();
    for (const { hook, status, diagnostics } of hooks) {
      if (status === 'error')
        out.failure(`${out.colors.red(WORDS.error)}  ${hook.name}`, 'hook', { name: hook.name, status });
      out.diagnostics(diagnostics);
    }
    if (outcomes.length === 0 && succeeded) return out.info(this.whyNothing(plan), 'summary', { succeeded });

    const tally = (tests: boolean, ...statuses: Status[]): number =>
      outcomes.filter((outcome) => isTest(outcome) === tests && statuses.includes(outcome.status)).length;
    const counts = { built: tally(false, 'success'), failed: tally(false, 'error'), skipped: tally(false, 'skipped') };
    const tests = { passed: tally(true, 'pass'), warned: tally(true, 'warn'), failed: tally(true, 'fail', 'error') };
    const listed = (numbers: Record<string, number>): string =>
      Object.entries(numbers)
        .filter(([, number]) => number > 0)
        .map(([word, number]) => `${number} ${word}`)
        .join(', ');
    const parts = [listed(counts), listed(tests) && `tests: ${listed(tests)}`].filter(Boolean);
    const seconds = (performance.now() - this.start) / 1000;
    const verdict = request.signal.aborted
      ? out.colors.yellow('Interrupted')
      : succeeded
        ? out.colors.green('Done')
        : out.colors.red('Failed');
    out.info(
      `${out.json ? '' : '\n'}${verdict} in ${duration(seconds)}: ${parts.join('; ') || 'nothing built'}.`,
      'summary',
      { succeeded, seconds, ...counts, tests },
    );
    const failed = [...new Set(outcomes.filter(isFailure).map(({ node }) => labelOf(node)))];
    const more = failed.length > FAILURES_NAMED ? `, and ${failed.length - FAILURES_NAMED} more` : '';
    if (failed.length > 0 && !out.json) out.info(`What failed: ${failed.slice(0, FAILURES_NAMED).join(', ')}${more}.`);
  }

  close(): void {
    this.progress?.stop();
  }

  private whyNothing({ before: { facts } }: Plan): string {
    const { command, selected, retry } = this.request;
    if (retry) return 'Nothing has failed, so there is nothing to retry.';
    if (command === 'test') return 'There are no tests in the selection.';
    const isEmpty =
      command === 'run' || command === 'build'
        ? selected.size === 0
        : ![...selected].some(({ config }) => config.materialized === command);
    if (isEmpty) return 'Nothing is selected, so there is nothing to do.';
    return facts.days.days.length === 0 ? `The first day, ${facts.days.first}, has not ended yet.` : UP_TO_DATE;
  }

  private tell(outcome: Outcome, passed: number): void {
    const { out } = this;
    const { node, day, status, rows, failures, seconds, message, sample, rowsFile, details = [] } = outcome;
    const facts = [
      message,
      rows === undefined ? undefined : count(rows, 'row'),
      failures && node.kind === 'test' ? count(failures, 'failure') : undefined,
      status === 'success' && passed > 0 ? `${count(passed, 'test')} passed` : undefined,
      status === 'skipped' ? undefined : duration(seconds),
    ].filter(Boolean);
    const when = this.dayWidth > 0 ? `${pad(day ?? '', this.dayWidth)}  ` : '';
    const line = `${out.colors[TINTS[status]](pad(WORDS[status], 5))}  ${when}${pad(labelOf(node), this.nameWidth)}  ${out.colors.dim(facts.join(', '))}`;
    const shown = sample?.rows.length ? formatTable(sample, out.colors, out.width - 7).split('\n') : [];
    const below = [
      ...details,
      ...shown,
      ...(rowsFile && shown.length > 0 ? [out.colors.dim(`The failing rows are in ${rowsFile}`)] : []),
    ];
    const text = out.json ? (message ?? '') : [line, ...below.map((each) => `       ${each}`)].join('\n');
    const sampleRows = sample?.rows.map((row) =>
      Object.fromEntries(
        sample.columns.map(({ name }, index) => [name, row[index] === null ? null : cellToText(row[index] ?? null)]),
      ),
    );
    const event = {
      node: node.id,
      name: labelOf(node),
      day,
      status,
      rows,
      failures,
      seconds,
      sample: sampleRows,
      rows_file: rowsFile,
      details: outcome.details,
    };
    if (isFailure(outcome)) out.failure(text, 'result', event);
    else out.info(text, 'result', event);
    out.diagnostics(outcome.diagnostics.filter((found) => this.isNews(`${node.id} ${found.message}`)));
  }

  private isNews(key: string): boolean {
    return this.told.size < this.told.add(key).size;
  }
}
