import type { Node } from '../compile/node.ts';
import { readsDay } from '../graph/cadence.ts';
import { renderDay } from '../plan/days.ts';
import { readRunLog } from '../artifacts/run-log.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readBuilds } from './builds.ts';
import { describeColumnsOf } from './columns.ts';
import type { SiteData, SiteNode } from './data.ts';
import { describeNode } from './node.ts';
import { describeRun, isTest, testsOf } from './results.ts';
import { readSqlFacts, type SqlFacts } from './sql.ts';

export interface Description {
  readonly data: SiteData;
  readonly sql: ReadonlyMap<Node, SqlFacts>;
  /** Another process had the warehouse, so a later try may tell more. */
  readonly wasLocked: boolean;
}

/** Needs nothing to be built, and never waits for the warehouse. `earlier` spares the work on unchanged SQL. */
export async function describeWarehouse(workspace: Workspace, earlier?: Description): Promise<Description> {
  const { project, graph, compiler, invocation } = workspace;
  const when = renderDay(project, invocation.startedAt);
  const day = graph.order.some(readsDay) ? when.day : undefined;
  const builds = await readBuilds(workspace);
  const isAlike = earlier?.wasLocked === builds.wasLocked && earlier.data.day === day;
  const sql = await readSqlFacts(workspace, when, isAlike ? earlier.sql : undefined);
  const log = readRunLog(project);
  const nodes = graph.order.flatMap((node): SiteNode[] => {
    if (isTest(node)) return [];
    const facts = sql.get(node);
    const columns = node.kind === 'exposure' ? [] : describeColumnsOf(node, facts?.columns, graph);
    const declared = describeNode(node, project.name, columns);
    const shown = declared.code === undefined ? undefined : facts;
    const unchecked = shown?.columns?.unchecked;
    const problem = shown?.problem ?? (unchecked && `Its columns aren't fully known: ${unchecked}`);
    const tests = testsOf(node.id, graph, log);
    return [{ ...declared, compiled: shown?.compiled, problem, tests, days: [], ...builds.nodes.get(node.id) }];
  });
  const overview = compiler.manifest.docs.find(
    ({ name, packageName }) => name === '__overview__' && packageName === project.name,
  );
  const data: SiteData = {
    name: project.name,
    target: project.target.name,
    generatedAt: new Date().toISOString(),
    overview: overview?.text,
    day,
    notice: builds.notice,
    nodes,
    lastRun: log && describeRun(log.lastRun, graph),
  };
  return { data, sql, wasLocked: builds.wasLocked };
}
