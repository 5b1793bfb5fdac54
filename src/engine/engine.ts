/**
 * The seam to a database. An `Engine` opens a `Warehouse`, which lends `Session`s, and a session changes tables through
 * the writes of `write.ts`. `duckdb/` and `spark/` implement these, and no later stage imports from either.
 */
import type { SqlDialect } from '../sql/index.ts';
import type { Draft, EarlierState } from './draft.ts';
import type { Environment, EnvironmentSession, EnvironmentStore } from './environments.ts';
import type { Loader } from './loader.ts';
import type { Column, Relation, RelationKind } from './relation.ts';
import type { QueryResult } from './result.ts';
import type { State, StateRecord } from './state.ts';
import type { Write } from './write.ts';

/** A kind of database, set up for one target. Making one loads no driver and opens nothing. */
export interface Engine {
  /** The prefixes under which a dispatched macro is looked for, best first, before `default`. */
  readonly dispatchNames: readonly string[];
  readonly dialect: Dialect;
  /** The schema of a table that SQL names without one. */
  readonly searchSchema: string;
  /** Features that the engine lacks, each with what to do instead. A node that needs one is refused when compiled. */
  readonly lacks: Readonly<Partial<Record<Feature, string>>>;
  /** Whether other targets see the same schemas, so that what wh loads needs a schema named after the target's. */
  readonly sharesSchemas?: boolean;
  open(options: OpenOptions): Promise<Warehouse>;
  /**
   * Starts the slow part of opening for `write` on another thread, where that waits for nobody. The next `open` takes it
   * up. The result must be called in the end, and gives the warehouse back if none did.
   */
  readonly openAhead?: (() => Promise<() => Promise<void>>) | undefined;
  environments(): Promise<EnvironmentStore>;
  /** Only a target that publishes by rename has this. It gives undefined if no earlier state is kept. */
  readonly openEarlierState?: ((options: OpenOptions) => Promise<EarlierState | undefined>) | undefined;
}

export interface EngineOptions {
  /** Relative paths in SQL start here. */
  readonly root: string;
  /** The zone of the database's sessions. Undefined leaves the database's own choice. */
  readonly timeZone: string | undefined;
  /** Whether sessions need what translated HiveQL may call. */
  readonly runsHive?: boolean | undefined;
}

export type Feature =
  | 'external'
  | 'constraints'
  | 'custom materializations'
  | 'custom strategies'
  | 'grants'
  | 'indexes'
  | 'Python models'
  | 'table functions';

/** The little SQL that differs between engines and isn't a `Write`. */
export interface Dialect {
  /** How to lex and parse SQL that is written for the engine. */
  readonly syntax: SqlDialect;
  quoteName(this: void, name: string): string;
  quoteText(text: string): string;
  relationName(relation: Relation): string;
  /** The engine's spelling of a type that a user declared, such as `varchar` or `decimal(16,2)`. */
  typeName(declared: string): string;
  /** A type that holds every value of both without rounding, if there is one. */
  widerType(stored: string, incoming: string): string | undefined;
  /** The rows of the select `left`, less one for each equal row of `right`. Both have exactly `columns`. */
  exceptAll(columns: readonly Column[], left: string, right: string): string;
  /** A whole number that is worked out from all the columns of the row of `alias`, and can be summed. */
  rowHash(alias: string): string;
  /** The SHA-256 of the expression `text`, as hexadecimal digits in lower case. */
  sha256(text: string): string;
  /** An expression that fails its statement with the text of the expression `message`. */
  failure(message: string): string;
}

export interface OpenOptions {
  /** `write` excludes every other writer until `close`. With `read`, a warehouse that doesn't exist is empty. */
  readonly access: 'read' | 'write';
  /** The command builds models, so it takes up the draft of a killed run, and starts an environment that is new or outdated. */
  readonly builds?: boolean | undefined;
  /** The command calls `beginWriting` before it writes, so that no draft is made if it never does. */
  readonly untilNeeded?: boolean | undefined;
  /** Called once, with who has the warehouse, if this process has to wait for it. */
  readonly onWait?: ((holder: string) => void) | undefined;
  /** Aborting it ends the wait for the warehouse. */
  readonly signal?: AbortSignal | undefined;
  /** Whether errors leave out the values that the database quotes in them, because some may be personal. */
  readonly hidesValues?: boolean | undefined;
}

export interface Warehouse {
  /** Set once writes go to a copy, which nobody sees until `publish`. */
  readonly draft?: Draft | undefined;
  readonly environment?: Environment | undefined;
  /** A text that is another whenever the warehouse has changed. */
  generation(): Promise<string>;
  /** No session may be open. */
  beginWriting?(): Promise<void>;
  /** Shows readers all that was committed, in one step. Only `close` may follow. */
  publish?(): Promise<void>;
  /** The ledger, after finishing or undoing whatever a killed run left. Refuses a newer format. */
  readState(): Promise<State>;
  /** What is committed. The catalog is read once, not once a call. */
  kindOf(relation: Relation): Promise<RelationKind | undefined>;
  /** Makes the schemas of these relations before sessions race to. Records need one in `STATE_SCHEMA` among them. */
  createSchemas(relations: readonly Relation[]): Promise<void>;
  /** Sessions work at the same time, but never on the same relation. */
  session(): Promise<Session>;
  /**
   * Only an engine whose deleted rows linger in its files has this. It gets those of these relations' databases out, and
   * commits `records` once they are. No session may be open, or follow.
   */
  purge?(relations: readonly Relation[], records: readonly StateRecord[]): Promise<void>;
  /** Makes the running statements of all sessions fail. */
  interrupt(): void;
  close(): Promise<void>;
}

/**
 * One line of work. Between `begin` and `commit`, writes and records are seen only through this session, and become
 * visible together: an engine without transactions stages them, and makes publishing repeatable after a crash.
 */
export interface Session {
  readonly dialect: Dialect;
  readonly loader: Loader;
  /** False where transactions are emulated, so that a user's own SQL sees a write only after `commit`. */
  readonly transactional: boolean;
  readonly environment?: EnvironmentSession | undefined;

  query(sql: string): Promise<QueryResult>;
  /** Runs a user's own SQL, such as a hook, which may hold several statements and change anything. */
  execute(sql: string): Promise<QueryResult>;
  /** The columns of a select, without running it. */
  describe(sql: string): Promise<Column[]>;
  /** Like `Warehouse.kindOf`, with this session's writes. */
  kindOf(relation: Relation): Promise<RelationKind | undefined>;
  /** What to put after `from` to read a relation with this session's writes. It takes an alias. */
  read(relation: Relation): string;
  /** Computes a select once, and gives what to put after `from`. It lasts until the transaction or the session ends. */
  stage(sql: string): Promise<string>;
  /**
   * Like `stage`, but the select is only named, and computed wherever it is read. Where the engine can, SQL that
   * reads it without an alias can call it by the name of `standsFor`, and an earlier select that stood for that
   * is then of no more use.
   */
  name(sql: string, standsFor?: Relation): Promise<string>;

  begin(): Promise<void>;
  /** Gives the number of rows written, where the engine knows it for free. */
  write(relation: Relation, write: Write): Promise<number | undefined>;
  /** Publishes the writes together with `records`. */
  commit(records: readonly StateRecord[]): Promise<void>;
  /** Harmless outside a transaction. */
  rollback(): Promise<void>;
  /** Rolls back whatever is open. */
  release(): Promise<void>;
}
