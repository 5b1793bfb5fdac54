import { ALL_DAYS, intersection, listDays } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import { isBuildable, type Node } from '../compile/node.ts';
import { readsDay } from '../graph/cadence.ts';
import type { Graph } from '../graph/graph.ts';
import { WHOLE } from '../ledger/facts.ts';
import { dayColumnOf } from '../project/storage.ts';
import { draftStep, type StepsByNode } from './draft.ts';
import { waitFor } from './links.ts';
import type { Planning } from './planning.ts';

/** Steps for tests that run by themselves. */
export function addTestSteps(planning: Planning, steps: StepsByNode, tests: readonly Node[]): void {
  const { outline, days } = planning;
  for (const node of tests) {
    const countsDays =
      node.kind === 'test' &&
      node.scope.kind === 'day' &&
      node.subject !== undefined &&
      dayColumnOf(outline.graph.node(node.subject).storage) !== undefined;
    const dated = countsDays || (node.kind === 'test' && readsDay(node));
    const testDays = dated ? daysToTest(node, planning) : [days.last];
    steps.set(
      node,
      testDays.map((day) => draftStep({ node, action: 'test', day, dated, reason: 'selected' })),
    );
  }
}

/** A test of one day is run for each day that all its inputs will have. */
function daysToTest(test: Node, { outline, planned, days }: Planning): readonly Day[] {
  if (days.named) return listDays(days.days);
  const [first, ...others] = [...outline.dailyInputs(test)].map((input) => planned.of(input).built.days);
  const built = listDays(others.reduce(intersection, first ?? []));
  if (built.length > 0) return built;
  const held = outline
    .parents(test)
    .filter(isBuildable)
    .flatMap((parent) => planned.of(parent).built.get(WHOLE)?.day ?? []);
  return [held.sort().at(-1) ?? days.last];
}

/** As in `dbt build`: a model waits for its unit tests, and for each data test that reads only its ancestors. */
export function blockOnTests(graph: Graph, steps: StepsByNode, tests: readonly Node[]): void {
  for (const test of tests) {
    const blocked = test.kind === 'unit_test' ? [graph.node(test.subject)] : nearestCommonDescendants(graph, test);
    for (const node of blocked) {
      if (node.kind === 'test' || node.kind === 'unit_test') continue;
      for (const step of steps.get(node) ?? []) waitFor(step, steps, test, ALL_DAYS);
    }
  }
}

function nearestCommonDescendants(graph: Graph, { parents }: Node): Node[] {
  const [first, ...others] = parents;
  if (first === undefined) return [];
  if (others.length === 0) return graph.children(first);
  const below = others.map((id) => graph.descendants([id]));
  const common = new Set([...graph.descendants([first])].filter((id) => below.every((set) => set.has(id))));
  return [...common].map((id) => graph.node(id)).filter((node) => !node.parents.some((id) => common.has(id)));
}
