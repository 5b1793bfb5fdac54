import { type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, type Node } from '../compile/node.ts';
import { isPureSelect, accumulates } from '../project/storage.ts';
import type { Judge } from './judge.ts';
import { lastStepUpTo, newStep, type Step, type StepsByNode } from './step.ts';
import { windowOf } from './traits.ts';

/** Gives each undated or ephemeral node that planned steps read, and that isn't built for them, a step to wait for. */
export function addPassingSteps({ facts: { graph, traits, days } }: Judge, steps: StepsByNode): void {
  const read = graph.ancestors([...steps.keys()].map(({ id }) => id));
  for (const node of graph.order.filter(({ id }) => read.has(id)).toReversed()) {
    const readers = graph
      .children(node.id)
      .flatMap((child) => steps.get(child) ?? [])
      .filter(({ action }) => action !== 'describe');
    if (readers.length === 0) continue;
    const { cadence } = traits(node);
    if (cadence === 'daily') continue;
    const own = steps.get(node) ?? [];
    const pass = (day: Day, dated: boolean): Step =>
      newStep({ node, action: 'pass', day, dated, reason: 'read by other steps' });
    if (!isReadPerDay(node, cadence)) {
      if (own.length === 0) steps.set(node, [pass(days.last, false)]);
      continue;
    }
    const passed = new Set(readers.map(({ day }) => day).filter((day) => !own.some((step) => step.day === day)));
    steps.set(
      node,
      [...own, ...[...passed].map((day) => pass(day, true))].sort((a, b) => (a.day < b.day ? -1 : 1)),
    );
  }
}

/** Such a node stands for another select on each day. */
function isReadPerDay(node: Node, cadence: string): boolean {
  return cadence === 'latest' && isPureSelect(node.storage);
}

/** Fills in `after` and `needs` from the graph. `judge` is on the ledger as it is before the run. */
export function linkSteps(judge: Judge, steps: StepsByNode): void {
  const { graph, traits } = judge.facts;
  const feedsDays = graph.ancestors(
    [...steps.keys()].filter((node) => traits(node).cadence === 'daily').map(({ id }) => id),
  );
  for (const [node, own] of steps) {
    const parents = graph.parents(node.id);
    for (const [index, step] of own.entries()) {
      linkToOwnEarlierDays(step, own[index - 1], own[0]);
      for (const parent of parents) {
        const { cadence } = traits(parent);
        if (cadence === 'daily') continue;
        if (isReadPerDay(parent, cadence) && step.dated) link(step, steps, parent, step.day, step.day);
        else link(step, steps, parent, FAR_PAST, FAR_FUTURE);
      }
      linkToInputs(
        judge,
        steps,
        step,
        !step.dated && feedsDays.has(node.id) && isBuildable(node) === (step.action === 'build'),
      );
    }
  }
}

export function link(step: Step, steps: StepsByNode, node: Node, from: Day, to: Day): void {
  const last = lastStepUpTo(steps.get(node), to);
  if (!last) return;
  step.after.add(last);
  step.needs.push({ node, from, to });
}

function linkToOwnEarlierDays(step: Step, previous: Step | undefined, first: Step | undefined): void {
  if (!previous || !first) return;
  const { node } = step;
  step.after.add(previous);
  if (step.action !== 'build') return;
  if (buildsOnEarlierDays(node)) step.needs.push({ node, from: FAR_PAST, to: previous.day });
  else if (first.replaces) step.needs.push({ node, from: first.day, to: first.day });
}

/** A full copy says all there is to say of its day. */
function buildsOnEarlierDays(node: Node): boolean {
  return node.reads.itself || (accumulates(node.storage) && node.config.strategy !== 'full');
}

/** With `lenient`, the step serves every day of its descendants, so one bad day must not stop it. */
function linkToInputs({ facts, ledger }: Judge, steps: StepsByNode, step: Step, lenient: boolean): void {
  const traits = facts.traits(step.node);
  for (const [input, lookback] of traits.inputs) {
    const [from, to] = step.dated ? windowOf(traits, lookback, step.day) : [FAR_PAST, FAR_FUTURE];
    link(step, steps, input, buildsOnEarlierDays(input) && accumulates(input.storage) ? FAR_PAST : from, to);
    const [first] = steps.get(input) ?? [];
    if (!lenient || !first) continue;
    step.needs.pop();
    if (ledger.book(input).entries.size === 0) step.needs.push({ node: input, from: first.day, to: first.day });
  }
}
