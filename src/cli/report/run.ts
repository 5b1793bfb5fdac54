import { listDays, only } from '../../calendar/day-set.ts';
import { labelOf, type RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { KeptDay } from '../../plan/decide.ts';
import type { ColumnRename } from '../../engine/write.ts';
import type { Expiry } from '../../plan/expiry/due.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Rename } from '../../plan/rename/find.ts';
import type { Step } from '../../plan/step.ts';
import type { Outcome } from '../../run/outcome.ts';
import type { RunListener, RunRequest } from '../../run/request.ts';
import type { RunResult } from '../../run/run.ts';
import { printOutcome, type Widths } from './outcome.ts';
import { printExpiries, printKept, printRenames, visibleSteps, describeDays, widestName } from './plan.ts';
import type { Printer } from './printer.ts';
import { Progress } from './progress.ts';
import { printSummary } from './summary.ts';
import { count } from './text.ts';

const WIDEST_NAME = 48;

/** Tells of a run as it goes: a line for each step, progress below them in a terminal, and a summary. */
export class RunReport implements RunListener {
  private readonly out: Printer;
  private readonly request: RunRequest;
  private readonly start = performance.now();
  /** A broken model fails in the same way on every day, and once is enough to be told how. */
  private readonly told = new Set<string>();
  private progress: Progress | undefined;
  private widths: Widths = { name: 0, day: 0 };

  private readonly toldKept = new Set<string>();
  private readonly warn: (warnings: Diagnostic[]) => void;

  constructor(out: Printer, request: RunRequest, warn = (warnings: Diagnostic[]): void => out.diagnostics(warnings)) {
    this.warn = warn;
    this.out = out;
    this.request = request;
  }

  renamed(renames: readonly Rename[]): void {
    printRenames(this.out, renames, 'got');
  }

  renamedColumns(node: RelationNode, columns: readonly ColumnRename[]): void {
    const name = labelOf(node);
    for (const { name: from, to } of columns)
      this.out.info(`In the stored rows of ${name}, "${from}" is now "${to}".`, 'renamed-column', { name, from, to });
  }

  planned(plan: Plan): void {
    const steps = visibleSteps(plan);
    const isNew = ({ node, day }: KeptDay): boolean => this.toldKept.size < this.toldKept.add(`${node} ${day}`).size;
    printKept(this.out, plan.kept.filter(isNew), this.warn);
    this.warn([...plan.warnings]);
    this.progress?.stop();
    if (steps.length === 0) return;
    const days = [...new Set(steps.filter(({ dated }) => dated).map(({ day }) => day))].sort();
    const span =
      days.length > 1
        ? ` over ${count(days.length, 'day')}, ${days[0]} to ${days.at(-1)}`
        : days.map((day) => ` for ${day}`).join('');
    this.out.info(`${count(steps.length, 'step')}${span}.`, 'plan', { steps: steps.length, days });
    const parents = [...new Set(steps.filter(({ prerequisite }) => prerequisite === 'node').map(({ name }) => name))];
    if (parents.length > 0)
      this.out.info(
        `Building ${count(parents.length, 'parent')} first, not selected but never built: ${parents.join(', ')}.`,
        'parents',
        { parents },
      );
    const earlier = only(...steps.flatMap(({ prerequisite, day }) => (prerequisite === 'day' ? [day] : [])));
    if (earlier.length > 0)
      this.out.info(
        `First bringing up to date the stale or missing days that this reads: ${describeDays(earlier)}.`,
        'earlier-days',
        { days: listDays(earlier) },
      );
    this.widths = { name: Math.min(WIDEST_NAME, widestName(steps)), day: days[0]?.length ?? 0 };
    this.progress = new Progress(this.out, steps);
  }

  started(step: Step): void {
    this.progress?.started(step);
  }

  ended(step: Step, outcomes: readonly Outcome[]): void {
    this.progress?.ended(step);
    const passed = step.action === 'test' ? 0 : outcomes.filter(({ status }) => status === 'pass').length;
    for (const outcome of outcomes) {
      const isQuietGate = outcome.node.id !== step.node && (outcome.status === 'pass' || outcome.status === 'skipped');
      const isCutOff = outcome.status === 'skipped' && this.request.signal.aborted;
      if (this.out.json || !(isQuietGate || isCutOff)) this.tell(outcome, passed);
    }
  }

  expired(expiries: readonly Expiry[]): void {
    printExpiries(this.out, expiries, 'Expired');
  }

  finish(result: RunResult): void {
    this.close();
    printSummary(this.out, this.request, result, (performance.now() - this.start) / 1000);
  }

  close(): void {
    this.progress?.stop();
  }

  private tell(outcome: Outcome, testsPassed: number): void {
    printOutcome(this.out, outcome, this.widths, testsPassed);
    for (const diagnostic of outcome.diagnostics) {
      const key = `${outcome.node.id} ${diagnostic.message}`;
      if (!this.told.has(key)) this.out.diagnostics([diagnostic]);
      this.told.add(key);
    }
  }
}
