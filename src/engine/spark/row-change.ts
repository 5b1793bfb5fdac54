import { keysOf, sameKey } from '../keys.ts';
import { findColumn, type Column } from '../relation.ts';
import type { Rows, Write } from '../write.ts';
import { nameList, quoteName } from './dialect.ts';

export type RowWrite = Extract<Write, { readonly rows: Rows }>;

/** A write as three selects, each with the table's columns. The table becomes `kept` and `added`. */
export interface RowChange {
  readonly kept: string;
  readonly removed: string;
  readonly added: string;
}

const OLD = 'DBT_INTERNAL_DEST';
const NEW = 'DBT_INTERNAL_SOURCE';

/** Plain tables can't delete or update a row, so each write says what they should hold instead. */
export function rowChange(table: string, columns: readonly Column[], write: RowWrite): RowChange {
  const stored = `select ${nameList(columns, OLD)} from ${table} as ${OLD}`;
  const incoming = `(\n${write.rows.sql}\n) as ${NEW}`;
  const added = `select ${asColumns(columns, write.rows.columns, NEW)} from ${incoming}`;
  const where = (condition: string): RowChange => ({
    kept: `${stored} where (${condition}\n) is not true`,
    removed: `${stored} where ${condition}\n`,
    added,
  });
  const matching = (join: string): Omit<RowChange, 'added'> => ({
    kept: `${stored} left anti join ${join}`,
    removed: `${stored} left semi join ${join}`,
  });
  switch (write.kind) {
    case 'append':
      return where('false');
    case 'replaceDay':
      return where(`${quoteName(write.column)} = '${write.day}'`);
    case 'replaceWhere':
      return where(write.condition);
    case 'replaceKeys': {
      const { keys, on } = keysOf(quoteName, write.match, OLD, `(\n${write.keys}\n)`);
      return { ...matching(`${keys} on ${on}`), added };
    }
    case 'merge': {
      const on = `on ${sameKey(quoteName, write.match, OLD, (name) => `${NEW}.${quoteName(name)}`)}`;
      const updated = `select ${asColumns(columns, write.update, NEW, OLD)} from ${table} as ${OLD} join ${oneForEachKey(write)} ${on}`;
      return {
        ...matching(`${incoming} ${on}`),
        added: `${updated} union all ${added} left anti join ${table} as ${OLD} ${on}`,
      };
    }
  }
}

/** A select list of `columns`: those `given` from one alias, and the rest from another or else NULL. */
export function asColumns(
  columns: readonly Column[],
  given: readonly string[],
  from: string,
  restFrom?: string,
): string {
  const named = given.map((name) => ({ name }));
  return columns
    .map(({ name, type }) => {
      const alias = findColumn(named, name) ? from : restFrom;
      return `cast(${alias === undefined ? 'null' : `${alias}.${quoteName(name)}`} as ${type}) as ${quoteName(name)}`;
    })
    .join(', ');
}

/** Where a project allows two rows for one key, they must not turn the row that they update into two. */
function oneForEachKey({ rows, match }: RowWrite & { kind: 'merge' }): string {
  const keys = nameList(match.columns);
  const numbered = `select *, row_number() over (partition by ${keys} order by ${keys}) as _wh_place from (\n${rows.sql}\n) as batch`;
  return `(select * from (${numbered}) as numbered where _wh_place = 1) as ${NEW}`;
}
