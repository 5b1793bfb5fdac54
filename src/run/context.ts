import type { AnalysisOptions, GuardReport } from '../analyze/index.ts';
import type { Day } from '../calendar/day.ts';
import type { RenderOptions } from '../compile/compiler.ts';
import type { NodeId, RelationNode } from '../compile/node.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Change } from '../ledger/change.ts';
import type { Journal } from '../ledger/journal.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { storedColumns } from '../materialize/columns.ts';
import type { Outline } from '../plan/outline.ts';
import type { Plan } from '../plan/plan.ts';
import type { Rename } from '../plan/rename/find.ts';
import { renderingIn } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Inheritance } from './deferred-days.ts';
import type { RunRequest } from './request.ts';

/** What all steps of a run share. */
export interface RunContext {
  readonly workspace: Workspace;
  readonly warehouse: Pick<Warehouse, 'draft' | 'environment'>;
  readonly request: RunRequest;
  readonly plan: Plan;
  readonly outline: Outline;
  /** Those that are yet to be carried out, as in a dry run. */
  readonly renames: readonly Rename[];
  /** The runner's own ledger, which follows what is really published. */
  readonly journal: Journal;
  readonly guard: GuardReport;
  /** The nodes that start as copies of production's tables. */
  readonly heirs: ReadonlyMap<RelationNode, readonly Inheritance[]>;
  readonly rendering: Pick<RenderOptions, 'relocate' | 'rowFilter' | 'selected'>;
  /** The nodes whose columns have changed for days that were built or tried before. No plan could foresee that. */
  readonly reshaped: NodeId[];
  /** Under `--empty`, a select of no rows for each node that was only tried, with the columns that it would have. */
  readonly tried: Map<NodeId, string>;
}

/** The run's context, with the session and the day of one step. */
export interface StepContext extends RunContext {
  readonly session: Session;
  readonly day: Day;
  readonly dated: boolean;
  readonly worker: number;
  /** Whether no other step is running, or will start before this one ends. */
  readonly isAlone: boolean;
}

/** For work outside a run's steps, which has the warehouse to itself. */
export function stepContextOf(context: RunContext, session: Session, day: Day): StepContext {
  return { ...context, session, day, dated: true, worker: 1, isAlone: true };
}

export function renderOptionsOf({
  plan,
  rendering,
  session,
  day,
}: Pick<StepContext, 'plan' | 'rendering' | 'session' | 'day'>): RenderOptions {
  const own = renderingIn(session);
  const relocate: RenderOptions['relocate'] = (node) => rendering.relocate?.(node) ?? own.relocate?.(node);
  return { ...rendering, ...own, relocate, day, isFirstDay: day === plan.days.first };
}

export function analysisOptionsOf(session: Session, day: Day, ledger?: Ledger): AnalysisOptions {
  return {
    day,
    ledger,
    describeTable: async (relation) =>
      (await session.kindOf(relation)) ? storedColumns(session, relation) : undefined,
  };
}

/** Commits the session's writes, if it has any, together with these changes to the ledger. */
export async function commit(
  { plan, journal, session }: Pick<StepContext, 'plan' | 'journal' | 'session'>,
  changes: readonly Change[],
): Promise<void> {
  await journal.commit(session, plan.keepsLedger ? changes : []);
}
