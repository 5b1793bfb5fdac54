import type { Node } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import type { Unfinished } from '../ledger/facts.ts';
import { type DayState, isDue } from '../plan/staleness.ts';
import { SHOWN_STATES, type ShownState } from './shown-states.ts';

/** A day as the terminal and the site tell of it. */
export interface DayStatus extends DayState {
  /** Those that kept its last build from being published. */
  readonly failedTests?: readonly Node[] | undefined;
  /** The last run that came to it passed it over. */
  readonly skipped?: boolean | undefined;
}

export function shownStateOf({ state, cause, archived, copiedOn }: DayState): ShownState {
  if (state === 'older') return cause === 'code' ? 'older code' : 'older input';
  return archived ? 'archived' : copiedOn ? 'late copy' : state;
}

export function worstOf(states: readonly ShownState[]): ShownState | undefined {
  return SHOWN_STATES.findLast((state) => states.includes(state));
}

/** Whether its reason says more than its state does. */
export function hasCause(status: DayStatus): boolean {
  return status.skipped === true || !['built', 'missing', 'expired'].includes(shownStateOf(status));
}

/** A day that is due is told with what became of the last try at it. */
export function withLastTry(state: DayState, tried: Unfinished | undefined, graph: Graph): DayStatus {
  if (tried?.reason === undefined || !isDue(state)) return state;
  if (tried.how === 'skipped') return { ...state, skipped: true, reason: `skipped, because ${tried.reason}` };
  if (state.state !== 'failed') return state;
  const failed = Object.entries(tried.tests ?? {}).filter(([, { status }]) => status === 'fail' || status === 'error');
  const failedTests = failed.flatMap(([id]) => graph.nodes.get(id) ?? []);
  return { ...state, reason: tried.reason, failedTests: failedTests.length > 0 ? failedTests : undefined };
}
