import { createHash } from 'node:crypto';
import { addDays, type Day, FAR_FUTURE, FAR_PAST } from '../calendar/day.ts';
import type { Node, NodeId } from '../compile/node.ts';
import type { Cadence } from '../graph/cadence.ts';
import type { Graph } from '../graph/graph.ts';
import { isPureSelect } from '../project/storage.ts';

/** What the project alone says of when a node is out of date. */
export interface Traits {
  readonly cadence: Cadence;
  /** The nearest daily ancestors, each with how many days before its own the node reads of it. */
  readonly inputs: ReadonlyMap<Node, number>;
  /** The nearest undated ancestors whose data comes from outside the warehouse. */
  readonly origins: readonly Node[];
  /** It reads data whose changes wh can't see. */
  readonly volatile: boolean;
  /** A hash of its code and that of its ancestors up to the nearest daily ones. */
  readonly code: string;
}

export type TraitsOf = (node: Node) => Traits;

/** A reload keeps the objects of unchanged nodes, so after a save only what it reaches is worked out again. */
const remembered = new WeakMap<Node, { readonly traits: Traits; readonly ofParents: readonly Traits[] }>();

/** Only the nodes that are asked about and their ancestors are worked out, since fingerprints take time. */
export function traitsOf(graph: Graph, cadences: ReadonlyMap<NodeId, Cadence>): TraitsOf {
  const all = new Map<NodeId, Traits>();
  const of: TraitsOf = (node) => all.get(node.id) ?? withAncestors(node);
  const withAncestors: TraitsOf = (wanted) => {
    // A stack of its own, since a chain of models can be deeper than JavaScript's.
    const path = [wanted];
    for (let node = path.pop(); node; node = path.pop()) {
      const parents = graph.parents(node.id);
      const unknown = parents.filter(({ id }) => !all.has(id));
      if (unknown.length > 0) path.push(node, ...unknown);
      else all.set(node.id, workOut(node, cadences.get(node.id) ?? 'undated', parents, of));
    }
    return of(wanted);
  };
  return of;
}

function workOut(node: Node, cadence: Cadence, parents: readonly Node[], of: TraitsOf): Traits {
  const known = remembered.get(node);
  if (known && parents.every((parent, index) => of(parent) === known.ofParents[index])) return known.traits;
  const undated = parents.filter((parent) => of(parent).cadence !== 'daily');
  const traits = {
    cadence,
    inputs: inputsOf(node, parents, of),
    origins: [...new Set(undated.flatMap((parent) => (isOrigin(parent, of(parent)) ? [parent] : of(parent).origins)))],
    volatile: readsOutside(node) || undated.some((parent) => holdsNothing(parent) && of(parent).volatile),
    code: hashOf([node.fingerprint, ...undated.map((parent) => of(parent).code).sort()]),
  };
  remembered.set(node, { traits, ofParents: parents.map(of) });
  return traits;
}

/** The days of an input that a node reads when it is built for `day`, both included. */
export function windowOf({ cadence }: Traits, lookback: number, day: Day): readonly [Day, Day] {
  if (cadence === 'undated') return [FAR_PAST, FAR_FUTURE];
  return [lookback === 0 ? day : lookback === Infinity ? FAR_PAST : addDays(day, -lookback), day];
}

/** Whether reading the node is reading its parents. */
export function holdsNothing(node: Node): boolean {
  return node.kind === 'source'
    ? node.origin === undefined
    : isPureSelect(node.storage) && node.config.materialized !== 'table';
}

export function readsFiles(node: Node): node is Extract<Node, { kind: 'seed' | 'source' }> {
  return node.kind === 'seed' || (node.kind === 'source' && node.origin === 'files');
}

export function isExtracted(node: Node): boolean {
  return node.kind === 'source' && node.origin === 'mysql';
}

export function hashOf(parts: readonly string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('base64url').slice(0, 12);
}

function isOrigin(node: Node, { volatile }: Traits): boolean {
  return readsFiles(node) || isExtracted(node) || (volatile && !holdsNothing(node));
}

const FILE_READER = /\b(?:read_(?:csv|json|ndjson|parquet|text|blob|xlsx)\w*|\w+_scan)\s*\(|\bfrom\s+'[^'\n]*\.\w+'/i;

function readsOutside(node: Node): boolean {
  if (node.kind === 'source') return node.origin === undefined;
  return node.config.incremental_strategy === 'microbatch' || FILE_READER.test(node.code);
}

function inputsOf(node: Node, parents: readonly Node[], of: TraitsOf): Map<Node, number> {
  const { lookback = 0 } = node.config;
  const inputs = new Map<Node, number>();
  const add = (input: Node, days: number): unknown =>
    inputs.set(input, Math.max(inputs.get(input) ?? 0, days + (lookback === 'all' ? Infinity : lookback)));
  for (const parent of parents) {
    const { cadence, inputs: inherited } = of(parent);
    // A filter on the day reaches through a view, but any row of an undated table may have come from any day.
    const mixesDays = cadence === 'undated' && !holdsNothing(parent);
    if (cadence === 'daily') add(parent, 0);
    else for (const [input, days] of inherited) add(input, mixesDays ? Infinity : days);
  }
  return inputs;
}
