import { hasRelation, isEphemeral, type Node } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import type { Relation, RelationKind } from '../engine/relation.ts';
import { dayToRender } from '../plan/days.ts';
import { withoutWaiting, withSession, withWarehouse } from '../workspace/connect.ts';
import { metadataOf, writeJsonArtifact } from '../workspace/target-files.ts';
import type { Workspace } from '../workspace/workspace.ts';

type Section = Record<string, unknown>;

/** By `schema.table` and `schema.table.column`, in lower case. */
type Comments = Readonly<Record<string, string | undefined>>;

const NO_STATISTICS = {
  has_stats: { id: 'has_stats', label: 'Has statistics', value: false, include: false, description: null },
};

/** Writes `catalog.json`: the columns and types that the warehouse has for each node. It never waits for the warehouse. */
export async function writeCatalog(workspace: Workspace): Promise<void> {
  const catalog = await withWarehouse(workspace, withoutWaiting(), (warehouse) =>
    withSession(warehouse, (session) => readCatalog(workspace, session)),
  );
  const metadata = metadataOf('catalog/v1', workspace.invocation);
  writeJsonArtifact(workspace.project, 'catalog.json', { metadata, ...catalog });
}

async function readCatalog(workspace: Workspace, session: Session): Promise<Section> {
  const { project, compiler, graph, invocation } = workspace;
  const options = { ...dayToRender(project, invocation.startedAt), session: async () => session };
  const comments = JSON.parse(await compiler.callMacro('wh._stored_comments', {}, undefined, options)) as Comments;
  const [nodes, sources, errors]: [Section, Section, string[]] = [{}, {}, []];
  for (const node of graph.order) {
    if (!hasRelation(node) || node.kind === 'analysis' || isEphemeral(node)) continue;
    const relation = { ...node.relation, database: node.relation.database ?? project.target.database };
    try {
      const kind = await session.kindOf(node.relation);
      if (kind)
        (node.kind === 'source' ? sources : nodes)[node.id] = await entryOf(node, relation, kind, session, comments);
    } catch (error) {
      // Such as a view on a file that is gone.
      if (!(error instanceof WhError)) throw error;
      errors.push(`${node.id}: ${error.message}`);
    }
  }
  return { nodes, sources, errors: errors.length > 0 ? errors : null };
}

async function entryOf(
  node: Node,
  relation: Relation,
  kind: RelationKind,
  session: Session,
  comments: Comments,
): Promise<Section> {
  const { database = null, schema, name } = relation;
  const comment = (...column: string[]): string | null =>
    comments[[schema, name, ...column].join('.').toLowerCase()] ?? null;
  const columns = await session.describe(`select * from ${session.read(relation)} as stored`);
  return {
    metadata: {
      type: kind === 'view' ? 'VIEW' : 'BASE TABLE',
      schema,
      name,
      database,
      comment: comment(),
      owner: null,
    },
    columns: Object.fromEntries(
      columns.map((column, index) => [
        column.name,
        { type: column.type, index: index + 1, name: column.name, comment: comment(column.name) },
      ]),
    ),
    stats: NO_STATISTICS,
    unique_id: node.id,
  };
}
