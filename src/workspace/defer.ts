import { resolve } from 'node:path';
import { isEphemeral, type NodeId, type RelationNode } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Warehouse } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import type { Project } from '../project/project.ts';
import type { Target } from '../project/target.ts';
import { readJsonArtifact } from './target-files.ts';
import type { Workspace } from './workspace.ts';

export interface Deferral {
  /** The folder that holds the other environment's `manifest.json`. */
  readonly state: string | undefined;
  /** Whether to read an unselected node from there even if this environment has it. */
  readonly favorState: boolean;
  /** The target that built the manifest, if it was found. */
  readonly production?: Target | undefined;
  readonly selected: Iterable<NodeId>;
}

interface StatedNode {
  readonly database?: string | null;
  readonly schema: string;
  readonly alias: string;
  readonly config?: { readonly materialized?: string };
}

const HINT = 'Name the target folder of the other environment with --state.';

/** Where the environment of `state` has each node. `neededBy` is what to name if there is no state. */
export function statedRelations(
  project: Project,
  state: string | undefined,
  neededBy: string,
): (id: NodeId) => Relation | undefined {
  if (state === undefined)
    throw new WhError({ code: 'no-state', message: `${neededBy} needs a manifest.`, hint: HINT });
  const manifest = readJsonArtifact(resolve(project.root, state, 'manifest.json'), HINT);
  const stated = (manifest as { nodes?: Record<NodeId, StatedNode> } | null)?.nodes ?? {};
  return (id) => {
    const other = stated[id];
    if (!other || other.config?.materialized === 'ephemeral') return undefined;
    return { database: other.database ?? undefined, schema: other.schema, name: other.alias };
  };
}

/** Gives the `relocate` by which `ref` finds, in another environment, what this one lacks and the run won't build. */
export async function deferTo(
  { project, graph, invocation }: Workspace,
  warehouse: Warehouse,
  { state, favorState, selected }: Deferral,
): Promise<(node: RelationNode) => Relation | undefined> {
  const stated = statedRelations(project, state, '--defer');
  const chosen = new Set(selected);
  const builds = ['run', 'build', 'seed', 'snapshot', 'retry'].includes(invocation.command);
  const elsewhere = new Map<NodeId, Relation>();
  for (const node of graph.order) {
    const other = stated(node.id);
    if (!other || !('relation' in node) || node.kind === 'test' || (builds && chosen.has(node.id))) continue;
    if (isEphemeral(node)) continue;
    if ((favorState && !chosen.has(node.id)) || !(await warehouse.kindOf(node.relation))) elsewhere.set(node.id, other);
  }
  return ({ id }) => elsewhere.get(id);
}
