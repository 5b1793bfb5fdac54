import { ALL_DAYS, between, type DaySet, only, union } from '../calendar/day-set.ts';
import { addDays, type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, type Node, type RelationNode, isEphemeral } from '../compile/node.ts';
import { accumulates, isPureSelect } from '../project/storage.ts';
import type { AsOfPlanner } from './as-of.ts';
import { daysNeeded } from './demand.ts';
import { type DraftStep, draftStep, lastStepUpTo, type StepsByNode } from './draft.ts';
import type { Planning } from './planning.ts';

/**
 * Gives each undated or ephemeral node that planned steps read, and that isn't built for them, a step to wait for.
 * Where a day reads the node's select in place of its table, and so rows that its tests haven't seen, that step is dated.
 */
export function addPassingSteps(
  { outline, days }: Planning,
  steps: StepsByNode,
  asOf: AsOfPlanner,
  gates: readonly Node[] = [],
): void {
  const { graph } = outline;
  // The steps of a gate's other nodes stand for the gate as readers.
  const stepsOf = (node: Node): DraftStep[] =>
    awaited.has(node) ? graph.parents(node.id).flatMap((parent) => steps.get(parent) ?? []) : (steps.get(node) ?? []);
  const awaited = new Set(gates.filter(({ id }) => graph.parents(id).some(isEphemeral)));
  const untested = new Map<Node, Set<Day>>();
  for (const { node, day, build } of [...steps.values()].flat().filter(({ dated }) => dated)) {
    const rewound = build ? asOf.rewound(day, build) : [];
    for (const above of asOf.above(node).filter(({ storage }) => isPureSelect(storage))) {
      const isUntested =
        asOf.isBehind(above) || (rewound.length > 0 && asOf.above(above).some((source) => rewound.includes(source)));
      if (isUntested) untested.set(above, (untested.get(above) ?? new Set<Day>()).add(day));
    }
  }

  const read = graph.ancestors([...steps.keys(), ...awaited].map(({ id }) => id));
  for (const node of graph.order.filter(({ id }) => read.has(id)).toReversed()) {
    const readers = graph
      .children(node.id)
      .flatMap(stepsOf)
      .filter(({ action }) => action !== 'describe');
    if (readers.length === 0 || outline.isDaily(node)) continue;
    const own = steps.get(node) ?? [];
    const pass = (day: Day, dated: boolean): DraftStep =>
      draftStep({ node, action: 'pass', day, dated, reason: 'read by other steps' });
    const isPerDay = outline.cadence(node) === 'latest' && isPureSelect(node.storage);
    const passed = isPerDay ? readers.map(({ day }) => day) : [...(untested.get(node) ?? [])];
    const dated = [...new Set(passed)]
      .filter((day) => !own.some((step) => step.dated && step.day === day))
      .map((day) => pass(day, true));
    const whole = isPerDay || own.length > 0 ? own : [pass(days.last, false)];
    steps.set(
      node,
      [...whole, ...dated].sort((a, b) => Number(a.dated) - Number(b.dated) || (a.day < b.day ? -1 : 1)),
    );
  }
}

/** Fills in `after` and `needs` from the graph, and from the days that each step reads. */
export function linkSteps(planning: Planning, steps: StepsByNode): void {
  const { outline } = planning;
  const feedsDays = outline.graph.ancestors(
    [...steps.keys()].filter((node) => outline.isDaily(node)).map(({ id }) => id),
  );
  for (const [node, own] of steps) {
    const parents = outline.graph.parents(node.id).filter((parent) => !outline.isDaily(parent));
    for (const [index, step] of own.entries()) {
      linkToOwnEarlierDays(step, own[index - 1], own[0]);
      for (const parent of parents) {
        const isPerDay = isPureSelect(parent.storage) && (step.dated || outline.cadence(parent) === 'undated');
        if (isPerDay) waitFor(step, steps, parent, step.dated ? only(step.day) : []);
        else waitFor(step, steps, parent, ALL_DAYS);
      }
      linkToInputs(
        planning,
        steps,
        step,
        !step.dated && feedsDays.has(node.id) && isBuildable(node) === (step.action === 'build'),
      );
    }
  }
}

/** The step waits for the node's steps up to the last of these days, and for its undated one in any case. */
export function waitFor(step: DraftStep, steps: StepsByNode, node: Node, days: DaySet): void {
  const last = lastStepUpTo(steps.get(node), days.at(-1)?.to ?? FAR_PAST);
  if (!last) return;
  step.after.add(last);
  step.needs.push({ node, days });
}

function linkToOwnEarlierDays(step: DraftStep, previous: DraftStep | undefined, first: DraftStep | undefined): void {
  if (!previous || !first) return;
  const { node } = step;
  step.after.add(previous);
  if (step.action === 'pass' && !first.dated) step.needs.push({ node, days: [] });
  if (step.action !== 'build') return;
  if (buildsOnEarlierDays(node)) step.needs.push({ node, days: between(FAR_PAST, addDays(step.day, -1)) });
  else if (first.build?.replaces) step.needs.push({ node, days: only(first.day) });
}

/** A full copy says all there is to say of its day. */
function buildsOnEarlierDays({ reads, storage }: Node): boolean {
  return reads.itself || (accumulates(storage) && !(storage.kind === 'snapshot' && storage.strategy === 'full'));
}

/** With `lenient`, the step serves every day of its descendants, so one bad day must not stop it. */
function linkToInputs({ outline, ledger }: Planning, steps: StepsByNode, step: DraftStep, lenient: boolean): void {
  for (const input of outline.dailyInputs(step.node)) {
    const [first] = steps.get(input) ?? [];
    if (!first) continue;
    waitFor(
      step,
      steps,
      input,
      step.dated ? daysOfInput(step, input, ledger.keyOf(input)) : between(FAR_PAST, FAR_FUTURE),
    );
    if (!lenient) continue;
    step.needs.pop();
    if (ledger.of(input).built.isEmpty) step.needs.push({ node: input, days: only(first.day) });
  }
}

function daysOfInput({ day, build }: DraftStep, input: RelationNode, table: string): DaySet {
  if (accumulates(input.storage)) return buildsOnEarlierDays(input) ? between(FAR_PAST, day) : only(day);
  const read = build?.reading.reads.find((each) => each.table === table);
  return union(only(day), read ? daysNeeded(input, read, only(day)) : []);
}
