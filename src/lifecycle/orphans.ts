import { isEphemeral, type NodeId } from '../compile/node.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import type { Graph } from '../graph/graph.ts';
import type { TableKey } from '../ledger/facts.ts';
import type { Journal } from '../ledger/journal.ts';
import { type Ledger, removal } from '../ledger/ledger.ts';
import { sideTablesOf } from '../materialize/side-table.ts';

/** A table or view that wh created, and that no node has the name of any more. */
export interface Orphan {
  readonly table: TableKey;
  readonly relation: Relation;
  readonly builtBy: NodeId;
}

export async function findOrphans(graph: Graph, ledger: Ledger, warehouse: Warehouse): Promise<Orphan[]> {
  const owned = new Set(
    graph.order.flatMap((node) => ('relation' in node && !isEphemeral(node) ? [ledger.keyOf(node)] : [])),
  );
  const orphans: Orphan[] = [];
  for (const [table, { record }] of ledger.tables) {
    if (!record?.created || owned.has(table) || !(await warehouse.kindOf(record.relation))) continue;
    orphans.push({ table, relation: record.relation, builtBy: record.node });
  }
  return orphans.sort((a, b) => (a.table < b.table ? -1 : 1));
}

/** Drops it together with all that wh keeps about it. */
export async function dropOrphan(session: Session, journal: Journal, { table, relation }: Orphan): Promise<void> {
  await session.begin();
  for (const each of [relation, ...sideTablesOf(relation, journal.ledger.of(table).record)])
    if (await session.kindOf(each)) await session.write(each, { kind: 'drop' });
  await journal.commit(session, removal(table));
}
