import { didYouMean } from '../../diagnostics/suggest.ts';
import type { ReadableTable } from '../query/environment.ts';
import { refuse } from '../refusal.ts';
import type { TablePath } from '../statement/tree.ts';
import { duckdbType, hiveTypeOf, isStoredAs } from '../types/duckdb.ts';
import { quoteName, quoteText } from '../values/sql.ts';
import type { HiveDatabase } from './database.ts';
import { allColumns, fullName, type HiveTable, type Partition, type TableDefinition } from './table.ts';

/** The schema that holds what Hive's metastore would. */
export const METASTORE_SCHEMA = '_hive';

/** Raise it only together with a migration. */
const FORMAT = 1;

export interface DatabaseDefinition {
  readonly comment?: string | undefined;
  readonly location?: string | undefined;
}

const NO_STORAGE = {
  partitionColumns: [],
  isExternal: false,
  storage: { fileFormat: 'duckdb', serdeProperties: {} },
  properties: {},
} as const;

/**
 * Hive's databases and tables as DuckDB's schemas and tables, together with what DuckDB has no place for. That is kept
 * in one table of JSON records, and changes in the same transaction as the rows.
 */
export class Metastore {
  readonly databases = new Map<string, DatabaseDefinition>();
  private readonly tables = new Map<string, HiveTable>();
  /** These hide a table of the same name. */
  private readonly temporary = new Map<string, HiveTable>();
  private readonly partitionsByTable = new Map<string, Map<string, Partition>>();
  private readonly records: string;
  private hasRecords = false;
  /** Hive's `default` is DuckDB's `main`, unless a schema has that very name. */
  private defaultSchema = 'main';

  private constructor(private readonly database: HiveDatabase) {
    this.records = `${this.schemaSql(METASTORE_SCHEMA)}.records`;
  }

  static async read(database: HiveDatabase, previous?: Metastore): Promise<Metastore> {
    const metastore = new Metastore(database);
    await metastore.readCatalog();
    for (const [key, table] of previous?.temporary ?? []) metastore.temporary.set(key, table);
    return metastore;
  }

  private async readCatalog(): Promise<void> {
    const own = 'where database_name = current_database()';
    const rows = await this.database.rows(`
      select 'schema', lower(schema_name), '', '' from duckdb_schemas() ${own}
      union all select 'view', lower(schema_name), lower(view_name), '' from duckdb_views() ${own}
      union all select 'table', lower(schema_name), lower(table_name), to_json(list([column_name, data_type, comment] order by column_index))::varchar
        from duckdb_columns() ${own} group by schema_name, table_name`);
    if (rows.some(([, schema]) => schema === 'default')) this.defaultSchema = 'default';
    const databaseOf = (schema: string | null | undefined): string =>
      schema === this.defaultSchema ? 'default' : (schema ?? '');
    this.hasRecords = rows.some(([, schema, name]) => schema === METASTORE_SCHEMA && name === 'records');
    const records = new Map(
      (await this.readRecords('')).map(([scope, , json]) => [scope, JSON.parse(json ?? '') as unknown]),
    );
    if (Number(records.get(VERSION) ?? FORMAT) > FORMAT)
      refuse('These tables were made by a newer wh.', 'Upgrade wh. Nothing was changed.');

    const views = new Set(rows.flatMap(([kind, schema, name]) => (kind === 'view' ? [`${schema}.${name}`] : [])));
    for (const [kind, schema, name, json] of rows) {
      const database = databaseOf(schema);
      if (kind === 'schema') this.databases.set(database, records.get(database) ?? {});
      if (kind !== 'table') continue;
      const stored = (JSON.parse(json ?? '') as [string, string, string | null][]).map(([column, type, comment]) => ({
        name: column,
        type,
        comment,
      }));
      const head = { database, name: name ?? '', isTemporary: false, isView: views.has(`${schema}.${name}`) };
      const definition = records.get(fullName(head)) as TableDefinition | undefined;
      // Another client may have replaced the table since.
      const known = definition && allColumns(definition);
      const isCurrent =
        known?.length === stored.length &&
        known.every((column, at) => column.name === stored[at]?.name && isStoredAs(stored[at].type, column.type));
      const columns = (): TableDefinition['columns'] =>
        stored.map((column) => ({
          name: column.name.toLowerCase(),
          type: hiveTypeOf(column.type),
          comment: column.comment ?? undefined,
        }));
      this.tables.set(
        fullName(head),
        definition && isCurrent && head.isView === Boolean(definition.view)
          ? { ...definition, ...head }
          : { ...NO_STORAGE, ...head, columns: columns(), stored },
      );
    }
  }

  private async readRecords(scope: string): Promise<readonly (readonly (string | null)[])[]> {
    const filter = scope === '' ? "key = ''" : `scope = ${quoteText(scope)} and key <> ''`;
    return this.hasRecords ? this.database.rows(`select scope, key, value from ${this.records} where ${filter}`) : [];
  }

  /** Replaces the records with these keys, or all of the scope if no keys are given. Null only removes. */
  private async writeRecords(
    scope: string,
    values: readonly (readonly [key: string, value: unknown])[] | undefined,
  ): Promise<void> {
    if (!this.hasRecords) {
      await this.database.rows(`
        create schema if not exists ${this.schemaSql(METASTORE_SCHEMA)};
        create table ${this.records} (scope varchar, key varchar, value varchar);
        insert into ${this.records} values ('${VERSION}', '', '${FORMAT}')`);
      this.hasRecords = true;
    }
    const keys = values ? ` and key in (${values.map(([key]) => quoteText(key)).join(', ')})` : '';
    const rows =
      values?.flatMap(([key, value]) =>
        value === null ? [] : [`(${[scope, key, JSON.stringify(value)].map(quoteText).join(', ')})`],
      ) ?? [];
    await this.database.rows(
      `delete from ${this.records} where scope = ${quoteText(scope)}${keys}; ${rows.length > 0 ? `insert into ${this.records} values ${rows.join(', ')}` : ''}`,
    );
  }

