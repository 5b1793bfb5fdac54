import type { Node } from '../compile/node.ts';
import type { ColumnProperties } from '../project/properties.ts';

export interface Mark {
  readonly column: ColumnProperties;
  readonly kind: string;
}

/** The columns and struct fields of a node that are documented with `meta: {pii: KIND}`. */
export function marksOf(node: Node): Mark[] {
  return ('columns' in node ? node.columns : []).flatMap((column) => {
    const { pii } = column.meta;
    if (pii === undefined || pii === null || pii === false) return [];
    return [{ column, kind: typeof pii === 'string' && pii !== '' ? pii : 'personal' }];
  });
}
