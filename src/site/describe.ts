/**
 * The documentation site. This stage turns a project and its warehouse into plain data, `data.ts`, and `page.ts` puts
 * that into one file with the browser app of `app/`.
 */
import type { NodeColumns } from '../analyze/lineage/columns.ts';
import { readRunLog } from '../artifacts/run-log.ts';
import { isTest, labelOf, type Node, type NodeId } from '../compile/node.ts';
import { type Diagnostic, withoutRepeats } from '../diagnostics/diagnostic.ts';
import { readsDay } from '../graph/cadence.ts';
import type { Graph } from '../graph/graph.ts';
import { dayToRender } from '../plan/days.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readBuilds } from './builds.ts';
import { describeColumnsOf } from './columns.ts';
import type { SiteData, SiteNode } from './data.ts';
import { describeEnvironments } from './environments.ts';
import { hiddenBehind, isHidden, withHiddenColumnsNumbered } from './hidden.ts';
import { describeNode } from './node.ts';
import { describeRun, testsOf } from './results.ts';
import { readSqlFacts, type SqlFacts } from './sql.ts';

export type FormatErrors = (errors: readonly Diagnostic[]) => string;

export interface DescribeOptions {
  readonly format: FormatErrors;
  /** It spares the work on unchanged SQL, and has the columns of what is broken now. */
  readonly earlier?: SiteDescription;
  /** A file of data has changed since, which can change columns though no SQL has. */
  readonly dataChanged?: boolean;
}

export interface SiteDescription {
  readonly data: SiteData;
  /** Those in the SQL of the nodes. */
  readonly errors: readonly Diagnostic[];
  readonly sql: ReadonlyMap<Node, SqlFacts>;
  /** Each node's, from the last time that neither it nor anything above it had an error. */
  readonly goodColumns: ReadonlyMap<NodeId, NodeColumns | undefined>;
  /** Another process had the warehouse, so a later try may tell more. */
  readonly wasLocked: boolean;
}

/** Needs nothing to be built, and never waits for the warehouse. */
export async function describeWarehouse(workspace: Workspace, options: DescribeOptions): Promise<SiteDescription> {
  const { project, graph, compiler, invocation } = workspace;
  const { earlier, dataChanged, format } = options;
  const when = dayToRender(project, invocation.startedAt);
  const day = graph.order.some(readsDay) ? when.day : undefined;
  const builds = await readBuilds(workspace);
  const isAlike = !dataChanged && earlier?.wasLocked === builds.wasLocked && earlier.data.day === day;
  const sql = await readSqlFacts(workspace, when, isAlike ? earlier.sql : undefined);
  const broken = [...sql].filter(([, { errors }]) => errors.length > 0);
  const ids = broken.map(([{ id }]) => id);
  const affected = new Set([...ids, ...graph.descendants(ids)]);
  const goodColumns = new Map(
    [...sql].map(([{ id }, { columns }]) => [id, affected.has(id) ? earlier?.goodColumns.get(id) : columns]),
  );

  const nodes = graph.order.flatMap((node): SiteNode[] => {
    if (isTest(node)) return [];
    const facts = sql.get(node);
    const found = goodColumns.get(node.id) ?? facts?.columns;
    const columns = node.kind === 'exposure' ? [] : describeColumnsOf(node, found, graph);
    const declared = describeNode(node, project.name, columns);
    const isUnknown = affected.has(node.id) && node.kind !== 'exposure' && !goodColumns.get(node.id);
    const lacksColumns = isUnknown || found?.unchecked !== undefined || undefined;
    const shown = declared.code === undefined ? undefined : facts;
    return [
      {
        ...declared,
        compiled: shown?.compiled,
        problem: shown && problemOf(node, shown, found, graph),
        lacksColumns,
        tests: isHidden(node) ? [] : testsOf(node.id, graph, builds.tests),
        days: [],
        ...builds.nodes.get(node.id),
      },
    ];
  });
  const overview = compiler.manifest.docs.find(
    ({ name, packageName }) => name === '__overview__' && packageName === project.name,
  );
  const log = readRunLog(project);
  const sharable = broken.flatMap(([node, { errors }]) => (hiddenBehind(node, graph) ? withoutDetails(node) : errors));
  const data: SiteData = {
    name: project.name,
    target: project.target.name,
    generatedAt: new Date().toISOString(),
    overview: overview?.text,
    day,
    notice: builds.notice,
    errors: sharable.length === 0 ? undefined : format(withoutRepeats(sharable)),
    nodes: withHiddenColumnsNumbered(nodes),
    lastRun: log && describeRun(log.lastRun, graph),
    environments: builds.wasLocked ? undefined : await describeEnvironments(workspace),
  };
  const errors = withoutRepeats(broken.flatMap(([, facts]) => facts.errors));
  return { data, errors, sql, goodColumns, wasLocked: builds.wasLocked };
}

function problemOf(node: Node, facts: SqlFacts, columns: NodeColumns | undefined, graph: Graph): string | undefined {
  const problem = facts.problem ?? (columns?.unchecked && `Its columns aren't fully known: ${columns.unchecked}`);
  return problem && hiddenBehind(node, graph) ? 'Not all is known of it. wh check says why.' : problem;
}

function withoutDetails(node: Node): Diagnostic {
  return { code: 'sql-error', message: `The SQL of ${labelOf(node)} has an error.`, hint: 'wh check shows it.' };
}
