import { type NodeDescription, isBuildable, type NodeId } from '../node.ts';
import type { TableNames } from '../table-names.ts';
import type { ResolvedDraft } from './nodes.ts';

/** Makes a parent of each table of the project that a node names without `ref`, or through a source that stands for it. */
export function addNamedParents(resolved: Map<NodeId, ResolvedDraft>, tables: TableNames<NodeDescription>): void {
  for (const [id, entry] of resolved) {
    const { draft, parents } = entry;
    if (draft.node.kind === 'unit_test' || draft.node.kind === 'exposure') continue;
    const aliased = parents.flatMap((parent) =>
      parent.kind === 'source' && parent.origin === undefined ? [tables.at(parent.relation)] : [],
    );
    const named = [...aliased, ...(draft.tables ?? []).map((path) => tables.find(path))]
      .filter((table) => table !== undefined)
      .filter(isBuildable);
    if (named.length === 0) continue;
    // A table that is built from this node can't come before it. What is read of it then counts as outside data.
    const added = named.filter((table) => !reaches(resolved, table.id, id));
    const namesItself = named.some((table) => table.id === id);
    resolved.set(id, { ...entry, parents: [...new Set([...parents, ...added])], namesTables: true, namesItself });
  }
}

function reaches(resolved: ReadonlyMap<NodeId, ResolvedDraft>, from: NodeId, ancestor: NodeId): boolean {
  const seen = new Set([from]);
  for (const id of seen) for (const parent of resolved.get(id)?.parents ?? []) seen.add(parent.id);
  return seen.has(ancestor);
}
