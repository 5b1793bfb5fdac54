import type { CaseBranch, Expression, Frame, FrameBound, TypeName, Window } from './tree/expression.ts';
import type { Cte, GroupingSets, OrderItem, Query, SelectItem } from './tree/query.ts';
import type { PivotKey, Sample, Table } from './tree/table.ts';

/** Everything in the tree that has a `kind`. A `Name` has none. */
export type SqlNode =
  | Query
  | Table
  | Expression
  | Cte
  | SelectItem
  | GroupingSets
  | OrderItem
  | PivotKey
  | Sample
  | CaseBranch
  | TypeName
  | Window
  | Frame
  | FrameBound;

/** The nodes directly under a node, in the order of the text. Reading the fields as data means none is forgotten. */
export function childrenOf(node: SqlNode): SqlNode[] {
  const children: SqlNode[] = [];
  for (const field in node) collect(node[field as keyof SqlNode], children);
  return children.length > 1 ? children.sort((a, b) => a.start - b.start) : children;
}

function collect(value: unknown, nodes: SqlNode[]): void {
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray(value)) for (const item of value) collect(item, nodes);
  else if ('kind' in value) nodes.push(value as SqlNode);
}

/** Visits a node and all under it, parents first. Where `visit` returns false, what is under that node is skipped. */
export function walk(node: SqlNode, visit: (node: SqlNode) => boolean | void): void {
  if (visit(node) !== false) for (const child of childrenOf(node)) walk(child, visit);
}