  schemaOf(database: string): string {
    return database === 'default' ? this.defaultSchema : database;
  }

  /** The file's name is left out where it can be, so that a view outlives a renaming of the file. */
  schemaSql(database: string): string {
    const schema = this.schemaOf(database);
    const isAmbiguous = [this.database.name.toLowerCase(), 'temp', 'system'].includes(schema);
    return `${isAmbiguous ? `${quoteName(this.database.name)}.` : ''}${quoteName(schema)}`;
  }

  tableSql(table: Pick<HiveTable, 'database' | 'name' | 'isTemporary'>): string {
    return table.isTemporary
      ? `temp.${quoteName(fullName(table))}`
      : `${this.schemaSql(table.database)}.${quoteName(table.name)}`;
  }

  find(database: string, name: string, { temporary = true } = {}): HiveTable | undefined {
    const key = fullName({ database: database === this.defaultSchema ? 'default' : database, name });
    return (temporary ? this.temporary.get(key) : undefined) ?? this.tables.get(key);
  }

  get(path: TablePath, current: string): HiveTable {
    const database = path.database ?? current;
    return (
      this.find(database, path.name) ??
      refuse(
        `There is no table ${database}.${path.name}.`,
        didYouMean(
          path.name,
          this.tablesIn(database).map(({ name }) => name),
        ),
        path,
      )
    );
  }

  /** In all databases, if none is given. */
  tablesIn(database?: string): HiveTable[] {
    return [...new Map([...this.tables, ...this.temporary]).values()].filter(
      (table) => table.database === (database ?? table.database),
    );
  }

  readable(table: HiveTable): ReadableTable {
    const columns = allColumns(table).map(({ name, type }, at) => ({
      name,
      type,
      stored: table.stored?.[at] ?? { name, type: duckdbType(type) },
      isPartition: at >= table.columns.length,
    }));
    return { sql: this.tableSql(table), columns, view: table.view };
  }

  async saveDatabase(name: string, definition: DatabaseDefinition | undefined): Promise<void> {
    if (definition) this.databases.set(name, definition);
    else this.databases.delete(name);
    await this.writeRecords(name, [['', definition ?? null]]);
  }

  async save(table: HiveTable): Promise<void> {
    const { database: _database, name: _name, isTemporary, isView: _isView, stored, ...definition } = table;
    (isTemporary ? this.temporary : this.tables).set(fullName(table), table);
    if (!isTemporary && !stored) await this.writeRecords(fullName(table), [['', definition]]);
  }

  async forget(table: Pick<HiveTable, 'database' | 'name' | 'isTemporary'>): Promise<void> {
    (table.isTemporary ? this.temporary : this.tables).delete(fullName(table));
    this.partitionsByTable.set(this.tableSql(table), new Map());
    if (!table.isTemporary) await this.writeRecords(fullName(table), undefined);
  }

  /** By the JSON of their values. */
  async partitions(table: HiveTable): Promise<ReadonlyMap<string, Partition>> {
    let partitions = this.partitionsByTable.get(this.tableSql(table));
    if (!partitions) {
      const records = table.isTemporary || table.stored ? [] : await this.readRecords(fullName(table));
      partitions = new Map(records.map(([, key, json]) => [key ?? '', JSON.parse(json ?? '') as Partition]));
      this.partitionsByTable.set(this.tableSql(table), partitions);
    }
    return partitions;
  }

  async savePartitions(table: HiveTable, changed: readonly Partition[], { remove = false } = {}): Promise<void> {
    const partitions = (await this.partitions(table)) as Map<string, Partition>;
    const records = changed.map((partition) => [JSON.stringify(partition.values), remove ? null : partition] as const);
    const fresh = records.filter(
      ([key, partition]) => JSON.stringify(partitions.get(key) ?? null) !== JSON.stringify(partition),
    );
    for (const [key, partition] of fresh) {
      if (partition) partitions.set(key, partition);
      else partitions.delete(key);
    }
    if (fresh.length > 0 && !table.isTemporary && !table.stored) await this.writeRecords(fullName(table), fresh);
  }

  private goneFiles: Map<string, GoneFile> | undefined;

  /** By path, the files that Hive would have moved or deleted. wh leaves them where they are, and passes over them. */
  async gone(): Promise<ReadonlyMap<string, GoneFile>> {
    this.goneFiles ??= new Map(
      (await this.readRecords(GONE)).map(([, path, json]) => [path ?? '', JSON.parse(json ?? '') as GoneFile]),
    );
    return this.goneFiles;
  }

  async markGone(files: readonly { readonly path: string; readonly stamp: string }[], movedTo?: string): Promise<void> {
    if (files.length === 0) return;
    const records = files.map(({ path, stamp }) => [path, { stamp, movedTo }] as const);
    for (const [path, file] of records) ((await this.gone()) as Map<string, GoneFile>).set(path, file);
    await this.writeRecords(GONE, records);
  }
}

// No table or database can have these names.
const VERSION = 'format version';
const GONE = 'gone files';

export interface GoneFile {
  readonly stamp: string;
  /** The table and partition into which `load data` moved it. */
  readonly movedTo?: string | undefined;
}
