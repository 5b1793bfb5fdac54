import type { Node } from '../compile/node.ts';
import type { Project } from '../project/project.ts';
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

const NO_KIND = /^(?:personal|true|false|yes|no|y|n|none)$/i;

/** Whether the mark keeps a model from being published. Any mark hides values in samples, and is reported by `check`. */
export function isGuarded({ kind }: Pick<PersonalMark, 'kind'>, { behaviour }: Project): boolean {
  return behaviour.guard_personal_data || (behaviour.safeguards.guard_personal_data && !NO_KIND.test(kind));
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

/** The columns and struct fields of a node that are documented with `meta: {identifies: KIND}`. */
export function identitiesOf(node: Node): PersonalMark[] {
  return ('columns' in node ? node.columns : []).flatMap((column) => {
    const { identifies: kind } = column.meta;
    return typeof kind === 'string' && kind !== '' ? [{ column, kind }] : [];
  });
}
