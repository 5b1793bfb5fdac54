import { labelOf, type Node, type NodeId } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { findColumn } from '../../engine/relation.ts';
import type { Graph } from '../../graph/graph.ts';
import { OTHER_COLUMNS, type ColumnFacts, type NodeColumns } from './columns.ts';
import { isRelationNode } from '../relations.ts';
import type { Derivation, Flow } from '../trace/value.ts';

export interface LineageSubject {
  readonly node: Node;
  readonly column: string | undefined;
}

export interface LineageColumn extends Omit<ColumnFacts, 'name' | 'parents'> {
  /** `model.shop.orders.amount` */
  readonly id: string;
  readonly node: NodeId;
  readonly column: string;
  /** `orders.amount` */
  readonly label: string;
}

/** Data flows from `from` to `to`, whichever way the lineage was followed. */
export interface LineageEdge {
  readonly from: string;
  readonly to: string;
  /** Those of `from`, if only they are read. */
  readonly fields: readonly string[];
  readonly flow: Flow;
  readonly derivation: Derivation;
}

export interface Lineage {
  readonly direction: 'upstream' | 'downstream';
  readonly start: readonly string[];
  readonly columns: readonly LineageColumn[];
  readonly edges: readonly LineageEdge[];
}

/** Reads `orders`, `orders.amount` or `raw.users.phone`. The longest name of a node that fits wins. */
export function findSubject(graph: Graph, text: string): LineageSubject {
  const nodes = graph.order.filter(isRelationNode);
  const parts = text.split('.');
  for (let count = parts.length; count > 0; count--) {
    const name = parts.slice(0, count).join('.');
    const node =
      nodes.find((each) => labelOf(each) === name || each.id === name) ?? nodes.find((each) => isLatest(each, name));
    if (node) return { node, column: count < parts.length ? parts.slice(count).join('.') : undefined };
  }
  const labels = nodes.map(labelOf);
  throw new WhError({
    code: 'unknown-node',
    message: `There is no model, seed or source "${text}".`,
    hint:
      didYouMean(parts.slice(0, 2).join('.'), labels) ??
      didYouMean(parts[0] ?? '', labels) ??
      'Name a source as SOURCE.TABLE. wh ls lists them all.',
  });
}

function isLatest(node: Node, name: string): boolean {
  return node.kind === 'model' && node.name === name && node.version === node.latestVersion;
}

export function lineageOf(
  graph: Graph,
  facts: ReadonlyMap<NodeId, NodeColumns>,
  subject: LineageSubject,
  direction: Lineage['direction'],
): Lineage {
  const columns = new Map<string, LineageColumn>();
  const idOf = (node: NodeId, column: string): string => {
    const id = `${node}.${column}`;
    if (columns.has(id)) return id;
    const { type, personal = [], masked = false } = findColumn(facts.get(node)?.columns ?? [], column) ?? {};
    columns.set(id, { id, node, column, label: `${labelOf(graph.node(node))}.${column}`, type, personal, masked });
    return id;
  };
  const start = startingColumns(facts.get(subject.node.id), subject).map((name) => idOf(subject.node.id, name));
  const edges: LineageEdge[] = [];
  for (const [node, { columns: own }] of facts) {
    for (const { name, parents } of own) {
      for (const { node: parent, column, ...how } of parents) {
        edges.push({ from: idOf(parent, column), to: idOf(node, name), ...how });
      }
    }
  }
  const isField =
    subject.column !== undefined && !findColumn(facts.get(subject.node.id)?.columns ?? [], subject.column);
  const field = (isField && /\.(.*)/.exec(subject.column ?? '')?.[1]) || '';
  const relevant = edges.filter(({ from, fields }) => !start.includes(from) || overlaps(fields, field.toLowerCase()));
  const reached = reach(start, relevant, direction);
  return { direction, start, columns: [...reached.ids].flatMap((id) => columns.get(id) ?? []), edges: reached.edges };
}

function overlaps(read: readonly string[], field: string): boolean {
  if (field === '' || read.length === 0) return true;
  return read.some((each) => `${each}.`.startsWith(`${field}.`) || field.startsWith(`${each}.`));
}

function startingColumns(facts: NodeColumns | undefined, { node, column }: LineageSubject): string[] {
  const names = facts?.columns.map(({ name }) => name) ?? [];
  if (column === undefined) return names;
  const listed =
    findColumn(facts?.columns ?? [], column) ?? findColumn(facts?.columns ?? [], column.replace(/\..*/, ''));
  if (listed || names.includes(OTHER_COLUMNS)) return [listed?.name ?? OTHER_COLUMNS];
  throw new WhError({
    code: 'unknown-column',
    message: `${labelOf(node)} has no column "${column}".`,
    hint: didYouMean(column, names) ?? `Its columns are ${names.join(', ')}.`,
  });
}

/** The edges by the column that they are followed from, each with the column that it leads to. */
export function stepsOf(
  edges: readonly LineageEdge[],
  direction: Lineage['direction'],
): Map<string, { edge: LineageEdge; next: string }[]> {
  const steps = new Map<string, { edge: LineageEdge; next: string }[]>();
  for (const edge of edges) {
    const [here, next] = direction === 'upstream' ? [edge.to, edge.from] : [edge.from, edge.to];
    const known = steps.get(here);
    if (known) known.push({ edge, next });
    else steps.set(here, [{ edge, next }]);
  }
  return steps;
}

function reach(
  start: readonly string[],
  edges: readonly LineageEdge[],
  direction: Lineage['direction'],
): { ids: Set<string>; edges: LineageEdge[] } {
  const steps = stepsOf(edges, direction);
  const reached = { ids: new Set(start), edges: [] as LineageEdge[] };
  for (const id of reached.ids) {
    for (const { edge, next } of steps.get(id) ?? []) {
      reached.edges.push(edge);
      reached.ids.add(next);
    }
  }
  return reached;
}
