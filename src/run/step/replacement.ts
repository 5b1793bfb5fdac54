import type { RelationNode } from '../../compile/node.ts';
import { WHOLE } from '../../ledger/facts.ts';
import { CAME_FROM_CODE, NOT_ALL_BUILT, READS_OUTSIDE, whyIrreplaceable } from '../../plan/publication.ts';
import { historyAtRisk } from '../../plan/refresh.ts';
import type { BuildOrder } from '../../plan/step.ts';
import type { StepContext } from '../context.ts';

export interface Replacement {
  /** Whether the table is made anew. */
  readonly replaces: boolean;
  /** To be called once the new rows are written. It throws if they show that history would be lost. */
  readonly guard?: (() => Promise<void>) | undefined;
}

/** Whether an undated incremental model can start again is known only now, since this very run may have loaded a source that lost rows. */
export async function decideReplacement(
  { journal, request, workspace, session }: StepContext,
  node: RelationNode,
  order: BuildOrder,
): Promise<Replacement> {
  const entry = journal.ledger.of(order.table).built.get(WHOLE);
  const loss =
    order.replaces && entry && node.storage.kind === 'batches' ? whyIrreplaceable(journal.ledger, entry) : undefined;
  if (loss === undefined) return { replaces: order.replaces !== undefined };
  if (order.replaces === 'correction') return { replaces: false };
  // A model that says `full_refresh: true` has asked to keep nothing.
  const isGuarded =
    workspace.project.behaviour.guard_history && !request.discardHistory && node.config.full_refresh !== true;
  if (!isGuarded || loss === CAME_FROM_CODE) return { replaces: true };
  if (loss !== READS_OUTSIDE && entry?.irreplaceable !== NOT_ALL_BUILT) throw historyAtRisk(node, loss);

  // wh can't see what became of such an input, but it can see whether the table would shrink.
  const count = async (): Promise<number> =>
    Number((await session.query(`select count(*) from ${session.read(node.relation)} as counted`)).rows[0]?.[0]);
  const before = await count();
  const guard = async (): Promise<void> => {
    const after = await count();
    if (after < before) throw historyAtRisk(node, `it has ${before} rows, and its inputs now give ${after}`);
  };
  return { replaces: true, guard };
}
