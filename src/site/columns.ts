import type { ColumnParent, NodeColumns } from '../analyze/lineage/columns.ts';
import { marksOf } from '../graph/marks.ts';
import type { RelationNode } from '../compile/node.ts';
import { findColumn } from '../engine/relation.ts';
import type { Graph } from '../graph/graph.ts';
import type { ColumnProperties } from '../project/properties.ts';
import type { ColumnRef, SiteColumn } from './data.ts';

/** Those that the analysis found, each followed by its documented fields, and then any that are only documented. */
export function describeColumnsOf(node: RelationNode, found: NodeColumns | undefined, graph: Graph): SiteColumn[] {
  const asDocumented = (column: ColumnProperties, from: readonly ColumnRef[]): SiteColumn => {
    const mark = marksOf(node).find((each) => each.column === column);
    return {
      name: column.name,
      type: column.dataType,
      description: column.description || undefined,
      privacy: mark && 'personal',
      holds: mark && [mark.kind],
      from,
    };
  };
  const known = (found?.columns ?? []).filter(({ name }) => name !== '*');
  const analysed = known.flatMap(({ name, type, parents, personal, masked }): SiteColumn[] => {
    const written = findColumn(node.columns, name);
    const fields = fieldsOf(node, name).filter((field) => !findColumn(known, field.name));
    return [
      {
        name,
        type: type ?? written?.dataType,
        description: written?.description || undefined,
        privacy: personal.length > 0 ? 'personal' : masked ? 'masked' : undefined,
        holds: personal.length > 0 ? personal : undefined,
        from: parents.flatMap((parent) => refsTo(parent, graph)),
      },
      ...fields.map((field) => asDocumented(field, [{ node: node.id, column: name }])),
    ];
  });
  const rest = node.columns.filter(({ name }) => !findColumn(analysed, name));
  return [...analysed, ...rest.map((column) => asDocumented(column, []))];
}

/** Such as `address.city`, of `address`. */
function fieldsOf({ columns }: RelationNode, struct: string): ColumnProperties[] {
  return columns.filter(({ name }) => name.toLowerCase().startsWith(`${struct.toLowerCase()}.`));
}

/** A field that is documented by itself has a lineage of its own. */
function refsTo({ node, column, fields, flow }: ColumnParent, graph: Graph): ColumnRef[] {
  const parent = graph.nodes.get(node);
  const documented = parent && 'columns' in parent ? fieldsOf(parent, column) : [];
  const names =
    fields.length === 0
      ? [column, ...documented.map(({ name }) => name)]
      : fields.map((field) => findColumn(documented, `${column}.${field}`)?.name ?? column);
  return [...new Set(names)].map((name) => ({ node, column: name, indirect: flow === 'indirect' || undefined }));
}
