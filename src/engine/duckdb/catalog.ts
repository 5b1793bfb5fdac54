import type { Relation, RelationKind } from '../relation.ts';
import type { Connection } from './connection.ts';

/** Keyed by `Catalog.key`; undefined is a relation that was dropped. */
export type CatalogChanges = Map<string, RelationKind | undefined>;

const LISTING = `
  select database_name, schema_name, table_name, 'table' from duckdb_tables() where not temporary
  union all
  select database_name, schema_name, view_name, 'view' from duckdb_views() where not internal and not temporary`;

/** The committed tables and views. Listing costs 20 ms at 1,000 tables, so once a model would be quadratic. */
export class Catalog {
  readonly database: string;
  private readonly connection: Connection;
  private listing: Promise<CatalogChanges> | undefined;

  constructor(connection: Connection, database: string) {
    this.connection = connection;
    this.database = database;
  }

  key({ database = this.database, schema, name }: Relation): string {
    return [database, schema, name].join('\0').toLowerCase();
  }

  async kindOf(relation: Relation): Promise<RelationKind | undefined> {
    this.listing ??= this.list(this.connection);
    return (await this.listing).get(this.key(relation));
  }

  async list(connection: Connection): Promise<CatalogChanges> {
    const rows = (await connection.rows(LISTING)) as [string, string, string, RelationKind][];
    return new Map(rows.map(([database, schema, name, kind]) => [this.key({ database, schema, name }), kind]));
  }

  async apply(changes: CatalogChanges): Promise<void> {
    const listing = await this.listing;
    for (const [key, kind] of changes) listing?.set(key, kind);
  }

  forget(): void {
    this.listing = undefined;
  }
}

/** Whether a user's own SQL could add or remove a relation. Saying yes too often only costs time. */
export function mayChangeCatalog(sql: string): boolean {
  return (
    /\b(attach|detach|import)\b/i.test(sql) ||
    (/\b(create|drop|alter)\b/i.test(sql) && /\b(table|view|schema)\b/i.test(sql))
  );
}
