import { nameValue, tokenize } from '../../sql/index.ts';
import type { Session } from '../engine.ts';
import { findColumn, type Relation } from '../relation.ts';
import type { ColumnRename } from '../write.ts';
import { createIndex, definitionOf, type Index, indexesOf } from './definition.ts';
import { quoteName } from './dialect.ts';

/** Gives a table or a view another name. DuckDB renames only within a schema, and nothing that has an index. */
export async function moveRelation(session: Session, from: Relation, to: Relation): Promise<void> {
  const kind = await session.kindOf(from);
  const [source, target] = [session.read(from), session.read(to)];
  const indexes = await dropIndexes(session, from);
  await session.write(to, { kind: 'drop' });

  if (session.read({ ...from, name: to.name }) === target) {
    await session.execute(`alter ${kind} ${source} rename to ${quoteName(to.name)}`);
  } else {
    const { body, comments } = await definitionOf(session, from, kind);
    await session.execute(`create ${kind} ${target} ${body}`);
    if (kind === 'table') await session.execute(`insert into ${target} from ${source}`);
    await session.write(to, comments);
    await session.write(from, { kind: 'drop' });
  }
  for (const { name, ...index } of indexes) {
    const renamed =
      from.name !== to.name && name.startsWith(`${from.name}_`)
        ? to.name + name.slice(from.name.length)
        : `${to.name}_${name}`;
    await session.execute(createIndex(target, { ...index, name: renamed }));
  }
}

export async function renameColumns(
  session: Session,
  relation: Relation,
  columns: readonly ColumnRename[],
): Promise<void> {
  const table = session.read(relation);
  const indexes = await dropIndexes(session, relation);
  for (const { name, to } of columns)
    await session.execute(`alter table ${table} rename column ${quoteName(name)} to ${quoteName(to)}`);
  for (const { name, ...index } of indexes) {
    const keys = tokenize(index.keys, 'duckdb').map((token, at, tokens) => {
      const isColumn = token.kind !== 'string' && tokens[at + 1]?.key !== '(';
      const rename = isColumn && findColumn(columns, nameValue(token));
      return rename ? quoteName(rename.to) : token.text;
    });
    await session.execute(createIndex(table, { ...index, name: `${name}_renamed`, keys: keys.join(' ') }));
  }
}

/**
 * Gives those that it dropped. They must come back under other names:
 * DuckDB aborts the process when one transaction drops an index, alters its table and makes an index of the same name.
 */
async function dropIndexes(session: Session, relation: Relation): Promise<Index[]> {
  const indexes = await indexesOf(session, relation);
  for (const { name } of indexes) await session.execute(`drop index ${session.read({ ...relation, name })}`);
  return indexes;
}
