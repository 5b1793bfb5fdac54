import type { Node } from '../compile/node.ts';
import type { Behaviour } from '../project/behaviour.ts';
import type { Judge } from './judge.ts';
import type { PlanRequest } from './request.ts';

/** All that the planner decides from. */
export interface Situation {
  /** On the ledger as it is. */
  readonly judge: Judge;
  readonly request: PlanRequest;
  readonly behaviour: Behaviour;
  /** The selected nodes that the command builds. */
  readonly targets: ReadonlySet<Node>;
  readonly existing: ReadonlySet<Node>;
}
