import { without } from '../calendar/day-set.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Warehouse } from '../engine/engine.ts';
import { isBuildable } from '../compile/node.ts';
import { WHOLE } from '../ledger/facts.ts';
import { Journal } from '../ledger/journal.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { formerCode } from '../plan/rename/former-code.ts';
import { storeLedger } from '../plan/survey.ts';
import { withSession } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { RunContext } from './context.ts';
import { takeBackHalfRefreshed } from './half-refreshed.ts';
import type { Outcome } from './outcome.ts';
import { placeFiles } from './shelved-files.ts';

/**
 * New code leaves past days alone, but only those that were published. A run is often interrupted because its code is
 * wrong, so the days that it built with other code than today's are built again.
 */
export async function doubtInterruptedSteps(workspace: Workspace, { draft }: Warehouse, ledger: Ledger): Promise<void> {
  if (!draft?.isResumed) return;
  const published = new Journal(await draft.publishedState(), workspace.project.target.database).ledger;
  const current = formerCode(workspace, []);
  const mark = { state: 'stale', reason: 'an interrupted run built it with other code' } as const;
  for (const node of workspace.graph.order.filter(isBuildable).filter(({ kind }) => kind !== 'source')) {
    const { built } = ledger.of(node);
    for (const { value, ...span } of built.has(WHOLE) ? [] : built.stretches) {
      const days = without(
        [span],
        published.of(node).built.daysWhere(({ code }) => code === value.code),
      );
      if (days.length > 0 && value.code !== (await current.of(node)))
        ledger.apply([{ table: ledger.keyOf(node), fact: 'marks', days, value: mark }]);
    }
  }
}

/** A run that was killed while it moved files has left views on where those no longer are. */
export async function resumeDraft(context: RunContext, warehouse: Warehouse): Promise<void> {
  const { draft } = warehouse;
  if (!draft?.isResumed || !draft.hasMovedFiles) return;
  await withSession(warehouse, (session) => placeFiles(context, session, draft, context.journal.ledger.tables.keys()));
}

/** Makes the run's draft, if it has one, fit to be published. */
export async function finishDraft(
  context: RunContext,
  warehouse: Warehouse,
  outcomes: readonly Outcome[],
): Promise<Diagnostic[]> {
  const { draft } = warehouse;
  const { journal, plan } = context;
  if (!draft) return [];
  const built = outcomes.filter(({ status, published }) => status === 'success' || published).map(({ node }) => node);
  const rebuilt = new Set(built.filter(isBuildable).map((node) => journal.ledger.keyOf(node)));
  const warnings = await withSession(warehouse, async (session) => {
    const takenBack = await takeBackHalfRefreshed(
      context,
      session,
      draft,
      (table) => draft.isResumed || rebuilt.has(table),
    );
    await placeFiles(context, session, draft, journal.ledger.tables.keys());
    return takenBack;
  });
  draft.noteBuilt([...rebuilt]);
  if (plan.steps.length === 0) await storeLedger(journal, warehouse);
  return warnings;
}
