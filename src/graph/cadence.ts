import { isBuildable, type Node, type NodeId } from '../compile/node.ts';
import type { Graph } from './graph.ts';

/**
 * How a node relates to days.
 * - `daily`: built once for each day, and keeps them all.
 * - `latest`: depends on the day, but holds only the latest one built.
 * - `undated`: the same whatever the day.
 */
export type Cadence = 'daily' | 'latest' | 'undated';

/** A snapshot whose versions are dated by business day, unlike dbt's, which are dated by the clock. */
export function isDaySnapshot({ config }: Node): boolean {
  return config.materialized === 'snapshot' && (config.strategy === 'changes' || config.strategy === 'full');
}

/** An incremental model that each run adds a batch to, with no column that says which day a row came from. */
export function isBatched({ config }: Node): boolean {
  return (
    config.materialized === 'incremental' &&
    config.day_column === undefined &&
    config.incremental_strategy !== 'microbatch'
  );
}

/** Whether a daily node's day D builds on the days before it, where other daily nodes keep their days apart. */
export function accumulates(node: Node): boolean {
  return isDaySnapshot(node) || isBatched(node);
}

/** Whether the node is nothing but its select, which can then be read for any day without being stored. */
export function isPureSelect(node: Node): boolean {
  return node.kind === 'model' && ['view', 'table', 'ephemeral'].includes(node.config.materialized);
}

export function readsDay({ reads }: Node): boolean {
  return reads.runDate || reads.firstDay;
}

export function cadencesOf(graph: Graph): ReadonlyMap<NodeId, Cadence> {
  const cadences = new Map<NodeId, Cadence>();
  for (const node of graph.order) {
    const inherited = node.parents.some((id) => cadences.get(id) === 'latest' && isPureSelect(graph.node(id)));
    cadences.set(node.id, cadenceOf(node, inherited || readsDay(node)));
  }
  return cadences;
}

function cadenceOf(node: Node, dependsOnDay: boolean): Cadence {
  if (node.kind === 'source') {
    if (!isBuildable(node)) return 'undated';
    if (node.reads.runDate) return 'daily';
    return node.origin === 'mysql' ? 'latest' : 'undated';
  }
  if (node.kind === 'seed') return 'undated';
  if (node.config.day_column !== undefined || isDaySnapshot(node)) return 'daily';
  if (!dependsOnDay) return 'undated';
  return isBatched(node) ? 'daily' : 'latest';
}
