/**
 * What can be known of a project without building it: the columns and types of each node, what each column is made of,
 * and where personal data goes. `nodes/` has DuckDB bind each select, and `trace/` follows its names over wh's own tree.
 * The work is imported only where it is needed, so that a project without personal data never pays for it.
 */
import type { Node, NodeId } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { AnalysisOptions } from './context.ts';
import type { NodeColumns } from './lineage/columns.ts';
import { isGuarded, marksOf, type PersonalMark } from './personal/marks.ts';

export type { AnalysisOptions };

/** Those of `nodes` that must not be published, and why. One that can't be shown to be safe is among them. */
export async function findLeaks(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<Map<NodeId, Diagnostic[]>> {
  const guards = (mark: PersonalMark): boolean => isGuarded(mark, workspace.project);
  if (nodes.length === 0 || !workspace.graph.order.some((node) => marksOf(node).some(guards))) return new Map();
  const { refusals } = await import('./personal/guard.ts');
  return refusals(workspace, nodes, options, guards);
}

/** Those of `names`, the output columns of a model or a test, that may hold unmasked personal data. */
export async function personalColumns(
  workspace: Workspace,
  node: Node,
  names: readonly string[],
  options: AnalysisOptions,
): Promise<Set<string>> {
  if (!hasMarks(workspace)) return new Set();
  const { personalAmong } = await import('./personal/guard.ts');
  return personalAmong(workspace, node, names, options);
}

/** The columns of every source, seed and model, or of `nodes` and all that they read. It opens no warehouse. */
export async function describeColumns(
  workspace: Workspace,
  options: AnalysisOptions,
  nodes?: readonly Node[],
): Promise<Map<NodeId, NodeColumns>> {
  const [{ analyzeProject }, { columnFacts }] = await Promise.all([
    import('./project.ts'),
    import('./lineage/columns.ts'),
  ]);
  const wanted = nodes ?? workspace.graph.order.filter(({ kind }) => kind !== 'test');
  return columnFacts(await analyzeProject(workspace, wanted, options, 'all'));
}

function hasMarks({ graph }: Workspace): boolean {
  return graph.order.some((node) => marksOf(node).length > 0);
}
