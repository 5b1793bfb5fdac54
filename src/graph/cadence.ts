import type { Node, NodeId } from '../compile/node.ts';
import { dayColumnOf, isPureSelect } from '../project/storage.ts';
import type { Graph } from './graph.ts';

/**
 * How a node relates to days.
 * - `daily`: built once for each day, and keeps them all.
 * - `latest`: depends on the day, but holds only the latest one built.
 * - `undated`: the same whatever the day.
 */
export type Cadence = 'daily' | 'latest' | 'undated';

export function readsDay({ reads }: Node): boolean {
  return reads.runDate || reads.firstDay;
}

export function cadencesOf(graph: Graph): ReadonlyMap<NodeId, Cadence> {
  const cadences = new Map<NodeId, Cadence>();
  for (const node of graph.order) {
    const inherited = node.parents.some((id) => cadences.get(id) === 'latest' && isPureSelect(graph.node(id).storage));
    cadences.set(node.id, cadenceOf(node, inherited || readsDay(node)));
  }
  return cadences;
}

function cadenceOf(node: Node, dependsOnDay: boolean): Cadence {
  const { storage } = node;
  if (dayColumnOf(storage) !== undefined || storage.kind === 'snapshot') return 'daily';
  if (node.kind === 'source') return node.origin === 'mysql' ? 'latest' : 'undated';
  if (node.kind === 'seed' || !dependsOnDay) return 'undated';
  return storage.kind === 'batches' ? 'daily' : 'latest';
}
