/**
 * The compiled nodes as a graph, in which cycles are found and reported. `select.ts` applies selectors to it, and
 * `cadence.ts` says how each node relates to days.
 */
import { Graph as Digraph } from '@dagrejs/graphlib';
import type { Manifest } from '../compile/compiler.ts';
import { labelOf, type Node, type NodeId } from '../compile/node.ts';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { formatLocation, locate, type Location } from '../diagnostics/location.ts';
import { locateSite } from '../template/index.ts';

/** Which node reads which. It has no cycles. */
export interface Graph {
  readonly nodes: ReadonlyMap<NodeId, Node>;
  /** Every node, each after its parents. */
  readonly order: readonly Node[];
  node(id: NodeId): Node;
  parents(id: NodeId): Node[];
  children(id: NodeId): Node[];
  /** Up to `depth` steps away. One of `ids` is included only if another leads to it. */
  ancestors(ids: Iterable<NodeId>, depth?: number): Set<NodeId>;
  descendants(ids: Iterable<NodeId>, depth?: number): Set<NodeId>;
}

type Step = (id: NodeId) => readonly NodeId[];

/** Made on first use: it takes half a second for 20,000 nodes, and some commands never look downstream. */
const digraphs = new WeakMap<Manifest['nodes'], Digraph>();

// graphlib's own sort and cycle search recurse, and overflow the stack on a chain of a few thousand models.
export function buildGraph({ nodes }: Pick<Manifest, 'nodes'>, previous?: Graph): Graph {
  const earlier = previous && digraphs.get(previous.nodes);
  if (earlier && hasSameEdges(previous.nodes, nodes)) digraphs.set(nodes, earlier);
  const down: Step = (id) => (digraphs.get(nodes) ?? digraphOf(nodes)).successors(id) ?? [];
  const up: Step = (id) => nodes.get(id)?.parents ?? [];
  const node = (id: NodeId): Node => {
    const found = nodes.get(id);
    if (!found) throw new Error(`The graph has no node ${id}`);
    return found;
  };

  const sorted = sortParentsFirst([...nodes.values()]);
  if (sorted.length < nodes.size) {
    const stuck = new Set(nodes.keys());
    for (const { id } of sorted) stuck.delete(id);
    throw new WhError(findCycles(stuck, up).map((cycle) => describeCycle(cycle.map(node))));
  }
  return {
    nodes,
    order: sorted,
    node,
    parents: (id) => up(id).map(node),
    children: (id) => down(id).map(node),
    ancestors: (ids, depth) => reach(ids, up, depth),
    descendants: (ids, depth) => reach(ids, down, depth),
  };
}

/** The nodes that a graph can be built of: those that are neither in a cycle nor below one. */
export function withoutCycles(nodes: Manifest['nodes']): Manifest['nodes'] {
  return new Map(sortParentsFirst([...nodes.values()]).map((node) => [node.id, node]));
}

function digraphOf(nodes: Manifest['nodes']): Digraph {
  const edges = new Digraph();
  for (const { id, parents } of nodes.values()) for (const parent of parents) edges.setEdge(parent, id);
  digraphs.set(nodes, edges);
  return edges;
}

function hasSameEdges(before: Manifest['nodes'], after: Manifest['nodes']): boolean {
  const isSame = ({ id, parents }: Node): boolean => {
    const earlier = before.get(id)?.parents;
    return earlier?.length === parents.length && parents.every((parent, index) => parent === earlier[index]);
  };
  return before.size === after.size && [...after.values()].every(isSame);
}

/** Leaves out what is in a cycle or below one. */
function sortParentsFirst(nodes: readonly Node[]): Node[] {
  const waitingFor = new Map<NodeId, { readonly node: Node; left: number }[]>();
  const sorted: Node[] = [];
  for (const node of nodes) {
    const waiter = { node, left: node.parents.length };
    if (waiter.left === 0) sorted.push(node);
    for (const parent of node.parents) {
      const waiters = waitingFor.get(parent);
      if (waiters) waiters.push(waiter);
      else waitingFor.set(parent, [waiter]);
    }
  }
  for (const { id } of sorted) {
    waitingFor.get(id)?.forEach((waiter) => --waiter.left === 0 && sorted.push(waiter.node));
  }
  return sorted;
}

function reach(ids: Iterable<NodeId>, step: Step, depth = Infinity): Set<NodeId> {
  const reached = new Set<NodeId>();
  let frontier = [...ids];
  for (let distance = 0; distance < depth && frontier.length > 0; distance++) {
    frontier = frontier.flatMap(step).filter((id) => !reached.has(id) && reached.add(id));
  }
  return reached;
}

/** Every stuck node has a stuck parent, so a walk upwards from any of them ends in a cycle. */
function findCycles(stuck: ReadonlySet<NodeId>, up: Step): NodeId[][] {
  const cycles: NodeId[][] = [];
  const seen = new Set<NodeId>();
  for (const start of stuck) {
    const walk: NodeId[] = [];
    let id: NodeId | undefined = start;
    while (id !== undefined && !seen.has(id)) {
      seen.add(id);
      walk.push(id);
      id = up(id).find((parent) => stuck.has(parent));
    }
    const entry = id === undefined ? -1 : walk.indexOf(id);
    if (entry >= 0) cycles.push(walk.slice(entry));
  }
  return cycles;
}

const MOST_NOTES = 20;

/** Each node of `cycle` reads the next, and the last reads the first. */
function describeCycle(cycle: readonly Node[]): Diagnostic {
  const refs = cycle.slice(0, MOST_NOTES).map((node, index) => {
    const parent = cycle[(index + 1) % cycle.length] ?? node;
    return { text: `${labelOf(node)} reads ${labelOf(parent)}`, location: locateRef(node, parent) };
  });
  return {
    code: 'cycle',
    message: `These models depend on each other in a cycle: ${[...cycle, ...cycle.slice(0, 1)].map(labelOf).join(' -> ')}`,
    location: refs[0]?.location,
    notes: refs.map(({ text, location }) => `${formatLocation(location)}: ${text}`),
    hint: 'Remove one of these refs. A model reads its own earlier rows through {{ this }}.',
  };
}

/** Where the call is written, or the call of the macro that makes it. */
function locateRef(node: Node, parent: Node): Location {
  const site = node.references.find(({ name, sourceName }) => name === parent.name && sourceName === undefined)?.site;
  return site ? locateSite(site) : locate(node.file, node.offset);
}
