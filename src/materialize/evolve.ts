import { labelOf } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { type Column, findColumn, type Relation } from '../engine/relation.ts';
import type { Build } from './build.ts';
import { namesOf, placeOf, storedColumns, type Typed } from './columns.ts';
import { subquery } from './sql.ts';

type Policy = NonNullable<Build['node']['config']['on_schema_change']>;

interface Difference {
  readonly added: readonly Column[];
  readonly removed: readonly Column[];
  readonly changed: readonly { readonly stored: Column; readonly incoming: Column }[];
}

/**
 * Makes the node's table ready for rows with other columns than it has, as `on_schema_change` says, and gives its
 * columns after that. With `exact`, the default is to add columns, and a type is widened or refused but never cast to.
 */
export async function evolveTable(
  build: Build,
  incoming: Typed,
  exact: boolean,
  relation: Relation = build.node.relation,
): Promise<Column[]> {
  const stored = await storedColumns(build.session, relation);
  const policy = build.node.config.on_schema_change ?? (exact ? 'append_new_columns' : 'ignore');
  const difference = compare(stored, incoming.columns);
  refuseByPolicy(build, policy, difference);

  const retype: Column[] = [];
  for (const change of difference.changed) {
    let type = policy === 'sync_all_columns' ? change.incoming.type : change.stored.type;
    if (exact) type = await widen(build, relation, incoming, change);
    if (type !== change.stored.type) retype.push({ name: change.stored.name, type });
  }
  const add = policy === 'ignore' ? [] : difference.added;
  const drop = policy === 'sync_all_columns' ? namesOf(difference.removed) : [];
  if (add.length + retype.length + drop.length > 0)
    await build.session.write(relation, { kind: 'alter', add, retype, drop });
  const kept = stored.filter(({ name }) => !drop.includes(name));
  return [...kept.map((column) => findColumn(retype, column.name) ?? column), ...add];
}

/** Makes a table of wh's own follow the columns of the node's table. */
export async function followColumns({ session }: Build, relation: Relation, wanted: readonly Column[]): Promise<void> {
  const { added: add, removed, changed } = compare(await storedColumns(session, relation), wanted);
  if (add.length + removed.length + changed.length === 0) return;
  const retype = changed.map(({ incoming }) => incoming);
  await session.write(relation, { kind: 'alter', add, retype, drop: namesOf(removed) });
}

function compare(stored: readonly Column[], incoming: readonly Column[]): Difference {
  return {
    added: incoming.filter(({ name }) => !findColumn(stored, name)),
    removed: stored.filter(({ name }) => !findColumn(incoming, name)),
    changed: stored.flatMap((column) => {
      const other = findColumn(incoming, column.name);
      return other && other.type !== column.type ? [{ stored: column, incoming: other }] : [];
    }),
  };
}

function refuseByPolicy(build: Build, policy: Policy, { added, removed, changed }: Difference): void {
  const faults = policy === 'fail' || policy === 'ignore' ? removed.map(({ name }) => `"${name}" is gone`) : [];
  if (policy === 'fail') {
    faults.push(...added.map(({ name }) => `"${name}" is new`));
    faults.push(
      ...changed.map(({ stored, incoming }) => `"${stored.name}" was ${stored.type} and is now ${incoming.type}`),
    );
  }
  if (faults.length === 0) return;
  throw new WhError({
    code: 'schema-change',
    message: `The columns of ${labelOf(build.node)} have changed, and on_schema_change is "${policy}": ${faults.join(', ')}.`,
    hint: 'Set on_schema_change to "append_new_columns" or "sync_all_columns", or rebuild with --full-refresh.',
    location: placeOf(build, 'on_schema_change'),
  });
}

async function widen(
  build: Build,
  relation: Relation,
  rows: Typed,
  { stored, incoming }: Difference['changed'][number],
): Promise<string> {
  const { session } = build;
  const wider = session.dialect.widerType(stored.type, incoming.type);
  if (wider !== undefined) return wider;

  // A bare `null` in a select is given some type, which says nothing of the values to come.
  const isEmpty = async (from: string): Promise<boolean> => {
    const sql = `select 1 from ${from} as t where ${session.dialect.quoteName(stored.name)} is not null limit 1`;
    return (await session.query(sql)).rows.length === 0;
  };
  if (await isEmpty(subquery(rows.sql))) return stored.type;
  if (await isEmpty(session.read(relation))) return incoming.type;
  throw new WhError({
    code: 'type-change',
    message: `Column "${stored.name}" of ${labelOf(build.node)} is stored as ${stored.type} and is now ${incoming.type}, and no type holds both exactly.`,
    hint: `Cast it to ${stored.type}, or rebuild with --full-refresh.`,
    location: placeOf(build),
  });
}
