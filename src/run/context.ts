import type { Day } from '../calendar/day.ts';
import type { RenderOptions } from '../compile/compiler.ts';
import type { Node, NodeId } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { storedColumns } from '../materialize/columns.ts';
import { type Change, toRecords } from '../plan/ledger.ts';
import type { Plan } from '../plan/plan.ts';
import { type AnalysisOptions, personalColumns } from '../analyze/index.ts';
import type { RunRequest } from './request.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What all steps of a run share. */
export interface RunContext {
  readonly workspace: Workspace;
  readonly request: RunRequest;
  readonly plan: Plan;
  /** The nodes that must not be published, with why. */
  readonly leaks: ReadonlyMap<NodeId, readonly Diagnostic[]>;
  readonly rendering: Pick<RenderOptions, 'relocate' | 'rowFilter' | 'selected'>;
}

/** One step at work. */
export interface StepContext extends RunContext {
  readonly session: Session;
  readonly day: Day;
  readonly dated: boolean;
  readonly worker: number;
}

export function renderOptionsOf({
  plan,
  rendering,
  session,
  day,
}: Pick<StepContext, 'plan' | 'rendering' | 'session' | 'day'>): RenderOptions {
  return { ...rendering, day, isFirstDay: day === plan.before.facts.days.first, session: async () => session };
}

export function analysisOptionsOf(session: Session, day: Day): AnalysisOptions {
  return {
    day,
    describeTable: async (relation) =>
      (await session.kindOf(relation)) ? storedColumns(session, relation) : undefined,
  };
}

/** Those of `names` whose values wh must not print unasked. */
export function columnsToHide(
  { workspace, session, day }: StepContext,
  node: Node,
  names: readonly string[],
): Promise<ReadonlySet<string>> {
  return personalColumns(workspace, node, names, analysisOptionsOf(session, day));
}

/** Commits the session's writes, if it has any, together with these changes to the ledger. */
export async function commit(
  { plan, session }: Pick<StepContext, 'plan' | 'session'>,
  changes: readonly Change[],
): Promise<void> {
  await session.commit(plan.keepsLedger ? toRecords(changes) : []);
  plan.before.ledger.apply(changes);
}
