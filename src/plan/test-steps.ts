import { type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import type { Node } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import type { Judge } from './judge.ts';
import { WHOLE } from './ledger.ts';
import { link } from './links.ts';
import { newStep, type StepsByNode } from './step.ts';

/** Steps for tests that run by themselves. `judge` is on the ledger as it will be by then. */
export function addTestSteps(judge: Judge, steps: StepsByNode, tests: readonly Node[]): void {
  const { traits, days } = judge.facts;
  for (const node of tests) {
    const dated =
      node.kind === 'test' && traits(node).cadence === 'latest' && (node.reads.runDate || node.reads.firstDay);
    const testDays = dated ? daysToTest(judge, node) : [days.last];
    steps.set(
      node,
      testDays.map((day) => newStep({ node, action: 'test', day, dated, reason: 'selected' })),
    );
  }
}

/** A test of one day is run for each day that all its inputs have. */
function daysToTest({ facts, ledger }: Judge, test: Node): readonly Day[] {
  const books = [...facts.traits(test).inputs.keys()].map((input) => ledger.book(input));
  const [first] = books;
  if (facts.days.named) return facts.days.days;
  const built = first?.days.filter((day) => books.every(({ entries }) => entries.has(day))) ?? [];
  if (built.length > 0) return built;
  const held = facts.graph.parents(test.id).flatMap((parent) => ledger.book(parent).entries.get(WHOLE)?.day ?? []);
  return [held.sort().at(-1) ?? facts.days.last];
}

/** As in `dbt build`: a model waits for its unit tests, and for each data test that reads only its ancestors. */
export function blockOnTests(graph: Graph, steps: StepsByNode, tests: readonly Node[]): void {
  for (const test of tests) {
    const blocked = test.kind === 'unit_test' ? [graph.node(test.subject)] : nearestCommonDescendants(graph, test);
    for (const node of blocked) {
      if (node.kind === 'test' || node.kind === 'unit_test') continue;
      for (const step of steps.get(node) ?? []) link(step, steps, test, FAR_PAST, FAR_FUTURE);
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
