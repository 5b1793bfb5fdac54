import { only } from '../calendar/day-set.ts';
import type { NodeId } from '../compile/node.ts';
import type { Warehouse } from '../engine/engine.ts';
import { WRITE_CONFLICT } from '../engine/sql-error.ts';
import type { Change } from '../ledger/change.ts';
import type { Step } from '../plan/step.ts';
import { withSession } from '../workspace/connect.ts';
import { commit, type RunContext } from './context.ts';
import { isFailure, type Outcome, startOutcome } from './outcome.ts';
import { withHarmlessValues } from './personal.ts';
import type { RunListener, RunRequest } from './request.ts';
import { schedule } from './scheduler.ts';
import { perform, unfinishedOf } from './step/perform.ts';
import { testedChanges } from './test-results.ts';
import { Turns } from './turns.ts';

/** After these errors, every other step would fail in the same way. */
const CUT_OFF = new Set(['connection-lost', 'lock-lost']);

/** Takes the steps of a run's plans, one plan after another, and remembers what became of each. */
export class StepTaker {
  /** A step that is taken again has only its last outcomes. */
  private readonly taken = new Map<
    string,
    { readonly outcomes: readonly Outcome[]; readonly how: 'done' | 'failed' | 'skipped' }
  >();
  /** The nodes whose columns changed during the plan before this one. */
  private reshaped: readonly NodeId[] = [];
  private isCutOff = false;

  constructor(
    private readonly warehouse: Warehouse,
    private readonly listener: RunListener,
    private readonly halted: boolean,
  ) {}

  get outcomes(): Outcome[] {
    return [...this.taken.values()].flatMap(({ outcomes }) => outcomes);
  }

  hasStopped({ signal, failFast }: RunRequest): boolean {
    const hasFailed = (): boolean => [...this.taken.values()].some(({ how }) => how === 'failed');
    return this.halted || this.isCutOff || signal.aborted || (failFast === true && hasFailed());
  }

  /** A step that has failed is tried again only if a table that it reads has other columns by now. */
  isNew(step: Step, { outline }: RunContext): boolean {
    if (this.taken.get(keyOf(step))?.how !== 'failed') return true;
    return [...outline.dailyInputs(outline.graph.node(step.node))].some(({ id }) => this.reshaped.includes(id));
  }

  async take(context: RunContext): Promise<void> {
    const { plan, request, workspace } = context;
    const skipped = new Map<Step, string>();
    const tested: Outcome[] = [];
    const turns = new Turns();
    const skip = (step: Step, message: string): void => {
      skipped.set(step, message);
      const nodes = [...(step.action === 'pass' ? [] : [step.node]), ...step.gates.map(({ test }) => test)];
      const outcomes = nodes.map((id) =>
        startOutcome(workspace.graph.node(id), { ...step, worker: 1 })({ status: 'skipped', message }),
      );
      const before = this.taken.get(keyOf(step))?.how;
      if (before === 'skipped' || before === 'failed') this.listener.ended?.(step, []);
      else this.end(step, outcomes, 'skipped');
    };

    await schedule(plan.steps, workspace.project.threads, {
      shouldStop: () => this.hasStopped(request),
      skip: (step, cause) =>
        skip(step, cause ? `${cause.name} failed${cause.dated ? ` on ${cause.day}` : ''}` : 'the run was stopped'),
      perform: async (step, worker) => {
        if (!this.isNew(step, context)) return false;
        if (isNeedless(step, context)) {
          this.listener.ended?.(step, []);
          if (this.taken.get(keyOf(step))?.how === 'skipped') this.taken.delete(keyOf(step));
          return true;
        }
        this.listener.started?.(step);
        const attempt = (isAlone: boolean): Promise<Outcome[]> =>
          withSession(this.warehouse, (session) =>
            perform({ ...context, session, day: step.day, dated: step.dated, worker, isAlone }, step),
          );
        let outcomes = await turns.together(() => attempt(workspace.project.threads === 1));
        if (outcomes.some(collided) && !request.signal.aborted) outcomes = await turns.alone(() => attempt(true));
        outcomes = await Promise.all(outcomes.map((outcome) => withHarmlessValues(context, outcome, step.day)));
        const succeeded = !outcomes.some(isFailure);
        this.isCutOff ||= outcomes.some(({ diagnostics }) => diagnostics.some(({ code }) => CUT_OFF.has(code)));
        if (!succeeded && request.signal.aborted) skip(step, 'interrupted');
        else this.end(step, outcomes, succeeded ? 'done' : 'failed');
        if (!step.build && !request.empty) tested.push(...outcomes);
        return succeeded;
      },
    });
    this.reshaped = context.reshaped;
    const notes = plan.keepsLedger ? [...skipMarks(context, skipped), ...testedChanges(context, tested)] : [];
    // No row depends on these, so a failure to store them, as on a full disk, is harmless.
    if (notes.length > 0 && !request.signal.aborted)
      await withSession(this.warehouse, (session) => commit({ ...context, session }, notes)).catch(() => undefined);
  }

  private end(step: Step, outcomes: readonly Outcome[], how: 'done' | 'failed' | 'skipped'): void {
    this.taken.delete(keyOf(step));
    this.taken.set(keyOf(step), { outcomes, how });
    this.listener.ended?.(step, outcomes);
  }
}

function keyOf({ action, node, day, dated }: Step): string {
  return `${action} ${node} ${dated ? day : ''}`;
}

/** As when the hooks of two steps write to one table. */
function collided({ diagnostics, published }: Outcome): boolean {
  return !published && diagnostics.some(({ code }) => code === WRITE_CONFLICT);
}

function isNeedless({ action, gates, ifStale, build, key }: Step, { journal }: RunContext): boolean {
  if (action === 'pass') return gates.length === 0;
  return ifStale === true && build !== undefined && journal.ledger.of(build.table).marks.get(key)?.state !== 'stale';
}

/** So that `retry` knows the steps, and `status` why they were skipped. A day that has failed stays failed. */
function skipMarks({ journal }: RunContext, skipped: ReadonlyMap<Step, string>): Change[] {
  return [...skipped].flatMap(([step, reason]): Change[] => {
    if (!step.build) return [];
    const { table } = step.build;
    const mark = journal.ledger.of(table).unfinished.get(step.key) ?? unfinishedOf(step, 'skipped');
    return mark.how === 'failed'
      ? []
      : [{ table, fact: 'unfinished', days: only(step.key), value: { ...mark, reason } }];
  });
}
