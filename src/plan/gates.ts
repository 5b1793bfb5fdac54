import { between, type DaySet, intersection } from '../calendar/day-set.ts';
import { addDays, type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, isEphemeral, type Node, type TestNode } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import { isPureSelect } from '../project/storage.ts';
import type { AsOfPlanner } from './as-of.ts';
import { countUpTo, type DraftStep, lastStepUpTo, type StepsByNode } from './draft.ts';
import type { Planning } from './planning.ts';

/** The tests that may hold back a build. Where `run` runs no tests, they are those that `build` would run anyway. */
export function gateTests({ workspace, request, outline, existing }: Planning, steps: StepsByNode): TestNode[] {
  const { test_before_publish: isAlways, safeguards } = workspace.project.behaviour;
  const { command, selected, excluded, skipTests, passedBefore } = request;
  if (skipTests || steps.size === 0) return [];
  const tests = outline.graph.order.filter((node) => node.kind === 'test');
  if (isAlways) return tests.filter((test) => !excluded?.has(test));
  if (command !== 'build' || !safeguards.test_before_publish) return [];
  // One that reads a missing table runs by itself, to fail as it does in dbt.
  const isMissing = (node: Node): boolean =>
    node.kind !== 'source' && isBuildable(node) && !existing.has(node) && !steps.has(node);
  return tests.filter(
    (test) => (selected.has(test) || passedBefore?.has(test.id)) && !outline.above(test, isEphemeral).some(isMissing),
  );
}

/**
 * The graph's order, changed where it can be so that a test's subject comes after the other nodes that the test
 * reads: an order with an unknown customer should stop the orders, not the customers.
 */
export function rankNodes(graph: Graph, tests: readonly TestNode[]): Map<Node, number> {
  const preferredAfter = new Map<Node, Node[]>();
  for (const { subject, parents } of tests) {
    if (subject === undefined || parents.length < 2) continue;
    const others = parents.filter((id) => id !== subject).map((id) => graph.node(id));
    preferredAfter.set(graph.node(subject), [...(preferredAfter.get(graph.node(subject)) ?? []), ...others]);
  }
  const ranks = new Map<Node, number>();
  const waiting = new Map(graph.order.map((node) => [node, graph.parents(node.id).length]));
  const ready = graph.order.filter((node) => waiting.get(node) === 0);
  const heldBack: Node[] = [];
  const isFree = (node: Node): boolean => preferredAfter.get(node)?.every((other) => ranks.has(other)) ?? true;
  for (let next = 0; next < ready.length || heldBack.length > 0;) {
    const fresh = ready[next];
    if (fresh) next++;
    if (fresh && !isFree(fresh)) {
      heldBack.push(fresh);
      continue;
    }
    const [node] = fresh ? [fresh] : heldBack.splice(Math.max(0, heldBack.findIndex(isFree)), 1);
    if (!node) break;
    ranks.set(node, ranks.size);
    for (const child of graph.children(node.id)) {
      waiting.set(child, (waiting.get(child) ?? 0) - 1);
      if (waiting.get(child) === 0) ready.push(child);
    }
  }
  return ranks;
}

/** Makes each test a gate of the last of its nodes to be built, day by day, and gives those that gate something. */
export function addGates(
  planning: Planning,
  steps: StepsByNode,
  tests: readonly TestNode[],
  ranks: ReadonlyMap<Node, number>,
  asOf: AsOfPlanner,
): Set<Node> {
  const { graph } = planning.outline;
  const canBeGated = (step: DraftStep): boolean => isUntested(step, asOf);
  const gating = new Set<Node>();
  for (const test of tests) {
    const parents = graph.parents(test.id).sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    for (const [index, parent] of parents.entries()) {
      const candidates = steps.get(parent)?.filter(canBeGated) ?? [];
      const [earlier, later] = [parents.slice(0, index), parents.slice(index + 1)];
      // A descendant is behind until it is rebuilt, and then the test gates that.
      if (candidates.length === 0 || (later.length > 0 && graph.ancestors(later.map(({ id }) => id)).has(parent.id)))
        continue;
      for (const step of candidates) {
        const isGatedToo = (other: Node): boolean => {
          const last = lastStepUpTo(steps.get(other), reachOf(step));
          return (
            last !== undefined && canBeGated(last) && (!last.dated || last.day >= (step.dated ? step.day : FAR_PAST))
          );
        };
        if (later.some(isGatedToo)) continue;
        step.gates.push({ test, laterDays: laterDaysOf(step, test, steps, planning) });
        gating.add(test);
        for (const other of earlier) waitFor(step, lastStepUpTo(steps.get(other), reachOf(step)));
      }
    }
  }
  return gating;
}

/** A table that is only read was tested when it was built. What is computed as it is read has no other time. */
function isUntested({ action, node, dated }: DraftStep, asOf: AsOfPlanner): boolean {
  if (action !== 'pass') return action === 'build';
  return (
    !isBuildable(node) || (dated ? isPureSelect(node.storage) : node.storage.kind === 'view' && asOf.isBehind(node))
  );
}

/**
 * A build in order would have run the test on each later day with this day's new rows. Those that are built already
 * are tested now, up to the next that a step of this plan will test.
 */
function laterDaysOf(step: DraftStep, test: TestNode, steps: StepsByNode, { outline, ledger }: Planning): DaySet {
  if (step.action !== 'build' || !outline.isDaily(step.node) || step.build?.replaces) return [];
  const inputs = [...outline.dailyInputs(test)];
  const [next] = inputs
    .flatMap((input) => steps.get(input)?.[countUpTo(steps.get(input) ?? [], step.day)] ?? [])
    .sort((a, b) => (a.day < b.day ? -1 : 1));
  const isRefreshed = inputs.some((input) => steps.get(input)?.[0]?.build?.replaces);
  const days = isRefreshed ? [] : between(addDays(step.day, 1), addDays(next?.day ?? FAR_FUTURE, -1));
  const hasOthersNew = inputs.some((input) => input.id !== test.subject && lastStepUpTo(steps.get(input), step.day));
  // The rows of other days pass or fail such a test by themselves, unless it is what they are compared with that changed.
  const looksAtRows = test.scope.kind === 'row' || test.scope.kind === 'day';
  if (looksAtRows && !hasOthersNew) return [];
  // The test is left to that step from there on, so it must not be dropped.
  if (next && ledger.of(step.build?.table ?? '').built.has(next.day) && test.scope.kind !== 'group')
    next.ifStale = false;
  return inputs.reduce((common, input) => intersection(common, ledger.of(input).built.days), days);
}

function reachOf({ dated, day }: DraftStep): Day {
  return dated ? day : FAR_FUTURE;
}

function waitFor(step: DraftStep, other: DraftStep | undefined): void {
  if (!other) return;
  step.after.add(other);
  // The other step relies on this one to run the test.
  step.ifStale = false;
}
