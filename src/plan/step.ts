import type { Day } from '../calendar/day.ts';
import type { Node, TestNode } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';

/** Days of a node, both ends included. */
export interface Span {
  readonly node: Node;
  readonly from: Day;
  readonly to: Day;
}

export interface Step {
  readonly node: Node;
  /**
   * - `build` writes the node, runs its gates, and publishes it.
   * - `test` runs a data test or a unit test by itself.
   * - `pass` stands for a node that others read but that isn't written now: it runs its gates and passes failures on.
   * - `describe` only updates comments.
   */
  readonly action: 'build' | 'test' | 'pass' | 'describe';
  /** `run_date`. */
  readonly day: Day;
  /** Whether the step is about `day`, and not about all days at once. */
  readonly dated: boolean;
  readonly reason: string;
  /** The node wasn't selected, but a selected one can't do without it. */
  readonly unselected?: boolean | undefined;
  /** The table is made anew. */
  readonly replaces?: boolean | undefined;
  /** It is planned in case an earlier step changes what it reads, and is dropped if none does. */
  provisional?: boolean | undefined;
  /** It fails with this, and touches nothing. */
  readonly refusal?: Diagnostic | undefined;
  /** The tests that must not fail for it to be published. */
  readonly gates: TestNode[];
  /** It starts once these have ended, however they ended. */
  readonly after: Set<Step>;
  /** It is skipped if a step in one of these failed or was skipped. */
  readonly needs: Span[];
}

export function newStep(step: Omit<Step, 'gates' | 'after' | 'needs'>): Step {
  return { ...step, gates: [], after: new Set(), needs: [] };
}

/** The steps of each node, in the order of their days. */
export type StepsByNode = Map<Node, Step[]>;

/** The last of a node's steps that bears on `day`. */
export function lastStepUpTo(steps: readonly Step[] | undefined, day: Day): Step | undefined {
  let [low, high] = [0, steps?.length ?? 0];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const step = steps?.[middle];
    if (step && (!step.dated || step.day <= day)) low = middle + 1;
    else high = middle;
  }
  return steps?.[low - 1];
}
