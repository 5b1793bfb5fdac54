import type { NodeColumns } from './columns.ts';
import { marksOf } from './marks.ts';
import type { Day } from '../calendar/day.ts';
import type { Node, NodeId } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Column, Relation } from '../engine/relation.ts';
import type { Workspace } from '../workspace/workspace.ts';

// The analysis is imported only where it is needed, so that a project without personal data never pays for it.

export interface AnalysisOptions {
  readonly day: Day;
  /** The other days that are built, for templates that branch on the date. */
  readonly days?: readonly Day[] | undefined;
  /** The columns of a table in the open warehouse. Undefined if it doesn't exist. */
  readonly describeTable?: ((relation: Relation) => Promise<readonly Column[] | undefined>) | undefined;
}

/** Those of `nodes` that must not be published, and why. One that can't be shown to be safe is among them. */
export async function findLeaks(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<Map<NodeId, Diagnostic[]>> {
  if (nodes.length === 0 || !hasMarks(workspace)) return new Map();
  const { refusals } = await import('./guard.ts');
  return refusals(workspace, nodes, options);
}

/** Those of `names`, the output columns of a model or a test, that may hold unmasked personal data. */
export async function personalColumns(
  workspace: Workspace,
  node: Node,
  names: readonly string[],
  options: AnalysisOptions,
): Promise<Set<string>> {
  if (!hasMarks(workspace)) return new Set();
  const { columnsToHide } = await import('./guard.ts');
  return columnsToHide(workspace, node, names, options);
}

/** The columns of every source, seed and model, or of `nodes` and all that they read. It opens no warehouse. */
export async function describeColumns(
  workspace: Workspace,
  options: AnalysisOptions,
  nodes?: readonly Node[],
): Promise<Map<NodeId, NodeColumns>> {
  const [{ analyzeWorkspace }, { columnFacts }] = await Promise.all([import('./setting.ts'), import('./columns.ts')]);
  const wanted = nodes ?? workspace.graph.order.filter(({ kind }) => kind !== 'test');
  return columnFacts(await analyzeWorkspace(workspace, wanted, options, 'all'));
}

function hasMarks({ graph }: Workspace): boolean {
  return graph.order.some((node) => marksOf(node).length > 0);
}
