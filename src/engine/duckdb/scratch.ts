import type { DuckDbTarget, Target } from '../../project/target.ts';
import type { Engine, EngineOptions, Session, Warehouse } from '../engine.ts';
import type { Column, Relation, RelationKind } from '../relation.ts';
import { cellToText, type QueryResult } from '../result.ts';
import { SqlError } from '../sql-error.ts';
import { quoteName, quoteText } from './dialect.ts';
import { duckdbEngine } from './engine.ts';
import type { Query, Statement } from './scratch-syntax.ts';

export interface ScratchColumn {
  readonly name: string;
  readonly type: string | undefined;
}

const SESSIONS = 4;
const NO_ROWS: QueryResult = { columns: [], rows: [] };

/** A DuckDB in memory, whose empty tables stand for those of a warehouse on any engine. It installs and attaches nothing. */
export class Scratch {
  readonly engine: Engine;
  /** Whether the warehouse is DuckDB too, so that SQL which fails here fails there. */
  readonly native: boolean;
  /** Whether an extension of the target's could not be loaded, so that functions may be missing. */
  lacksExtensions = false;
  private readonly target: Target;
  private readonly database: string;
  private readonly declared = new Map<string, RelationKind>();
  private readonly idle: Session[] = [];
  private readonly waiting: ((session: Session) => void)[] = [];
  private warehouse: Warehouse | undefined;

  constructor(target: Target, options: EngineOptions) {
    this.target = target;
    this.native = target.type === 'duckdb';
    this.database = target.database ?? 'memory';
    this.engine = duckdbEngine(inMemory(this.database), options);
  }

  /** Makes the databases and schemas of `relations`. */
  async open(relations: readonly Relation[]): Promise<void> {
    const { target, database } = this;
    const warehouse = (this.warehouse = await this.engine.open({ access: 'write' }));
    const home = { database, schema: this.native ? 'main' : target.schema };
    const creations = [home, ...relations].flatMap(({ database: own = database, schema }) => [
      `attach if not exists ':memory:' as ${quoteName(own)}`,
      `create schema if not exists ${quoteName(own)}.${quoteName(schema)}`,
    ]);
    for (let count = 0; count < SESSIONS; count++) this.idle.push(await warehouse.session());
    for (const creation of new Set(creations)) await this.attempt(creation);
    for (const { name } of target.type === 'duckdb' ? target.extensions : []) {
      if (!(await this.attempt(`load ${quoteText(name)}`))) this.lacksExtensions = true;
    }
    for (const session of this.idle) {
      await session.execute(`use ${quoteName(home.database)}.${quoteName(home.schema)}`);
      for (const [name, value] of Object.entries(target.type === 'duckdb' ? target.settings : {})) {
        if (AFFECTS_BINDING.test(name)) await succeeds(session.execute(`set ${name} = ${quoteText(String(value))}`));
      }
    }
  }

  async close(): Promise<void> {
    await this.warehouse?.close();
  }

  nameOf(relation: Relation): string {
    return this.engine.dialect.relationName(relation);
  }

  /** Makes or replaces an empty table. False if it had to leave the types out, as for those of another engine. */
  async declare(relation: Relation, columns: readonly ScratchColumn[]): Promise<boolean> {
    const name = this.nameOf(relation);
    const create = async (kind: RelationKind, definition: string): Promise<boolean> => {
      const existing = this.declared.get(name.toLowerCase());
      const drop = existing ? `drop ${existing} if exists ${name};` : '';
      const made = await this.attempt(`${drop} create ${kind} ${name} ${definition}`);
      if (made) this.declared.set(name.toLowerCase(), kind);
      return made;
    };
    const definitions = columns.map((column) => `${quoteName(column.name)} ${column.type}`);
    if (columns.every(({ type }) => type) && (await create('table', `(${definitions.join(', ')})`))) return true;
    if (await create('view', `as ${nulls(columns)}`)) return true;
    await create('view', `as ${nulls(columns.map((column) => ({ ...column, type: undefined })))}`);
    return false;
  }

  /** Other engines quote names in backticks. Offsets stay as they were. */
  requote(sql: string): string {
    return this.native ? sql : sql.replaceAll('`', '"');
  }

  describe(sql: string): Promise<Column[]> {
    return this.withSession((session) => session.describe(sql));
  }

  /** Undefined for anything but one select. A PIVOT that leaves its values to the data is several statements. */
  async parse(sql: string): Promise<Query | undefined> {
    const serialize = `select json_serialize_sql(${quoteText(sql)}, skip_empty := true, skip_null := true)::varchar`;
    const { rows } = await this.withSession((session) => session.query(serialize)).catch(orNoRows);
    // DuckDB writes a number that is too big for a double as Infinity, which isn't JSON.
    const json = cellToText(rows[0]?.[0] ?? '{}').replaceAll(/(?<=[{,]"value":)-?Infinity/g, 'null');
    const { statements = [] } = JSON.parse(json) as { statements?: Statement[] };
    return statements.length === 1 ? statements[0]?.node : undefined;
  }

  async withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = this.idle.pop() ?? (await new Promise<Session>((resolve) => this.waiting.push(resolve)));
    try {
      return await work(session);
    } finally {
      const next = this.waiting.shift();
      if (next) next(session);
      else this.idle.push(session);
    }
  }

  /** For templates. Their selects run, and their other statements, which could write files, are passed over. */
  async templateSession(onStatement: () => void): Promise<Session> {
    const execute = async (sql: string): Promise<QueryResult> => {
      onStatement();
      return (await this.parse(sql)) ? this.withSession((session) => session.query(sql)) : NO_ROWS;
    };
    const own: Partial<Session> = {
      execute,
      query: execute,
      describe: (sql) => this.describe(sql),
      kindOf: async (relation) => (this.declared.has(this.nameOf(relation).toLowerCase()) ? 'table' : undefined),
    };
    return this.withSession(async (session) => Object.assign(Object.create(session) as Session, own));
  }

  private attempt(sql: string): Promise<boolean> {
    return succeeds(this.withSession((session) => session.query(sql)));
  }
}

const AFFECTS_BINDING =
  /^(?:search_path|schema|integer_division|old_implicit_casting|lambda_syntax|max_expression_depth)$/i;

function inMemory(database: string): DuckDbTarget {
  return {
    type: 'duckdb',
    name: 'scratch',
    path: ':memory:',
    database,
    schema: 'main',
    settings: {},
    // Handing a tiny statement to other threads costs as much as running it, and sessions work side by side anyway.
    config_options: {
      threads: 1,
      autoinstall_known_extensions: false,
      autoload_known_extensions: false,
      temp_directory: '',
    },
    extensions: [],
    attach: [],
    secrets: [],
    external_root: '.',
    lock_timeout: 0,
  };
}

/** A bare NULL goes with almost any function, which makes it the best stand-in for a column of unknown type. */
function nulls(columns: readonly ScratchColumn[]): string {
  const items = columns.map(({ name, type }) => `${type ? `cast(null as ${type})` : 'null'} as ${quoteName(name)}`);
  return `select ${items.join(', ') || 'null as _wh_unknown'} where false`;
}

function orNoRows(error: unknown): QueryResult {
  if (error instanceof SqlError) return NO_ROWS;
  throw error;
}

async function succeeds(statement: Promise<QueryResult>): Promise<boolean> {
  return (await statement.catch(orNoRows)) !== NO_ROWS;
}
