// A clone is a view on the relation that a node has in another environment, so that work can start without a build.
import { isBuildable, labelOf, type Node, type RelationNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import type { Journal } from '../ledger/journal.ts';
import { openJournal, storeLedger } from '../plan/survey.ts';
import { isPureSelect, isSnapshot } from '../project/storage.ts';
import { type Outcome, startOutcome } from '../run/outcome.ts';
import { withSession } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { discard } from './orphans.ts';

export interface CloneRequest {
  readonly nodes: readonly Node[];
  readonly original: (id: string) => Relation | undefined;
  readonly fullRefresh: boolean;
  readonly discardHistory: boolean;
  readonly signal: AbortSignal;
}

export async function* cloneNodes(
  workspace: Workspace,
  warehouse: Warehouse,
  request: CloneRequest,
): AsyncGenerator<Outcome> {
  const nodes = request.nodes.filter(isBuildable).filter(({ kind }) => kind !== 'source');
  const journal = await openJournal(workspace, warehouse);
  await warehouse.createSchemas(nodes.map(({ relation }) => relation));
  await storeLedger(journal, warehouse);
  for (const node of nodes) {
    request.signal.throwIfAborted();
    const end = startOutcome(node, { day: '', dated: false, worker: 1 });
    try {
      const message = await withSession(warehouse, (session) =>
        cloneNode(node, request, { workspace, session, journal }),
      );
      yield end({ status: 'success', message });
    } catch (error) {
      if (!(error instanceof WhError)) throw error;
      yield end({ status: 'error', diagnostics: error.diagnostics });
    }
  }
}

interface Place {
  readonly workspace: Workspace;
  readonly session: Session;
  readonly journal: Journal;
}

/** Gives what became of the node, in words. */
async function cloneNode(
  node: RelationNode,
  request: CloneRequest,
  { workspace, session, journal }: Place,
): Promise<string> {
  const { relation, storage, config } = node;
  const original = request.original(node.id);
  if (!original || storage.kind === 'table function') return 'the other environment has no table of it';
  const fullName = (each: Relation): string =>
    session.dialect
      .relationName({ ...each, database: each.database ?? workspace.project.target.database })
      .toLowerCase();
  if (fullName(original) === fullName(relation)) return 'it is the same in both environments';
  const existing = await session.kindOf(relation);
  if (existing && !(config.full_refresh ?? request.fullRefresh)) return 'it exists, and is left as it is';

  const table = journal.ledger.keyOf(node);
  const keepsDays = !journal.ledger.of(table).built.isEmpty && !isPureSelect(storage) && node.kind !== 'seed';
  if (existing === 'table' && (isSnapshot(storage) || keepsDays) && !request.discardHistory) {
    throw new WhError({
      code: 'history-at-risk',
      message: `${labelOf(node)} holds history, which a clone would replace.`,
      hint: 'Leave it out with --exclude, or add --discard-history.',
    });
  }
  const name = session.dialect.relationName(original);
  await discard(session, journal, { table, relation }, `select * from ${name}`);
  return `a view on ${name}`;
}
