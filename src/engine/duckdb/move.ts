import { tokenize } from '../../sql/index.ts';
import type { Session } from '../engine.ts';
import type { Relation } from '../relation.ts';
import { cellToText } from '../result.ts';
import { quoteName, quoteText } from './dialect.ts';

/** Gives a table or a view another name. DuckDB renames only within a schema, and nothing that has an index. */
export async function moveRelation(session: Session, from: Relation, to: Relation): Promise<void> {
  const kind = await session.kindOf(from);
  const [source, target] = [session.read(from), session.read(to)];
  const listed = async (items: string, catalog: string, nameColumn = 'table_name'): Promise<string[][]> => {
    const fullName = `concat_ws('.', ${['database_name', 'schema_name', nameColumn].map(quotedInSql).join(', ')})`;
    const { rows } = await session.query(
      `select ${items} from ${catalog}() where lower(${fullName}) = lower(${quoteText(source)})`,
    );
    return rows.map((row) => row.map((cell) => (cell === null ? '' : cellToText(cell))));
  };
  const indexes = await listed('index_name, is_unique, sql', 'duckdb_indexes');
  for (const [name = ''] of indexes) await session.execute(`drop index ${session.read({ ...from, name })}`);
  await session.write(to, { kind: 'drop' });

  if (session.read({ ...from, name: to.name }) === target) {
    await session.execute(`alter ${kind} ${source} rename to ${quoteName(to.name)}`);
  } else {
    const [[creation = '', comment = ''] = []] = await listed('sql, comment', `duckdb_${kind}s`, `${kind}_name`);
    const comments = await listed('column_name, comment', 'duckdb_columns');
    await session.execute(`create ${kind} ${target} ${afterName(creation)}`);
    if (kind === 'table') await session.execute(`insert into ${target} from ${source}`);
    const columns = new Map(comments.flatMap(([name = '', text]) => (text ? [[name, text] as const] : [])));
    await session.write(to, { kind: 'comment', relation: comment || undefined, columns });
    await session.write(from, { kind: 'drop' });
  }
  for (const [name = '', isUnique, creation = ''] of indexes) {
    const renamed = name.startsWith(`${from.name}_`) ? to.name + name.slice(from.name.length) : name;
    const unique = isUnique === 'true' ? 'unique ' : '';
    await session.execute(`create ${unique}index ${quoteName(renamed)} on ${target} ${afterName(creation)}`);
  }
}

function quotedInSql(column: string): string {
  return `concat('"', replace(${column}, '"', '""'), '"')`;
}

/** What follows the name in a `create` statement as DuckDB prints it. */
function afterName(creation: string): string {
  return creation.slice(tokenize(creation, 'duckdb').find(({ key }) => key === '(' || key === 'as')?.start);
}
