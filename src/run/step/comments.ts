import type { RelationNode } from '../../compile/node.ts';
import { findColumn } from '../../engine/relation.ts';
import type { Built } from '../../materialize/build.ts';
import { storedColumns } from '../../materialize/columns.ts';
import type { StepContext } from '../context.ts';

/** Makes the node's descriptions the comments of its table. They come before those that `imported` has. */
export async function writeComments(
  { workspace, session }: Pick<StepContext, 'workspace' | 'session'>,
  node: RelationNode,
  imported?: Built['comments'],
): Promise<void> {
  const byDefault = workspace.project.behaviour.persist_descriptions;
  const { relation: ofRelation = byDefault, columns: ofColumns = byDefault } = node.config.persist_docs ?? {};
  const relation = (ofRelation && node.description) || imported?.relation;
  const described = node.columns
    .filter(({ description }) => ofColumns && (description || !byDefault))
    .map(({ name, description }) => [name, description] as const);
  const wanted = [...(imported?.columns ?? []), ...described];
  if ((relation === undefined && wanted.length === 0) || !(await session.kindOf(node.relation))) return;

  const stored = wanted.length === 0 ? [] : await storedColumns(session, node.relation);
  const columns = new Map<string, string>();
  for (const [name, comment] of wanted) {
    const column = findColumn(stored, name);
    if (column) columns.set(column.name, comment);
  }
  await session.write(node.relation, { kind: 'comment', relation, columns });
}
