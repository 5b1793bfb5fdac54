import type { NodeColumns } from '../analyze/columns.ts';
import type { RenderOptions } from '../compile/compiler.ts';
import type { NodeId } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { readsDay } from '../graph/cadence.ts';
import { renderDay } from '../plan/days.ts';
import { describeColumns } from '../run/analysis.ts';
import { withLazySession } from '../run/connect.ts';
import { readRunLog } from '../run/run-log.ts';
import type { Workspace } from '../run/workspace.ts';
import { readBuilds, withoutWaiting } from './builds.ts';
import type { SiteData, SiteNode } from './data.ts';
import { describeNode, type PageNode } from './node.ts';
import { describeRun, isTest, testsOf } from './results.ts';

export interface Description {
  readonly data: SiteData;
  /** Another process had the warehouse, so a later try may tell more. */
  readonly wasLocked: boolean;
}

/** Needs nothing to be built, and never waits for the warehouse. */
export async function describeWarehouse(workspace: Workspace): Promise<Description> {
  const { project, graph, compiler } = workspace;
  const { day, isFirstDay } = renderDay(project, new Date());
  const builds = await readBuilds(workspace);
  const log = readRunLog(project);
  const nodes: SiteNode[] = [];
  await withLazySession(workspace, withoutWaiting(), async (session) => {
    const columns = await analyse(workspace, { day, isFirstDay, session });
    for (const node of graph.order) {
      if (isTest(node)) continue;
      const found = columns.get(node.id);
      const declared = describeNode(node, project.name, found);
      const { compiled, problem } =
        declared.code === undefined ? {} : await compile(workspace, node, { day, isFirstDay, session });
      const unchecked =
        declared.code !== undefined && found?.unchecked && `Its columns aren't fully known: ${found.unchecked}`;
      nodes.push({
        ...declared,
        compiled,
        problems: [problem ?? (unchecked || [])].flat(),
        tests: testsOf(node.id, graph, log),
        days: [],
        ...builds.nodes.get(node.id),
      });
    }
  });
  const data: SiteData = {
    name: project.name,
    target: project.target.name,
    generatedAt: new Date().toISOString(),
    overview: compiler.manifest.docs.find(
      ({ name, packageName }) => name === '__overview__' && packageName === project.name,
    )?.text,
    day: graph.order.some(readsDay) ? day : undefined,
    notice: builds.notice,
    nodes,
    lastRun: log && describeRun(log.lastRun, graph),
  };
  return { data, wasLocked: builds.wasLocked };
}

/** The warehouse is asked only about tables that something else fills. */
function analyse(workspace: Workspace, { day, session }: RenderOptions): Promise<Map<NodeId, NodeColumns>> {
  return describeColumns(workspace, {
    day,
    describeTable: async (relation) => {
      try {
        const reader = await session();
        return await reader.describe(`select * from ${reader.read(relation)}`);
      } catch (error) {
        if (error instanceof WhError) return undefined;
        throw error;
      }
    },
  });
}

async function compile(
  { compiler }: Workspace,
  node: PageNode,
  options: RenderOptions,
): Promise<{ compiled?: string; problem?: string }> {
  if (node.unsupported !== undefined) return { problem: node.unsupported };
  try {
    const { sql } = await compiler.render(node, options);
    return { compiled: withoutBlankRuns(sql) };
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return { problem: `Its SQL couldn't be compiled: ${error.message}` };
  }
}

/** Jinja's tags leave empty lines behind. Those inside a quoted text are part of the query, and stay. */
function withoutBlankRuns(sql: string): string {
  return sql.replace(/(--.*|'[^']*'|"[^"]*")|\n(?:[ \t]*\n){2,}/g, (_, kept?: string) => kept ?? '\n\n').trim();
}
