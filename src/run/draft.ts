import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Warehouse } from '../engine/engine.ts';
import { isBuildable } from '../compile/node.ts';
import { storeLedger } from '../plan/survey.ts';
import { withSession } from '../workspace/connect.ts';
import type { RunContext } from './context.ts';
import { takeBackHalfRefreshed } from './half-refreshed.ts';
import type { Outcome } from './outcome.ts';
import { placeFiles } from './shelved-files.ts';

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
