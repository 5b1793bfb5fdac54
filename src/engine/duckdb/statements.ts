import { keysOf, sameKey } from '../keys.ts';
import type { RelationKind } from '../relation.ts';
import type { KeyMatch, Rows, Write } from '../write.ts';
import { quoteName, quoteText } from './dialect.ts';

/** A write that concerns no other relation, and no index. */
export type OwnWrite = Exclude<Write, { readonly kind: 'move' | 'renameColumns' }>;

/** The statements for a write to `table`, which is an `existing` thing now. The last one writes the rows. */
export function statementsFor(table: string, existing: RelationKind | undefined, write: OwnWrite): string[] {
  const dropUnless = (kind?: RelationKind): string[] =>
    existing && existing !== kind ? [`drop ${existing} ${table}`] : [];
  switch (write.kind) {
    case 'view':
      return [...dropUnless('view'), `create or replace view ${table} as (\n${write.sql}\n)`];
    case 'table':
      if (!write.definitions) return [...dropUnless('table'), `create or replace table ${table} as (\n${write.sql}\n)`];
      return [
        ...dropUnless('table'),
        `create or replace table ${table} (${write.definitions.join(', ')})`,
        `insert into ${table} by name (\n${write.sql}\n)`,
      ];
    case 'drop':
      return dropUnless();
    case 'append':
      return [insert(table, write.rows)];
    case 'replaceDay':
      return replace(table, `delete from ${table} where ${quoteName(write.column)} = '${write.day}'`, write.rows);
    case 'replaceWhere':
      return replace(table, `delete from ${table} where ${write.condition}`, write.rows);
    case 'replaceKeys':
      return replace(table, deleteMatching(table, write.keys, write.match), write.rows);
    case 'merge':
      return [merge(table, write.rows, write.match, write.update)];
    case 'alter':
      return [
        ...write.add.map(({ name, type }) => `add column ${quoteName(name)} ${type}`),
        ...write.retype.map(
          ({ name, type, using }) => `alter column ${quoteName(name)} type ${type}${using ? ` using ${using}` : ''}`,
        ),
        ...write.drop.map((name) => `drop column ${quoteName(name)}`),
      ].map((change) => `alter table ${table} ${change}`);
    case 'comment':
      return comments(table, existing ?? 'table', write.relation, write.columns);
  }
}

function insert(table: string, rows: Rows): string {
  const columns = rows.columns.map(quoteName).join(', ');
  return `insert into ${table} (${columns}) select ${columns} from (\n${rows.sql}\n)`;
}

/** DuckDB loads a unique index on the first insert, and would take keys that were deleted before that for duplicates. */
function replace(table: string, deletion: string, rows: Rows): string[] {
  return [insert(table, { ...rows, sql: `from ${table} where false` }), deletion, insert(table, rows)];
}

function deleteMatching(table: string, select: string, match: KeyMatch): string {
  const { keys, on } = keysOf(quoteName, match, 'DBT_INTERNAL_DEST', `(\n${select}\n)`);
  return `delete from ${table} as DBT_INTERNAL_DEST using (select distinct * from ${keys}) where ${on}`;
}

function merge(table: string, rows: Rows, match: KeyMatch, update: readonly string[]): string {
  const incoming = (column: string): string => `DBT_INTERNAL_SOURCE.${quoteName(column)}`;
  const assignments = update.map((column) => `${quoteName(column)} = ${incoming(column)}`).join(', ');
  return `merge into ${table} as DBT_INTERNAL_DEST using (\n${rows.sql}\n) as DBT_INTERNAL_SOURCE
    on ${sameKey(quoteName, match, 'DBT_INTERNAL_DEST', incoming)}
    ${update.length > 0 ? `when matched then update set ${assignments}` : ''}
    when not matched then insert (${rows.columns.map(quoteName).join(', ')}) values (${rows.columns.map(incoming).join(', ')})`;
}

function comments(
  table: string,
  kind: RelationKind,
  text: string | undefined,
  columns: ReadonlyMap<string, string>,
): string[] {
  const all = [...columns].map(
    ([name, comment]) => `comment on column ${table}.${quoteName(name)} is ${quoteText(comment)}`,
  );
  if (text !== undefined) all.push(`comment on ${kind} ${table} is ${quoteText(text)}`);
  return all.length > 0 ? [all.join(';\n')] : [];
}
