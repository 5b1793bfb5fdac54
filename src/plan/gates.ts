import { type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import { isBuildable, type Node, type TestNode } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import { isPureSelect } from '../project/storage.ts';
import { lastStepUpTo, type Step, type StepsByNode } from './step.ts';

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
  graph: Graph,
  steps: StepsByNode,
  tests: readonly TestNode[],
  ranks: ReadonlyMap<Node, number>,
): Set<Node> {
  const gating = new Set<Node>();
  for (const test of tests) {
    const parents = graph.parents(test.id).sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    for (const [index, parent] of parents.entries()) {
      const candidates = steps.get(parent)?.filter(canBeGated) ?? [];
      const later = parents.slice(index + 1);
      // A descendant is behind until it is rebuilt, and then the test gates that.
      if (candidates.length === 0 || (later.length > 0 && graph.ancestors(later.map(({ id }) => id)).has(parent.id)))
        continue;
      for (const step of candidates) {
        if (later.some((other) => isGatedToo(step, steps.get(other)))) continue;
        step.gates.push(test);
        gating.add(test);
        for (const other of parents.slice(0, index)) waitFor(step, lastStepUpTo(steps.get(other), reachOf(step)));
      }
    }
  }
  return gating;
}

/** A table that is only read was tested when it was built. What is computed as it is read has no other time. */
function canBeGated({ action, node, dated }: Step): boolean {
  return action === 'build' || (action === 'pass' && (!isBuildable(node) || (dated && isPureSelect(node.storage))));
}

function reachOf({ dated, day }: Step): Day {
  return dated ? day : FAR_FUTURE;
}

function isGatedToo(step: Step, others: readonly Step[] | undefined): boolean {
  const other = lastStepUpTo(others, reachOf(step));
  return other !== undefined && canBeGated(other) && (!other.dated || other.day >= (step.dated ? step.day : FAR_PAST));
}

function waitFor(step: Step, other: Step | undefined): void {
  if (!other) return;
  step.after.add(other);
  // The other step relies on this one to run the test.
  step.provisional = false;
}
