import type { DuckDbTarget } from '../../project/target.ts';
import type { EngineOptions, OpenOptions, Session, Warehouse } from '../engine.ts';
import type { Relation, RelationKind } from '../relation.ts';
import { type State, STATE_SCHEMA, type StateRecord } from '../state.ts';
import { Catalog } from './catalog.ts';
import { Connection } from './connection.ts';
import { type DatabaseFile, openDatabaseFile } from './database-file.ts';
import { duckdbDialect, quoteName, quoteText } from './dialect.ts';
import { rewriteFile } from './rewrite.ts';
import { DuckDbSession, type Shared } from './session.ts';
import { applySettings, setUpDatabase } from './setup.ts';
import { StateTable } from './state-table.ts';

type Options = EngineOptions & OpenOptions;

export async function openWarehouse(target: DuckDbTarget, options: Options): Promise<DuckDbWarehouse> {
  const file = await openDatabaseFile(target, options);
  const connection = new Connection(await file.instance.connect(), options.hidesValues);
  const standIn = `attach if not exists ':memory:' as ${quoteName(target.database)}`;
  const use = file.absent ? [`use ${quoteName(target.database)}`] : [];
  try {
    await setUpDatabase(connection, target, options);
    if (options.runsHive) (await import('./hive-runtime.ts')).addHiveRuntime(connection.driver);
    if (file.absent) await connection.run([standIn, ...use].join(';\n'));
    const settings = await applySettings(connection, target, options);
    return new DuckDbWarehouse(file, connection, [...use, ...settings].join(';\n'), target, options);
  } catch (error) {
    connection.close();
    file.close();
    throw error;
  }
}

export class DuckDbWarehouse implements Warehouse {
  private readonly file: DatabaseFile;
  /** For the catalog, schemas and the ledger, outside any session's transaction. */
  private readonly own: Connection;
  private setup: string;
  private writable: boolean;
  private readonly hidesValues: boolean | undefined;
  private readonly shared: Shared;
  private readonly schemas = new Set<string>();
  private readonly idle: Connection[] = [];
  private readonly busy = new Set<Connection>();

  constructor(file: DatabaseFile, own: Connection, setup: string, { database }: DuckDbTarget, options: Options) {
    this.file = file;
    this.own = own;
    this.setup = setup;
    this.writable = options.access === 'write';
    this.hidesValues = options.hidesValues;
    const dialect = duckdbDialect(database);
    const catalog = new Catalog(own, database);
    this.shared = {
      dialect,
      catalog,
      state: new StateTable(own, catalog, dialect),
      timeZone: options.timeZone,
      schemaCreation: (relation) => {
        const creation = this.schemaCreation(relation);
        return this.schemas.has(creation) ? undefined : creation;
      },
      takeBack: (connection, reusable) => {
        this.busy.delete(connection);
        if (reusable && !connection.interrupted) this.idle.push(connection);
        else connection.close();
      },
    };
  }

  get isAbsent(): boolean {
    return this.file.absent;
  }

  generation(): Promise<string> {
    return Promise.resolve(this.file.signature);
  }

  /** Lets go of the attached databases, so that another instance can write to them. */
  async detachOthers(): Promise<void> {
    const others = await this.own.rows(`select database_name from duckdb_databases()
      where not internal and database_name not in (current_database(), ${quoteText(this.shared.catalog.database)})`);
    for (const [name] of others) await this.own.run(`detach ${quoteName(String(name))}`);
  }

  /** Has a name without a database mean what it does in `other`, unless this one has it too. No session may exist yet. */
  async fallBackOn(other: string, preferredSchemas: readonly string[]): Promise<void> {
    const { database } = this.shared.catalog;
    const schemasOf = async (name: string): Promise<string[]> =>
      (await this.own.rows(`select schema_name from duckdb_schemas() where database_name = ${quoteText(name)}`))
        .map(([schema]) => String(schema))
        .filter((schema) => schema !== STATE_SCHEMA);
    const theirs = await schemasOf(other);
    if (this.writable) await this.createSchemas(theirs.map((schema) => ({ schema, name: '' })));
    const ours = await schemasOf(database);
    const path = [...new Set([...preferredSchemas, 'main', ...theirs])].flatMap((schema) =>
      [ours.includes(schema) && database, theirs.includes(schema) && other]
        .filter((name) => name !== false)
        .map((name) => `${quoteName(name)}.${quoteName(schema)}`),
    );
    this.setup += `;\nset search_path = ${quoteText(path.join(','))}`;
  }

  readState(): Promise<State> {
    return this.shared.state.read();
  }

  kindOf(relation: Relation): Promise<RelationKind | undefined> {
    return this.shared.catalog.kindOf(relation);
  }

  async createSchemas(relations: readonly Relation[]): Promise<void> {
    for (const creation of new Set(relations.map((relation) => this.schemaCreation(relation)))) {
      if (!this.schemas.has(creation)) await this.own.run(creation);
      this.schemas.add(creation);
    }
    if (relations.some(({ schema }) => schema === STATE_SCHEMA)) await this.shared.state.create();
  }

  async session(): Promise<Session> {
    const connection = this.idle.pop() ?? (await this.connect());
    this.busy.add(connection);
    return new DuckDbSession(connection, this.shared);
  }

  async purge(relations: readonly Relation[], records: readonly StateRecord[]): Promise<void> {
    const { catalog, state } = this.shared;
    const others = new Set(
      relations.flatMap(({ database = catalog.database }) => (database === catalog.database ? [] : database)),
    );
    this.busy.add(this.own);
    for (const database of others) await rewriteFile(this.own, database, () => []);
    await rewriteFile(this.own, catalog.database, (copy) => [state.insertion(records, duckdbDialect(copy))]);
    this.busy.delete(this.own);
    this.writable = false;
  }

  interrupt(): void {
    for (const connection of this.busy) connection.interrupt();
  }

  async close(): Promise<void> {
    try {
      // Closing would checkpoint too, but on this thread.
      const housekeeping = [...this.shared.state.compaction(), ...(this.file.hasLog() ? ['checkpoint'] : [])];
      // On a full disk it must not hide what the run reported.
      if (this.writable && housekeeping.length > 0) await this.own.run(housekeeping.join(';\n')).catch(() => undefined);
    } finally {
      for (const connection of new Set([...this.idle, ...this.busy, this.own])) connection.close();
      this.file.close();
    }
  }

  private async connect(): Promise<Connection> {
    const connection = new Connection(await this.file.instance.connect(), this.hidesValues);
    await connection.run(this.setup);
    return connection;
  }

  private schemaCreation({ database = this.shared.catalog.database, schema }: Relation): string {
    return `create schema if not exists ${quoteName(database)}.${quoteName(schema)}`;
  }
}
