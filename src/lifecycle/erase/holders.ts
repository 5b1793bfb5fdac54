import type { ProjectAnalysis } from '../../analyze/node-analysis.ts';
import { followKeys, type PersonKey, storesRows } from '../../analyze/personal/keys.ts';
import { analyzeProject } from '../../analyze/project.ts';
import { isBuildable, labelOf, type NodeId, type RelationNode, type TestNode } from '../../compile/node.ts';
import type { Session } from '../../engine/engine.ts';
import type { Column, Relation } from '../../engine/relation.ts';
import { identitiesOf } from '../../graph/marks.ts';
import { storedColumns } from '../../materialize/columns.ts';
import { type KeyColumn, keyColumnsOf } from '../../materialize/erased.ts';
import { sideTablesOf } from '../../materialize/side-table.ts';
import { analysisOptionsOf, type RunContext } from '../../run/context.ts';

/** A table that wh has filled: a node's own, one of its side tables, or a test's stored failures. */
export interface Holder {
  readonly node: RelationNode | TestNode;
  readonly relation: Relation;
  readonly name: string;
  readonly isSide: boolean;
  readonly columns: readonly Column[];
  readonly keys: readonly KeyColumn[];
}

/** Where the keys of people are, by the project's lineage and the tables as they stand. */
export interface Whereabouts {
  readonly analyses: ProjectAnalysis;
  readonly keys: ReadonlyMap<NodeId, readonly PersonKey[]>;
  /** The marked nodes, and all that read them. */
  readonly reached: ReadonlySet<NodeId>;
  /** A node's side tables come before its own. */
  readonly holders: readonly Holder[];
}

export async function findHolders(context: RunContext, session: Session): Promise<Whereabouts> {
  const { workspace, journal, plan, renames } = context;
  const { graph } = workspace;
  const marked = graph.order.filter((node) => identitiesOf(node).length > 0).map(({ id }) => id);
  const reached = new Set([...marked, ...graph.descendants(marked)]);
  const nodes: Holder['node'][] = [];
  for (const node of graph.order)
    if (
      isBuildable(node) ||
      (node.kind === 'test' && reached.has(node.id) && (await session.kindOf(node.relation)) === 'table')
    )
      nodes.push(node);
  const analyses = await analyzeProject(workspace, nodes, analysisOptionsOf(session, plan.days.last), 'all');
  const keys = followKeys(analyses);

  const holders: Holder[] = [];
  for (const node of nodes.filter((each) => each.kind === 'test' || storesRows(each))) {
    const own = renames.find((rename) => rename.node === node)?.from ?? node.relation;
    const { record, built } = journal.ledger.of(node);
    for (const relation of [...sideTablesOf(own, record), own]) {
      const kind = await session.kindOf(relation);
      // Without any of its files, the view of an external model can't be read.
      const hasFiles = kind === 'view' && node.storage.kind === 'external' && (!record || !built.isEmpty);
      if (kind !== 'table' && !hasFiles) continue;
      const isSide = relation !== own;
      const rows = {
        sql: `select * from ${session.read(relation)} as stored`,
        columns: await storedColumns(session, relation),
      };
      const name = isSide
        ? `${relation.schema}.${relation.name}`
        : node.kind === 'test'
          ? `failures of ${node.name}`
          : labelOf(node);
      const found = await keyColumnsOf(session, rows, keys.get(node.id) ?? []);
      holders.push({ node, relation, name, isSide, columns: rows.columns, keys: found });
    }
  }
  return { analyses, keys, reached, holders };
}

export async function countRows(session: Session, relation: Relation, condition: string): Promise<number> {
  const { rows } = await session.query(`select count(*) from ${session.read(relation)} as counted where ${condition}`);
  return Number(rows[0]?.[0]);
}
