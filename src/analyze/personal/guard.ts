import { strayMarks } from '../check/expected.ts';
import { possiblyExposed } from './exposure.ts';
import { leaksOf, mustNotLeak } from './leaks.ts';
import type { PersonalMark } from './marks.ts';
import type { AnalysisDays } from '../nodes/variants.ts';
import { followPersonalData, personalIn } from './flow.ts';
import type { Node, NodeId } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findColumn } from '../../engine/relation.ts';
import { analyzeProject } from '../project.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export async function refusals(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisDays,
  guards: (mark: PersonalMark) => boolean,
): Promise<Map<NodeId, Diagnostic[]>> {
  const suspects = await possiblyExposed(workspace.graph, workspace.compiler, nodes.filter(mustNotLeak), options);
  const refused = new Map<NodeId, Diagnostic[]>();
  if (suspects.length === 0) return refused;
  const analyses = await analyzeProject(workspace, suspects, options, 'exposed');
  const data = followPersonalData(analyses, guards);
  for (const analysis of suspects.flatMap(({ id }) => analyses.get(id) ?? [])) {
    const leaks = leaksOf(analysis, analyses, data);
    // Where a mistake in the model itself is what hides its columns, that mistake is the thing to tell.
    const diagnostics = leaks.flatMap(({ diagnostic, cause }) => (cause === analysis ? analysis.errors : [diagnostic]));
    if (diagnostics.length > 0) refused.set(analysis.node.id, [...new Set(diagnostics)]);
  }
  for (const [id, analysis] of analyses) {
    const stray = strayMarks(analysis, guards);
    const affected = stray.length > 0 ? workspace.graph.descendants([id]).add(id) : undefined;
    for (const suspect of suspects.filter((node) => affected?.has(node.id))) {
      refused.set(suspect.id, [...(refused.get(suspect.id) ?? []), ...stray]);
    }
  }
  return refused;
}

export async function personalAmong(
  workspace: Workspace,
  node: Node,
  names: readonly string[],
  options: AnalysisDays,
): Promise<Set<string>> {
  const suspects = await possiblyExposed(workspace.graph, workspace.compiler, [node], options);
  if (suspects.length === 0) return new Set();
  const analyses = await analyzeProject(workspace, suspects, options, 'exposed');
  const analysis = analyses.get(node.id);
  if (!analysis) return new Set(names);
  const data = followPersonalData(analyses);
  const holds = (name: string | undefined): boolean => personalIn(data, analysis, name).some(({ masked }) => !masked);
  // A name that the analysis didn't foresee at all could hold anything that the node reads.
  const unlistedHold = analysis.rest ? holds(undefined) : analysis.exposed;
  return new Set(names.filter((name) => (findColumn(analysis.columns, name) ? holds(name) : unlistedHold)));
}
