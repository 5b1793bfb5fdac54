import { tokenize } from '../../sql/index.ts';
import type { Session } from '../engine.ts';
import type { Relation, RelationKind } from '../relation.ts';
import { cellToText } from '../result.ts';
import type { Write } from '../write.ts';
import { quoteName, quoteText } from './dialect.ts';

// What DuckDB's catalog says of a relation, in a form from which it can be made again.

export interface Index {
  readonly name: string;
  readonly isUnique: boolean;
  /** In brackets. */
  readonly keys: string;
}

export async function indexesOf(session: Session, relation: Relation): Promise<Index[]> {
  const rows = await listed(session, relation, 'index_name, is_unique, sql', 'duckdb_indexes');
  return rows.map(([name = '', isUnique, sql = '']) => ({ name, isUnique: isUnique === 'true', keys: afterName(sql) }));
}

export function createIndex(table: string, { name, isUnique, keys }: Index): string {
  return `create ${isUnique ? 'unique ' : ''}index ${quoteName(name)} on ${table} ${keys}`;
}

/** `body` is what follows the name in its `create` statement. */
export async function definitionOf(
  session: Session,
  relation: Relation,
  kind: RelationKind | undefined,
): Promise<{ readonly body: string; readonly comments: Write & { readonly kind: 'comment' } }> {
  const [[sql = '', comment = ''] = []] = await listed(
    session,
    relation,
    'sql, comment',
    `duckdb_${kind}s`,
    `${kind}_name`,
  );
  const described = await listed(session, relation, 'column_name, comment', 'duckdb_columns');
  const columns = new Map(described.flatMap(([name = '', text]) => (text ? [[name, text] as const] : [])));
  return { body: afterName(sql), comments: { kind: 'comment', relation: comment || undefined, columns } };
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
