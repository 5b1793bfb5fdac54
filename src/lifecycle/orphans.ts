import { isEphemeral, type NodeId } from '../compile/node.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import type { Graph } from '../graph/graph.ts';
import { sideTablesOf } from '../materialize/side-table.ts';
import { type Change, type Ledger, toRecords } from '../plan/ledger.ts';

/** A table or view that wh created, and that no node has the name of any more. */
export interface Orphan {
  readonly scope: string;
  readonly relation: Relation;
  readonly builtBy: NodeId;
}

export async function findOrphans(graph: Graph, ledger: Ledger, warehouse: Warehouse): Promise<Orphan[]> {
  const owned = new Set(graph.order.filter((node) => !isEphemeral(node)).map((node) => ledger.scopeOf(node)));
  const orphans: Orphan[] = [];
  for (const [scope, { table }] of ledger.books) {
    if (!table?.created || owned.has(scope) || !(await warehouse.kindOf(table.relation))) continue;
    orphans.push({ scope, relation: table.relation, builtBy: table.node });
  }
  return orphans.sort((a, b) => (a.scope < b.scope ? -1 : 1));
}

/** Drops it together with all that wh keeps about it. */
export async function dropOrphan(session: Session, ledger: Ledger, { scope, relation }: Orphan): Promise<void> {
  await session.begin();
  for (const each of [relation, ...sideTablesOf(relation)])
    if (await session.kindOf(each)) await session.write(each, { kind: 'drop' });
  const marks = [...(ledger.books.get(scope)?.unfinished.keys() ?? [])].map((key): Change => ({
    scope,
    key,
    unfinished: null,
  }));
  await session.commit(toRecords([...ledger.erasure(scope), ...marks, { scope, table: null }]));
}
