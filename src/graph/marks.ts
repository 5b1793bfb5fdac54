import type { Node } from '../compile/node.ts';
import type { ColumnProperties } from '../project/properties.ts';
import type { Graph } from './graph.ts';

export interface PersonalMark {
  readonly column: ColumnProperties;
  readonly kind: string;
}

/** The columns and struct fields of a node that are documented with `meta: {pii: KIND}`. */
export function marksOf(node: Node): PersonalMark[] {
  return ('columns' in node ? node.columns : []).flatMap((column) => {
    const { pii } = column.meta;
    if (pii === undefined || pii === null || pii === false) return [];
    return [{ column, kind: typeof pii === 'string' && pii !== '' ? pii : 'personal' }];
  });
}

const marked = new WeakMap<Graph, boolean>();

/** Whether the project has any personal data. One without pays for none of its safeguards. */
export function hasMarks(graph: Graph): boolean {
  if (!marked.has(graph))
    marked.set(
      graph,
      graph.order.some((node) => marksOf(node).length > 0),
    );
  return marked.get(graph) === true;
}
