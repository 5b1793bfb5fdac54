import type { Session } from '../../engine.ts';
import type { Relation } from '../../relation.ts';
import { cellToText } from '../../result.ts';
import { quoteName, quoteText } from '../dialect.ts';

/** Makes a relation what it is in the attached database `from`, with its constraints, indexes and comments. */
export async function restoreRelation(session: Session, relation: Relation, from: string): Promise<void> {
  const listed = async (items: string, catalog: string, name: string): Promise<(string | null)[][]> => {
    const { rows } = await session.query(
      `select ${items} from ${catalog}() where database_name = ${quoteText(from)}
      and lower(schema_name) = lower(${quoteText(relation.schema)}) and lower(${name}) = lower(${quoteText(relation.name)})`,
    );
    return rows.map((row) => row.map((cell) => (cell === null ? null : cellToText(cell))));
  };
  const [table] = await listed('sql, comment', 'duckdb_tables', 'table_name');
  const [creation, comment] = table ?? (await listed('sql, comment', 'duckdb_views', 'view_name'))[0] ?? [];
  await session.write(relation, { kind: 'drop' });
  if (!creation) return;
  await session.execute(creation);
  const original = [from, relation.schema, relation.name].map(quoteName).join('.');
  if (table) await session.execute(`insert into ${session.read(relation)} from ${original}`);
  for (const [index] of await listed('sql', 'duckdb_indexes', 'table_name')) await session.execute(index ?? '');
  const described = (await listed('column_name, comment', 'duckdb_columns', 'table_name')).flatMap(([name, text]) =>
    name && text ? [[name, text] as const] : [],
  );
  await session.write(relation, { kind: 'comment', relation: comment ?? undefined, columns: new Map(described) });
}
