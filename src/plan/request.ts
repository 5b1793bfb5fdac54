import type { Node } from '../compile/node.ts';
import type { DayRange } from './days.ts';

/** What a command asks of the planner. */
export interface PlanRequest extends DayRange {
  readonly command: 'run' | 'build' | 'seed' | 'snapshot' | 'test';
  /** With the tests that come along. */
  readonly selected: ReadonlySet<Node>;
  /** Tests that were excluded by name, and so gate nothing. */
  readonly excluded?: ReadonlySet<Node> | undefined;
  readonly fullRefresh?: boolean | undefined;
  /** Lets a full refresh drop history that can't be rebuilt. */
  readonly discardHistory?: boolean | undefined;
  /** Extracts past days from a live database again. */
  readonly reload?: boolean | undefined;
  readonly skipTests?: boolean | undefined;
  /** Only what the ledger has as failed or skipped. */
  readonly retry?: boolean | undefined;
  /** Whether a node is read from another environment, and so needn't be built here. */
  readonly isDeferred?: ((node: Node) => boolean) | undefined;
}
