import { addDays } from '../calendar/day.ts';
import type { NodeId } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { withoutWaiting, withWarehouse } from '../workspace/connect.ts';
import { type NodeStatus, readStatus } from '../inspect/status.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { BuildState, DaySpan, SiteNode } from './data.ts';

interface Builds {
  readonly nodes: ReadonlyMap<NodeId, Pick<SiteNode, 'state' | 'days'>>;
  readonly notice?: string | undefined;
  readonly wasLocked: boolean;
}

export async function readBuilds(workspace: Workspace): Promise<Builds> {
  try {
    const status = await withWarehouse(workspace, withoutWaiting(), (warehouse) => readStatus(workspace, warehouse));
    const nodes = new Map(status.nodes.map((each) => [each.node.id, summarise(each)]));
    const isEmpty = status.nodes.every(({ days }) => [...days.values()].every(({ state }) => state === 'missing'));
    return { nodes, notice: isEmpty ? 'Nothing is built yet.' : undefined, wasLocked: false };
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    const [cause] = error.diagnostics;
    const wasLocked = cause?.code === 'locked';
    // The message would tell the page's readers of this machine's paths and servers.
    const why = wasLocked ? 'is in use by another process' : "couldn't be read (wh status says why)";
    return { nodes: new Map(), notice: `The warehouse ${why}, so what is built isn't shown.`, wasLocked };
  }
}

const WORST_FIRST: readonly BuildState[] = ['failed', 'stale', 'missing', 'older', 'built'];

function summarise({ cadence, days }: NodeStatus): Pick<SiteNode, 'state' | 'days'> {
  const spans: DaySpan[] = [];
  for (const [day, { state }] of days) {
    const last = spans.at(-1);
    if (last?.state === state && addDays(last.to, 1) === day) spans[spans.length - 1] = { ...last, to: day };
    else spans.push({ from: day, to: day, state });
  }
  return {
    state: WORST_FIRST.find((state) => spans.some((span) => span.state === state)),
    days: cadence === 'undated' ? [] : spans,
  };
}
