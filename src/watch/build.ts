import type { Day } from '../calendar/day.ts';
import { isBuildable, type Node, type NodeId, type RelationNode } from '../compile/node.ts';
import type { Warehouse } from '../engine/engine.ts';
import { hasMarks } from '../graph/marks.ts';
import { openJournal } from '../plan/survey.ts';
import { planRun } from '../run/prepare.ts';
import { withSession } from '../workspace/connect.ts';
import type { Outcome } from '../run/outcome.ts';
import type { RunRequest } from '../run/request.ts';
import { run } from '../run/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Backlog } from './backlog.ts';
import { heldBack, restatedDays } from './history.ts';
import type { WatchListener } from './listener.ts';
import { previewOf, type Shape, shapeBefore } from './preview.ts';

export interface Round {
  readonly workspace: Workspace;
  readonly warehouse: Warehouse;
  readonly backlog: Backlog;
  readonly listener: WatchListener;
  readonly day: Day;
  readonly signal: AbortSignal;
  readonly warnError: boolean;
}

const MOST_PREVIEWS = 3;

/** As a plain run, unless the day was named or that would restate history. Then it is for the one day. */
export async function buildFirst(round: Round, nodes: readonly Node[], dayIsNamed: boolean): Promise<void> {
  const { workspace, warehouse, listener, day, signal } = round;
  const { test_before_publish, build_parents } = workspace.project.behaviour;
  const selected = await withoutHeldBack(round, nodes);
  // Where tests are gates, what is up to date has passed them.
  const plain: RunRequest = {
    command: test_before_publish && build_parents ? 'run' : 'build',
    selected,
    signal,
    leavesExtracts: true,
  };
  let request: RunRequest = dayIsNamed ? { ...plain, from: day, to: day } : plain;
  if (!dayIsNamed) {
    const { plan, journal } = await planRun(workspace, warehouse, plain);
    const [first, ...others] = restatedDays(plan, journal.ledger, day);
    if (first !== undefined) {
      const days = others.length === 0 ? `${first} is` : `${others.length + 1} days from ${first} on are`;
      listener.remark(`${days} stale and left so. To catch up: wh run`);
      const due = plan.steps
        .filter((step) => !step.dated || step.day === day)
        .map(({ node }) => workspace.graph.node(node));
      request = { ...plain, selected: new Set(due.filter((node) => selected.has(node))), from: day, to: day };
    }
  }
  if (request.selected.size > 0 || nodes.length === 0) await build(round, request);
}

/** Builds and tests `work` for the day, and shows what became of the nodes that were edited. */
export async function buildEdits(round: Round, work: ReadonlySet<Node>): Promise<void> {
  const { workspace, warehouse, backlog, listener, day, signal } = round;
  const selected = await withoutHeldBack(round, work);
  const shown = toShow(workspace, selected, backlog.edited);
  const before = new Map<Node, Shape | undefined>();
  await withSession(warehouse, async (session) => {
    for (const node of shown) before.set(node, await shapeBefore(session, node, day));
  });

  const outcomes = await build(round, { command: 'build', selected, from: day, to: day, signal, leavesExtracts: true });
  const published = outcomes.filter(({ node, status }) => status === 'success' && before.has(node));
  const ledger = hasMarks(workspace.graph) ? (await openJournal(workspace, warehouse)).ledger : undefined;
  await withSession(warehouse, async (session) => {
    for (const node of shown.filter((each) => published.some((outcome) => outcome.node === each))) {
      // A materialization of the project's own may make no table.
      if (signal.aborted || !(await session.kindOf(node.relation))) continue;
      listener.previewed(await previewOf(workspace, session, node, day, before.get(node), ledger));
    }
  });
}

async function withoutHeldBack({ workspace, warehouse, listener }: Round, nodes: Iterable<Node>): Promise<Set<Node>> {
  const held = await heldBack(workspace, warehouse, nodes);
  for (const remark of held.values()) listener.remark(remark);
  return new Set([...nodes].filter((node) => !held.has(node)));
}

/** The most upstream of the edited nodes, since that is where an edit of a shared macro or setting shows first. */
function toShow({ graph }: Workspace, selected: ReadonlySet<Node>, edited: ReadonlySet<NodeId>): RelationNode[] {
  return graph.order
    .filter((node) => edited.has(node.id) && selected.has(node))
    .filter(isBuildable)
    .slice(0, MOST_PREVIEWS);
}

async function build(
  { workspace, warehouse, backlog, listener, warnError }: Round,
  request: RunRequest,
): Promise<readonly Outcome[]> {
  const report = listener.building(workspace, request);
  try {
    const result = await run(workspace, warehouse, { ...request, warnError, leavesOldDays: true }, report);
    backlog.settle(request.selected, result.outcomes, request.signal.aborted);
    report.finish(result);
    return result.outcomes;
  } finally {
    report.close();
  }
}
