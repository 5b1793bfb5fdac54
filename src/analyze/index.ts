/**
 * What can be known of a project without building it: the columns and types of each node, what each column is made of,
 * and where personal data goes. `nodes/` has DuckDB bind each select, and `trace/` follows its names over wh's own tree.
 * The work is imported only where it is needed, so that a project without personal data never pays for it.
 */
import type { RenderedSql } from '../compile/compiler.ts';
import type { Node, NodeId } from '../compile/node.ts';
import { hasMarks, isGuarded, marksOf } from '../graph/marks.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { AnalysisOptions } from './context.ts';
import type { NodeColumns } from './lineage/columns.ts';
import type { GuardReport, PersonalColumnTest } from './personal/guard.ts';

export type { AnalysisOptions, GuardReport, PersonalColumnTest };

export const UNGUARDED: GuardReport = { refusals: new Map(), warnings: new Map(), records: new Map(), changes: [] };

/** Judges `nodes` before they are built. */
export async function guardBuilds(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<GuardReport> {
  const isGuarding = (node: Node): boolean => marksOf(node).some((mark) => isGuarded(mark, workspace.project));
  if (nodes.length === 0 || !workspace.graph.order.some(isGuarding)) return UNGUARDED;
  const { guardNodes } = await import('./personal/guard.ts');
  return guardNodes(workspace, nodes, options);
}

/** Tells of the output columns of these models and tests whether they may hold unmasked personal data. */
export async function findPersonalColumns(
  workspace: Workspace,
  nodes: readonly Node[],
  options: AnalysisOptions,
): Promise<PersonalColumnTest> {
  if (!hasMarks(workspace.graph)) return () => false;
  const { personalColumnTest } = await import('./personal/guard.ts');
  return personalColumnTest(workspace, nodes, options);
}

/** The same for the columns `names` of one node. */
export async function personalColumns(
  workspace: Workspace,
  node: Node,
  names: readonly string[],
  options: AnalysisOptions,
): Promise<Set<string>> {
  const isPersonal = await findPersonalColumns(workspace, [node], options);
  return new Set(names.filter((name) => isPersonal(node, name)));
}

/** Whether any statement of the node could touch personal data, masked or not. Hooks aren't followed, so any may. */
export async function mayReadPersonalData(
  workspace: Workspace,
  node: Node,
  options: AnalysisOptions,
): Promise<boolean> {
  const { pre_hook, post_hook, sql_header } = node.config;
  if (node.kind === 'unit_test') return false;
  if (pre_hook.length + post_hook.length > 0 || sql_header || workspace.compiler.hasMaterialization(node)) return true;
  const { possiblyExposed } = await import('./personal/exposure.ts');
  return (await possiblyExposed(workspace, [node], options)).length > 0;
}

const WITHHELD = '-- This SQL is not shown, because its template fetched personal data and may have written it in.';

/** The SQL as an artifact or the site may have it. */
export async function showableSql(
  workspace: Workspace,
  node: Node,
  { sql, statements = [] }: RenderedSql,
  options: AnalysisOptions,
): Promise<string> {
  if (statements.length === 0 || !hasMarks(workspace.graph)) return sql;
  const { fetchesPersonalData } = await import('./personal/fetched.ts');
  return (await fetchesPersonalData(workspace, node, statements, options)) ? WITHHELD : sql;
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
