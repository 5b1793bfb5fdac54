import type { Dialect, Session } from '../engine.ts';
import type { Loader } from '../loader.ts';
import type { Column, Relation, RelationKind } from '../relation.ts';
import type { QueryResult } from '../result.ts';
import type { StateRecord } from '../state.ts';
import type { Write } from '../write.ts';
import { type Catalog, type CatalogChanges, mayChangeCatalog } from './catalog.ts';
import { readResult } from './cells.ts';
import type { Connection } from './connection.ts';
import { createLoader } from './loader/index.ts';
import { alterIndexed } from './alter-indexed.ts';
import { indexesOf } from './definition.ts';
import { moveRelation, renameColumns } from './move.ts';
import type { StateTable } from './state-table.ts';
import { type OwnWrite, statementsFor } from './statements.ts';

/** What the sessions of one warehouse have in common. */
export interface Shared {
  readonly dialect: Dialect;
  readonly catalog: Catalog;
  readonly state: StateTable;
  readonly timeZone: string | undefined;
  /** The statement that makes the relation's schema, unless that is known to exist. */
  schemaCreation(relation: Relation): string | undefined;
  takeBack(connection: Connection, reusable: boolean): void;
}

interface Transaction {
  readonly changes: CatalogChanges;
  /** Statements that drop its temporary tables and views. A rollback drops them by itself. */
  readonly cleanUp: string[];
  /** A user's statement may have changed the catalog in ways that `changes` doesn't show. */
  catalogUnknown: boolean;
  wroteElsewhere: boolean;
}

export class DuckDbSession implements Session {
  readonly dialect: Dialect;
  readonly loader: Loader;
  readonly transactional = true;
  private readonly connection: Connection;
  private readonly shared: Shared;
  private transaction: Transaction | undefined;
  /** The names of its temporary tables and views, each with the relation that it stands for. */
  private readonly temporaries = new Map<string, string | undefined>();
  /** False once the connection may hold something that the next session shouldn't inherit. */
  private reusable = true;

  constructor(connection: Connection, shared: Shared) {
    this.connection = connection;
    this.shared = shared;
    this.dialect = shared.dialect;
    this.loader = createLoader(this, connection.driver);
  }

  async query(sql: string): Promise<QueryResult> {
    return readResult(await this.connection.run(sql), this.shared.timeZone);
  }

  async execute(sql: string): Promise<QueryResult> {
    this.reusable = false;
    try {
      return await this.query(sql);
    } finally {
      if (mayChangeCatalog(sql)) {
        if (this.transaction) this.transaction.catalogUnknown = true;
        this.shared.catalog.forget();
      }
    }
  }

  async describe(sql: string): Promise<Column[]> {
    const rows = (await this.connection.rows(`describe select * from (\n${sql}\n)`)) as [string, string][];
    return rows.map(([name, type]) => ({ name, type }));
  }

  async kindOf(relation: Relation): Promise<RelationKind | undefined> {
    const { catalog } = this.shared;
    const key = catalog.key(relation);
    if (this.transaction?.catalogUnknown) return (await catalog.list(this.connection)).get(key);
    return this.transaction?.changes.has(key) ? this.transaction.changes.get(key) : catalog.kindOf(relation);
  }

  read(relation: Relation): string {
    return this.dialect.relationName(relation);
  }

  stage(sql: string): Promise<string> {
    return this.createTemporary('table', sql);
  }

  name(sql: string, standsFor?: Relation): Promise<string> {
    return this.createTemporary('view', sql, standsFor);
  }

  async begin(): Promise<void> {
    await this.connection.run('begin');
    this.transaction = { changes: new Map(), cleanUp: [], catalogUnknown: false, wroteElsewhere: false };
  }

