import { strayMarks } from './expected.ts';
import { possiblyExposed } from './exposure.ts';
import { leaksOf, mustNotLeak } from './leaks.ts';
import type { Days } from './occasions.ts';
import { followPersonalData, personalIn } from './personal.ts';
import type { Node, NodeId } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { findColumn } from '../engine/relation.ts';
import { analyzeWorkspace } from './setting.ts';
import type { Workspace } from '../workspace/workspace.ts';

export async function refusals(
  workspace: Workspace,
  nodes: readonly Node[],
  options: Days,
): Promise<Map<NodeId, Diagnostic[]>> {
  const suspects = await possiblyExposed(workspace.graph, workspace.compiler, nodes.filter(mustNotLeak), options);
  const refused = new Map<NodeId, Diagnostic[]>();
  if (suspects.length === 0) return refused;
  const findings = await analyzeWorkspace(workspace, suspects, options, 'exposed');
  const data = followPersonalData(findings);
  for (const finding of suspects.flatMap(({ id }) => findings.get(id) ?? [])) {
    const leaks = leaksOf(finding, findings, data);
    // Where a mistake in the model itself is what hides its columns, that mistake is the thing to tell.
    const diagnostics = leaks.flatMap(({ diagnostic, cause }) => (cause === finding ? finding.errors : [diagnostic]));
    if (diagnostics.length > 0) refused.set(finding.node.id, [...new Set(diagnostics)]);
  }
  for (const [id, finding] of findings) {
    const stray = strayMarks(finding);
    const affected = stray.length > 0 ? workspace.graph.descendants([id]).add(id) : undefined;
    for (const suspect of suspects.filter((node) => affected?.has(node.id))) {
      refused.set(suspect.id, [...(refused.get(suspect.id) ?? []), ...stray]);
    }
  }
  return refused;
}

export async function columnsToHide(
  workspace: Workspace,
  node: Node,
  names: readonly string[],
  options: Days,
): Promise<Set<string>> {
  const suspects = await possiblyExposed(workspace.graph, workspace.compiler, [node], options);
  if (suspects.length === 0) return new Set();
  const findings = await analyzeWorkspace(workspace, suspects, options, 'exposed');
  const finding = findings.get(node.id);
  if (!finding) return new Set(names);
  const data = followPersonalData(findings);
  const holds = (name: string | undefined): boolean => personalIn(data, finding, name).some(({ masked }) => !masked);
  // A name that the analysis didn't foresee at all could hold anything that the node reads.
  const unlistedHold = finding.rest ? holds(undefined) : finding.exposed;
  return new Set(names.filter((name) => (findColumn(finding.columns, name) ? holds(name) : unlistedHold)));
}
