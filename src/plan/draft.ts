import type { DaySet } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import { labelOf, type Node, type TestNode } from '../compile/node.ts';
import type { Gate, Step } from './step.ts';

/** A step while the plan is being made, when it still holds nodes and other steps. */
export interface DraftStep extends Pick<
  Step,
  'action' | 'day' | 'dated' | 'reason' | 'prerequisite' | 'refusal' | 'build'
> {
  readonly node: Node;
  ifStale?: boolean | undefined;
  readonly gates: { readonly test: TestNode; readonly laterDays: DaySet }[];
  readonly after: Set<DraftStep>;
  readonly needs: { readonly node: Node; readonly days: DaySet }[];
}

export function draftStep(step: Omit<DraftStep, 'gates' | 'after' | 'needs'>): DraftStep {
  return { ...step, gates: [], after: new Set(), needs: [] };
}

/** The steps of each node, in the order of their days. */
export type StepsByNode = Map<Node, DraftStep[]>;

/** The last of a node's steps that bears on `day`. */
export function lastStepUpTo(steps: readonly DraftStep[] | undefined, day: Day): DraftStep | undefined {
  return steps?.[countUpTo(steps, day) - 1];
}

export function countUpTo(steps: readonly DraftStep[], day: Day): number {
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const step = steps[middle];
    if (step && (!step.dated || step.day <= day)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Makes plain data of the steps, each after its prerequisites, so that the list can also be read as the order of a run. */
export function finishSteps(
  drafts: readonly DraftStep[],
  complete: (draft: DraftStep) => Pick<Step, 'cadence' | 'key' | 'asOf'> & { readonly gates: readonly Gate[] },
): Step[] {
  const places = new Map<DraftStep, number>();
  const entered = new Set<DraftStep>();
  for (const start of drafts) {
    const path = [start];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      if (entered.has(step)) {
        if (!places.has(step)) places.set(step, places.size);
        path.pop();
      } else {
        entered.add(step);
        for (const earlier of [...step.after].toReversed()) if (!entered.has(earlier)) path.push(earlier);
      }
    }
  }
  return [...places].map(([draft, index]) => ({
    ...draft,
    ...complete(draft),
    index,
    node: draft.node.id,
    name: labelOf(draft.node),
    after: [...draft.after].flatMap((earlier) => places.get(earlier) ?? []),
    needs: draft.needs.map(({ node, days }) => ({ node: node.id, days })),
  }));
}
