import { showableSql } from '../analyze/index.ts';
import { columnFacts, type NodeColumns } from '../analyze/lineage/columns.ts';
import type { ProjectAnalysis } from '../analyze/node-analysis.ts';
import { analyzeProject } from '../analyze/project.ts';
import type { RenderOptions } from '../compile/compiler.ts';
import { isEphemeral, isPython, isTest, labelOf, type Node } from '../compile/node.ts';
import { type Diagnostic, WhError } from '../diagnostics/diagnostic.ts';
import { hasSql } from '../inspect/compile.ts';
import { tokenize, type SqlDialect } from '../sql/index.ts';
import { withLazySession, withoutWaiting } from '../workspace/connect.ts';
import { analysisOptionsOf } from '../run/context.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isHidden } from './hidden.ts';

/** What compiling and analysing a node tell. This is nearly all the work of making the site. */
export interface SqlFacts {
  readonly columns: NodeColumns | undefined;
  /** As `wh check` finds them. */
  readonly errors: readonly Diagnostic[];
  readonly compiled?: string;
  readonly problem?: string;
}

/** Those of `known` are kept for the nodes that haven't changed and read nothing that has. */
export async function readSqlFacts(
  workspace: Workspace,
  when: Pick<RenderOptions, 'day' | 'isFirstDay'>,
  known: ReadonlyMap<Node, SqlFacts> = new Map(),
): Promise<Map<Node, SqlFacts>> {
  const { graph } = workspace;
  const facts = new Map<Node, SqlFacts>();
  const changed: Node[] = [];
  for (const node of graph.order.filter((each) => !isTest(each))) {
    const kept = graph.parents(node.id).every((parent) => facts.has(parent)) && known.get(node);
    if (kept) facts.set(node, kept);
    else changed.push(node);
  }
  if (changed.length === 0) return facts;
  await withLazySession(workspace, withoutWaiting(), async (session) => {
    const options = { ...when, session };
    const analyses = await analyse(workspace, changed, options);
    const columns = columnFacts(analyses);
    for (const node of changed) {
      // A description that has outlived its column is common, and the columns are known all the same.
      const errors = (analyses.get(node.id)?.errors ?? []).filter(({ code }) => code !== 'unknown-documented-column');
      facts.set(node, { columns: columns.get(node.id), errors, ...(await compile(workspace, node, options)) });
    }
  });
  return facts;
}

/** The warehouse is asked only about tables that something else fills, and the analysis can do without the answer. */
function analyse(
  workspace: Workspace,
  nodes: readonly Node[],
  { day, session }: RenderOptions,
): Promise<ProjectAnalysis> {
  return analyzeProject(
    workspace,
    nodes,
    {
      day,
      describeTable: async (relation) => {
        try {
          return await analysisOptionsOf(await session(), day).describeTable?.(relation);
        } catch (error) {
          if (error instanceof WhError) return undefined;
          throw error;
        }
      },
    },
    'all',
  );
}

async function compile(
  workspace: Workspace,
  node: Node,
  options: RenderOptions,
): Promise<Pick<SqlFacts, 'compiled' | 'problem'>> {
  if (node.unsupported !== undefined) return { problem: node.unsupported };
  if (!hasSql(node) || isPython(node)) return {};
  // The select of an ephemeral model would otherwise be part of its readers' SQL.
  const substitute = (other: Node): string | undefined =>
    other !== node && isEphemeral(other) && isHidden(other) ? `${labelOf(other)} /* not shown */` : undefined;
  try {
    const rendered = await workspace.compiler.render(node, { ...options, substitute, asWritten: true });
    const sql = await showableSql(workspace, node, rendered, { day: options.day });
    return { compiled: withoutBlankRuns(sql, rendered.dialect ?? workspace.engine.dialect.syntax) };
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return { problem: `Its SQL couldn't be compiled: ${error.message}` };
  }
}

/** Jinja's tags leave empty lines behind. Those inside a quoted text are part of the query, and stay. */
function withoutBlankRuns(sql: string, dialect: SqlDialect): string {
  return tokenize(sql, dialect, { trivia: true })
    .map(({ kind, text }) => (kind === 'space' ? text.replace(/\n(?:[ \t]*\n){2,}/g, '\n\n') : text))
    .join('')
    .trim();
}
