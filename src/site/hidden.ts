import { isEphemeral, labelOf, type Node } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import type { ColumnRef, SiteNode } from './data.ts';

// `docs: {show: false}` keeps all but a node's name and place out of the site. Its details could also get in through
// what reads it: the names of tests, errors, and the lineage of columns.

export function isHidden({ config }: Node): boolean {
  return config.docs?.show === false;
}

/** The hidden node whose columns or SQL an error or a test of this one could quote. */
export function hiddenBehind(node: Node, graph: Graph): Node | undefined {
  const read = new Set([node, ...graph.parents(node.id)]);
  for (const each of read) if (isEphemeral(each)) for (const parent of graph.parents(each.id)) read.add(parent);
  return [...read].find(isHidden);
}

/** The name of a generic test is made of its column and its values. */
export function shownNameOf(node: Node, graph: Graph): string {
  const isGeneric = node.kind === 'test' && node.generic !== undefined;
  const hidden = node.kind === 'test' || node.kind === 'unit_test' ? graph.parents(node.id).find(isHidden) : undefined;
  const subject = 'subject' in node && node.subject !== undefined ? graph.node(node.subject) : hidden;
  return hidden && subject && (isGeneric || isHidden(subject)) ? `a test of ${labelOf(subject)}` : labelOf(node);
}

/** Lineage still leads through the columns of hidden nodes, which have numbers for names. */
export function withHiddenColumnsNumbered(nodes: readonly SiteNode[]): readonly SiteNode[] {
  const hidden = new Map(nodes.flatMap((node) => (node.hidden ? [[node.id, node.columns] as const] : [])));
  if (hidden.size === 0) return nodes;
  const renamed = (ref: ColumnRef): ColumnRef[] => {
    const index = hidden.get(ref.node)?.findIndex(({ name }) => name.toLowerCase() === ref.column.toLowerCase());
    return index === undefined ? [ref] : index < 0 ? [] : [{ ...ref, column: String(index) }];
  };
  return nodes.map((node) => ({
    ...node,
    columns: node.columns.map((column, index) => ({
      ...(node.hidden ? { name: String(index), privacy: column.privacy } : column),
      from: column.from.flatMap(renamed),
    })),
  }));
}
