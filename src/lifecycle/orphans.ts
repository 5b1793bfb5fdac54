import { isEphemeral, type NodeId } from '../compile/node.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import type { TableKey } from '../ledger/facts.ts';
import type { Journal } from '../ledger/journal.ts';
import { type Ledger, removal } from '../ledger/ledger.ts';
import { sideTablesOf } from '../materialize/side-table.ts';
import { whyUnrebuildable } from '../plan/history.ts';
import { isOfOtherTarget } from '../plan/other-targets.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A table or view that wh created, and that no node has the name of any more. */
export interface Orphan {
  readonly table: TableKey;
  readonly relation: Relation;
  readonly builtBy: NodeId;
  /** Why what it holds couldn't be built again. */
  readonly loss: string | undefined;
}

export async function findOrphans(workspace: Workspace, ledger: Ledger, warehouse: Warehouse): Promise<Orphan[]> {
  const tables = await findUnowned(workspace, ledger, warehouse);
  return tables.filter((table) => !table.isOfOtherTarget);
}

export interface Unowned extends Orphan {
  readonly isOfOtherTarget: boolean;
}

/** The orphans, and the tables of the other targets that build in this warehouse. */
export async function findUnowned(workspace: Workspace, ledger: Ledger, warehouse: Warehouse): Promise<Unowned[]> {
  const { graph, project } = workspace;
  const owned = new Set(
    graph.order.flatMap((node) => ('relation' in node && !isEphemeral(node) ? [ledger.keyOf(node)] : [])),
  );
  const orphans: Unowned[] = [];
  for (const [table, { record }] of ledger.tables) {
    if (!record?.created || owned.has(table) || !(await warehouse.kindOf(record.relation))) continue;
    orphans.push({
      table,
      relation: record.relation,
      builtBy: record.node,
      loss: whyUnrebuildable(ledger, table, project.root),
      isOfOtherTarget: isOfOtherTarget(workspace, record),
    });
  }
  return orphans.sort((a, b) => (a.table < b.table ? -1 : 1));
}

/** Drops a relation together with all that wh keeps about it, and puts a view of `select` in its place if that is given. */
export async function discard(
  session: Session,
  journal: Journal,
  { table, relation }: Pick<Orphan, 'table' | 'relation'>,
  select?: string,
): Promise<void> {
  const isRecorded = journal.ledger.tables.has(table);
  await session.begin();
  for (const each of [relation, ...sideTablesOf(relation, journal.ledger.of(table).record)])
    if (await session.kindOf(each)) await session.write(each, { kind: 'drop' });
  if (select !== undefined) await session.write(relation, { kind: 'view', sql: select });
  await journal.commit(session, isRecorded ? removal(table) : []);
}
