import { isBuildable, type Node, type NodeId } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findColumn } from '../../engine/relation.ts';
import { isGuarded, type PersonalMark } from '../../graph/marks.ts';
import type { Change } from '../../ledger/change.ts';
import type { PersonalRecord } from '../../ledger/facts.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { strayMarks } from '../check/expected.ts';
import type { AnalysisOptions } from '../context.ts';
import type { ProjectAnalysis } from '../node-analysis.ts';
import { analyzeProject } from '../project.ts';
import { possiblyExposed } from './exposure.ts';
import { followPersonalData, personalIn } from './flow.ts';
import { leaksOf, leftoverWarnings, mustNotLeak } from './leaks.ts';
import { findLeftovers, recordFor } from './stored.ts';

/** What the guard has to say before a run builds some nodes. */
export interface GuardReport {
  /** The nodes that must not be published, and why. One that can't be shown to be safe is among them. */
  readonly refusals: ReadonlyMap<NodeId, readonly Diagnostic[]>;
  readonly warnings: ReadonlyMap<NodeId, readonly Diagnostic[]>;
  /** What the ledger is to say of a node's new rows. One that no personal data can reach has none. */
  readonly records: ReadonlyMap<NodeId, PersonalRecord>;
  /** What the ledger is to say of rows that are there already. */
  readonly changes: readonly Change[];
}

export type PersonalColumnTest = (node: Node, name: string) => boolean;

export async function guardNodes(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<GuardReport> {
  const { graph } = workspace;
  const suspects = await possiblyExposed(workspace, nodes.filter(isBuildable), options);
  const { analyses, changes } = await analyzeAsStored(workspace, suspects, options);
  const guards = (mark: Pick<PersonalMark, 'kind'>): boolean => isGuarded(mark, workspace.project);
  const [data, guarded] = [followPersonalData(analyses), followPersonalData(analyses, guards)];
  const refusals = new Map<NodeId, Diagnostic[]>();
  const warnings = new Map<NodeId, Diagnostic[]>();
  for (const analysis of suspects.flatMap(({ id }) => analyses.get(id) ?? [])) {
    const leaks = leaksOf(analysis, analyses, guarded);
    // Where a mistake in the model itself is what hides its columns, that mistake is the thing to tell.
    const diagnostics = leaks.flatMap(({ diagnostic, cause }) => (cause === analysis ? analysis.errors : [diagnostic]));
    if (diagnostics.length > 0) refusals.set(analysis.node.id, [...new Set(diagnostics)]);
    warnings.set(analysis.node.id, leftoverWarnings(analysis));
  }
  for (const [id, analysis] of analyses) {
    const stray = strayMarks(analysis, guards);
    const affected = stray.length > 0 ? graph.descendants([id]).add(id) : undefined;
    for (const suspect of suspects.filter((node) => mustNotLeak(node) && affected?.has(node.id))) {
      refusals.set(suspect.id, [...(refusals.get(suspect.id) ?? []), ...stray]);
    }
  }
  return {
    refusals,
    warnings,
    changes,
    records: new Map(suspects.map((node) => [node.id, recordFor(node, data, graph)])),
  };
}

/** Tells whether an output column of one of these nodes may hold unmasked personal data. */
export async function personalColumnTest(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<PersonalColumnTest> {
  const suspects = await possiblyExposed(workspace, nodes, options);
  const { analyses } = await analyzeAsStored(workspace, suspects, options);
  const data = followPersonalData(analyses);
  return (node, name) => {
    const analysis = analyses.get(node.id);
    if (!analysis) return suspects.includes(node);
    const holds = (column: string | undefined): boolean =>
      personalIn(data, analysis, column).some(({ masked }) => !masked);
    if (findColumn(analysis.columns, name)) return holds(name);
    // A name that the analysis didn't foresee at all could hold anything that the node reads.
    return analysis.rest ? holds(undefined) : analysis.exposed;
  };
}

/** The code alone tells which stored columns are left over. If any are, the analysis is repeated with them. */
export async function analyzeAsStored(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<{ analyses: ProjectAnalysis; changes: Change[] }> {
  if (nodes.length === 0) return { analyses: new Map(), changes: [] };
  const analyses = await analyzeProject(workspace, nodes, options, 'exposed');
  const { leftovers, changes } = await findLeftovers(analyses, workspace.graph, options);
  if (leftovers.size === 0) return { analyses, changes };
  return { analyses: await analyzeProject(workspace, nodes, { ...options, leftovers }, 'exposed'), changes };
}