  async write(relation: Relation, write: Write): Promise<number | undefined> {
    const schemaCreation = this.shared.schemaCreation(relation);
    if (write.kind === 'renameColumns') {
      await renameColumns(this, relation, write.columns);
      await this.note(relation, write);
      return undefined;
    }
    if (write.kind === 'move') {
      if (schemaCreation) await this.connection.run(schemaCreation);
      await moveRelation(this, write.from, relation);
      await this.note(relation, write);
      return undefined;
    }
    const statements = await this.statementsOf(relation, write);
    if (schemaCreation && write.kind !== 'drop') statements.unshift(schemaCreation);
    let count: unknown;
    for (const statement of statements) count = (await this.connection.rows(statement))[0]?.[0];
    await this.note(relation, write);
    return typeof count === 'bigint' ? Number(count) : undefined;
  }

  async commit(records: readonly StateRecord[]): Promise<void> {
    const { changes, cleanUp = [], catalogUnknown, wroteElsewhere } = this.transaction ?? {};
    const recording = records.length > 0 ? [this.shared.state.insertion(records)] : [];
    // After a runtime error a bare COMMIT reports success and rolls back, while any statement before it fails.
    const before = [...cleanUp, ...(wroteElsewhere ? [] : recording)];
    if (before.length === 0) before.push('set variable _wh_alive = true');
    // A transaction can write to one database only, so a model in an attached one is recorded just after it.
    const statements = this.transaction ? [...before, 'commit', ...(wroteElsewhere ? recording : [])] : recording;
    if (statements.length > 0) await this.connection.run(statements.join(';\n'));
    this.transaction = undefined;
    if (catalogUnknown) this.shared.catalog.forget();
    else if (changes) await this.shared.catalog.apply(changes);
  }

  async rollback(): Promise<void> {
    if (!this.transaction) return;
    this.transaction = undefined;
    // A failed commit has rolled back already. Either way, closing the connection ends the transaction.
    await this.connection.run('rollback').catch(() => (this.reusable = false));
  }

  async release(): Promise<void> {
    await this.rollback();
    this.shared.takeBack(this.connection, this.reusable);
  }

  private async createTemporary(kind: RelationKind, sql: string, standsFor?: Relation): Promise<string> {
    const owner = standsFor && this.read(standsFor);
    const isFree = standsFor !== undefined && (this.temporaries.get(standsFor.name.toLowerCase()) ?? owner) === owner;
    const own = isFree ? standsFor.name : `_wh_work_${this.temporaries.size + 1}`;
    this.temporaries.set(own.toLowerCase(), owner);
    const name = isFree ? `temp.main.${this.dialect.quoteName(own)}` : own;
    await this.connection.run(`create or replace temporary ${kind} ${name} as (\n${sql}\n)`);
    if (this.transaction) this.transaction.cleanUp.unshift(`drop ${kind} if exists ${name}`);
    else this.reusable = false;
    return name;
  }

  private async statementsOf(relation: Relation, write: OwnWrite): Promise<string[]> {
    if (write.kind === 'alter' && write.retype.length + write.drop.length > 0) {
      const indexes = await indexesOf(this, relation);
      if (indexes.length > 0) return alterIndexed(this, relation, indexes, write);
    }
    const table = this.read(relation);
    return statementsFor(table, await this.kindOf(relation), await this.isolate(table, write));
  }

  /** Rows that are read from the table must be computed before any of it is deleted. */
  private async isolate(table: string, write: OwnWrite): Promise<OwnWrite> {
    if ((write.kind !== 'replaceDay' && write.kind !== 'replaceWhere') || !write.rows.sql.includes(table)) return write;
    return { ...write, rows: { ...write.rows, sql: `from ${await this.stage(write.rows.sql)}` } };
  }

  private async note(relation: Relation, { kind }: Write): Promise<void> {
    const { catalog } = this.shared;
    if (this.transaction && (relation.database ?? catalog.database).toLowerCase() !== catalog.database.toLowerCase()) {
      this.transaction.wroteElsewhere = true;
    }
    if (kind !== 'table' && kind !== 'view' && kind !== 'drop') return;
    const changes = this.transaction?.changes ?? new Map();
    changes.set(catalog.key(relation), kind === 'drop' ? undefined : kind);
    if (!this.transaction) await catalog.apply(changes);
  }
}
