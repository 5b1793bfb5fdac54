import type { Day } from '../calendar/day.ts';
import { isBuildable, type Node } from '../compile/node.ts';
import type { Situation } from './situation.ts';
import type { StepsByNode } from './step.ts';
import { windowOf } from './traits.ts';

/** The days on which planned steps read a node that the selection doesn't already cover. */
export type Demand = Map<Node, Set<Day>>;

/** Adds what `steps` need of their ancestors to `demand`, and says whether that was anything new. */
export function demandOf(
  { judge, request, behaviour, targets }: Situation,
  steps: StepsByNode,
  demand: Demand,
): boolean {
  const { graph, traits, days: run } = judge.facts;
  const runDays = new Set(request.retry ? [] : run.days);
  const reached = new Map<Node, Set<Day>>();
  let grew = false;
  const ask = (node: Node, day: Day): void => {
    const daily = traits(node).cadence === 'daily';
    if ((daily && judge.ledger.book(node).entries.has(day)) || request.isDeferred?.(node)) return;
    if (targets.has(node) && !request.retry && (!daily || runDays.has(day))) return;
    addDay(reached, node, day);
    const allowed = behaviour.build_parents || targets.has(node);
    if (allowed && isBuildable(node) && addDay(demand, node, day)) grew = true;
  };

  for (const node of graph.order.toReversed()) {
    const built = steps.get(node)?.map(({ day }) => day) ?? [];
    const days = new Set([...built, ...(reached.get(node) ?? [])]);
    if (days.size === 0) continue;
    const own = traits(node);
    const parents = graph.parents(node.id);
    for (const day of days) for (const parent of parents) ask(parent, day);
    // What is built only once reads all of the run's days within its reach.
    for (const day of own.cadence === 'daily' ? [] : built) {
      for (const [input, lookback] of own.inputs) {
        const [from, to] = windowOf(own, lookback, day);
        for (const each of runDays) if (each >= from && each <= to) ask(input, each);
      }
    }
  }
  return grew;
}

function addDay(days: Demand, node: Node, day: Day): boolean {
  const known = days.get(node) ?? new Set();
  days.set(node, known);
  return known.size < known.add(day).size;
}
