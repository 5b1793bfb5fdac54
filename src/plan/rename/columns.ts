import { isDeepStrictEqual } from 'node:util';
import type { RelationNode } from '../../compile/node.ts';
import type { ColumnRename } from '../../engine/write.ts';
import { findColumn } from '../../engine/relation.ts';
import type { Change } from '../../ledger/change.ts';
import type { Facts } from '../../ledger/facts.ts';
import type { Ledger } from '../../ledger/ledger.ts';

/** What the node's setting says, whether or not its table still has those names. */
export function statedColumnRenames({ config }: RelationNode): ColumnRename[] {
  return Object.entries(config.renamed_columns ?? {}).map(([name, to]) => ({ name, to }));
}

/** What the ledger is to say once the table's columns have their new names. */
export function renamingColumns(ledger: Ledger, node: RelationNode, renames: readonly ColumnRename[]): Change[] {
  const table = ledger.keyOf(node);
  const history = ledger.of(table);
  const rewriting = <Fact extends 'columns' | 'personal'>(
    fact: Fact,
    stretches: readonly { from: string; to: string; value: Facts[Fact] }[],
    rewrite: (value: Facts[Fact]) => Facts[Fact],
  ): Change[] =>
    stretches.flatMap(({ value: before, ...span }) => {
      const value = rewrite(before);
      return isDeepStrictEqual(value, before) ? [] : [{ table, fact, days: [span], value } as Change];
    });
  const renamed = (name: string): string => findColumn(renames, name)?.to ?? name;
  const { record } = history;
  return [
    ...(record ? [{ table, record: { ...record, layout: renamedLayout(record.layout, renames) } }] : []),
    ...rewriting('columns', history.columns.stretches, (columns) =>
      columns.map((column) => ({ ...column, name: renamed(column.name) })),
    ),
    ...rewriting('personal', history.personal.stretches, (personal) => ({
      ...personal,
      columns: personal.columns.map(({ path, mark }) => ({
        path: path.map((part, depth) => (depth === 0 ? renamed(part).toLowerCase() : part)),
        mark,
      })),
    })),
  ];
}

/** A layout ends in the day column or the keys, in lower case and in order. */
export function renamedLayout(layout: string | undefined, renames: readonly ColumnRename[]): string | undefined {
  return layout?.replace(/(?<= by ).+/, (names) =>
    names
      .split(', ')
      .map((name) => findColumn(renames, name)?.to ?? name)
      .toSorted()
      .join(', ')
      .toLowerCase(),
  );
}
