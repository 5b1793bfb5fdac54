import { withLoggedResults } from '../artifacts/logged-status.ts';
import { addDays, type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import type { NodeId } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { Graph } from '../graph/graph.ts';
import { type DayStatus, hasCause, shownStateOf, worstOf } from '../inspect/day-status.ts';
import { type NodeStatus, readStatus, type WarehouseStatus } from '../inspect/status.ts';
import { withoutWaiting, withWarehouse } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type DaySpan, OWN_DAY, type SiteNode, type Why } from './data.ts';
import { isHidden, shownNameOf } from './hidden.ts';

type Built = Pick<SiteNode, 'state' | 'why' | 'days' | 'reads'>;

interface Builds {
  readonly nodes: ReadonlyMap<NodeId, Built>;
  readonly tests: WarehouseStatus['tests'];
  readonly notice?: string | undefined;
  readonly wasLocked: boolean;
}

/** What `wh status` says, in the site's shape. */
export async function readBuilds(workspace: Workspace): Promise<Builds> {
  try {
    const read = await withWarehouse(workspace, withoutWaiting(), (warehouse) => readStatus(workspace, warehouse));
    const status = withLoggedResults(read, workspace.project);
    const nodes = new Map(status.nodes.map((each) => [each.node.id, summarise(each, workspace.graph)]));
    const isEmpty = status.nodes.every(({ days }) => [...days.values()].every(({ state }) => state === 'missing'));
    return { nodes, tests: status.tests, notice: isEmpty ? 'Nothing is built yet.' : undefined, wasLocked: false };
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    const [cause] = error.diagnostics;
    const wasLocked = cause?.code === 'locked';
    // The message would tell the page's readers of this machine's paths and servers.
    const why = wasLocked ? 'is in use by another process' : "couldn't be read (wh status says why)";
    const notice = `The warehouse ${why}, so what is built and tested isn't shown.`;
    return { nodes: new Map(), tests: new Map(), notice, wasLocked };
  }
}

function summarise({ node, cadence, days, windows }: NodeStatus, graph: Graph): Built {
  // A day that the next one's reason names too is the cause of both.
  const isOwn = (day: Day, { reason }: DayStatus): boolean =>
    cadence === 'daily' && days.get(addDays(day, 1))?.reason !== reason;
  const whyOf = (day: Day, found: DayStatus): Why => ({
    reason: hasCause(found) ? found.reason.replaceAll(day, isOwn(day, found) ? OWN_DAY : day) : undefined,
    tests: found.failedTests?.map((test) => shownNameOf(test, graph)),
  });
  const spans: DaySpan[] = [];
  for (const [day, found] of days) {
    const [last, state, why] = [spans.at(-1), shownStateOf(found), whyOf(day, found)];
    const isAlike = last?.state === state && last.reason === why.reason && last.tests?.join() === why.tests?.join();
    if (isAlike && addDays(last.to, 1) === day) spans[spans.length - 1] = { ...last, to: day };
    else spans.push({ from: day, to: day, state, ...why });
  }
  const [whole] = cadence === 'undated' ? spans : [];
  return {
    state: worstOf(spans.map(({ state }) => state)),
    why: whole?.reason === undefined ? undefined : { reason: whole.reason, tests: whole.tests },
    days: whole ? [] : spans,
    reads:
      windows === undefined || isHidden(node)
        ? undefined
        : {
            day: windows.day,
            windows: windows.tables.map((table) => ({
              node: table.node.id,
              days: table.days.map(({ from, to }) => ({
                from: from === FAR_PAST ? undefined : from,
                to: to === FAR_FUTURE ? undefined : to,
              })),
            })),
          },
  };
}
