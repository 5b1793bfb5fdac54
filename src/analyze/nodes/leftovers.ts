import { isBuildable } from '../../compile/node.ts';
import { findColumn } from '../../engine/relation.ts';
import type { AnalysisContext } from '../context.ts';
import type { NodeAnalysis } from '../node-analysis.ts';
import { CONSTANT } from '../trace/value.ts';

/** Gives the node the columns that its table has besides those of its select, in the table's order, as a star finds them. */
export async function withLeftovers(
  { leftovers, binder }: AnalysisContext,
  analysis: NodeAnalysis,
): Promise<NodeAnalysis> {
  const { node } = analysis;
  const left = leftovers?.get(node.id);
  if (!left || !isBuildable(node)) return analysis;
  const columns = [
    ...left.columns.map(
      ({ name, type }) =>
        findColumn(analysis.columns, name) ?? { name, type: binder.native ? type : undefined, value: CONSTANT },
    ),
    ...analysis.columns.filter(({ name }) => !findColumn(left.columns, name)),
  ];
  await binder.declare(node.relation, columns);
  return { ...analysis, columns, exposed: true, leftovers: left.personal };
}
