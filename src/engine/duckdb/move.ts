import { nameValue, tokenize } from '../../sql/index.ts';
import type { Session } from '../engine.ts';
import { findColumn, type Relation } from '../relation.ts';
import { cellToText } from '../result.ts';
import type { ColumnRename } from '../write.ts';
import { quoteName, quoteText } from './dialect.ts';

/** Gives a table or a view another name. DuckDB renames only within a schema, and nothing that has an index. */
export async function moveRelation(session: Session, from: Relation, to: Relation): Promise<void> {
  const kind = await session.kindOf(from);
  const [source, target] = [session.read(from), session.read(to)];
  const indexes = await dropIndexes(session, from);
  await session.write(to, { kind: 'drop' });

  if (session.read({ ...from, name: to.name }) === target) {
    await session.execute(`alter ${kind} ${source} rename to ${quoteName(to.name)}`);
  } else {
    const [[creation = '', comment = ''] = []] = await listed(
      session,
      from,
      'sql, comment',
      `duckdb_${kind}s`,
      `${kind}_name`,
    );
    const comments = await listed(session, from, 'column_name, comment', 'duckdb_columns');
    await session.execute(`create ${kind} ${target} ${afterName(creation)}`);
    if (kind === 'table') await session.execute(`insert into ${target} from ${source}`);
    const columns = new Map(comments.flatMap(([name = '', text]) => (text ? [[name, text] as const] : [])));
    await session.write(to, { kind: 'comment', relation: comment || undefined, columns });
    await session.write(from, { kind: 'drop' });
  }
  for (const [name = '', isUnique, creation = ''] of indexes) {
    const renamed =
      from.name !== to.name && name.startsWith(`${from.name}_`)
        ? to.name + name.slice(from.name.length)
        : `${to.name}_${name}`;
    const unique = isUnique === 'true' ? 'unique ' : '';
    await session.execute(`create ${unique}index ${quoteName(renamed)} on ${target} ${afterName(creation)}`);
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
  for (const [name = '', isUnique, creation = ''] of indexes) {
    const keys = tokenize(afterName(creation), 'duckdb').map((token, at, tokens) => {
      const isColumn = token.kind !== 'string' && tokens[at + 1]?.key !== '(';
      const rename = isColumn && findColumn(columns, nameValue(token));
      return rename ? quoteName(rename.to) : token.text;
    });
    const unique = isUnique === 'true' ? 'unique ' : '';
    await session.execute(`create ${unique}index ${quoteName(`${name}_renamed`)} on ${table} ${keys.join(' ')}`);
  }
}

/**
 * Gives the name of each, whether it is unique, and the statement that made it. They must come back under other names:
 * DuckDB aborts the process when one transaction drops an index, alters its table and makes an index of the same name.
 */
async function dropIndexes(session: Session, relation: Relation): Promise<string[][]> {
  const indexes = await listed(session, relation, 'index_name, is_unique, sql', 'duckdb_indexes');
  for (const [name = ''] of indexes) await session.execute(`drop index ${session.read({ ...relation, name })}`);
  return indexes;
}

async function listed(
  session: Session,
  relation: Relation,
  items: string,
  catalog: string,
  nameColumn = 'table_name',
): Promise<string[][]> {
  const fullName = `concat_ws('.', ${['database_name', 'schema_name', nameColumn].map(quotedInSql).join(', ')})`;
  const { rows } = await session.query(
    `select ${items} from ${catalog}() where lower(${fullName}) = lower(${quoteText(session.read(relation))})`,
  );
  return rows.map((row) => row.map((cell) => (cell === null ? '' : cellToText(cell))));
}

function quotedInSql(column: string): string {
  return `concat('"', replace(${column}, '"', '""'), '"')`;
}

/** What follows the name in a `create` statement as DuckDB prints it. */
function afterName(creation: string): string {
  return creation.slice(tokenize(creation, 'duckdb').find(({ key }) => key === '(' || key === 'as')?.start);
}
