import pLimit from 'p-limit';
import type { DuckDbTarget, Target } from '../../../project/target.ts';
import type { Session, Warehouse } from '../../engine.ts';
import type { Relation } from '../../relation.ts';
import type { QueryResult } from '../../result.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName, quoteText } from '../dialect.ts';

const SESSIONS = 4;

const AFFECTS_BINDING =
  /^(?:search_path|schema|integer_division|old_implicit_casting|lambda_syntax|max_expression_depth)$/i;

/** A DuckDB in memory that installs and attaches nothing. */
export function inMemory({ database = 'memory' }: Target): DuckDbTarget {
  return {
    type: 'duckdb',
    name: 'binder',
    path: ':memory:',
    database,
    schema: 'main',
    publish: 'in_place',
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

/** A few sessions of that database, which are lent in turn. */
export class BinderSessions {
  lacksExtensions = false;
  private readonly idle: Session[] = [];
  private readonly whenOneIsIdle = pLimit(SESSIONS);

  /** Makes the databases and schemas of `relations`, and has names found as they are in the target. */
  async setUp(warehouse: Warehouse, target: Target, relations: readonly Relation[]): Promise<void> {
    const { database } = inMemory(target);
    const own = target.type === 'duckdb' ? target : undefined;
    const home = { database, schema: own ? 'main' : target.schema };
    const creations = [home, ...relations].flatMap((relation) => [
      `attach if not exists ':memory:' as ${quoteName(relation.database ?? database)}`,
      `create schema if not exists ${quoteName(relation.database ?? database)}.${quoteName(relation.schema)}`,
    ]);
    for (let count = 0; count < SESSIONS; count++) this.idle.push(await warehouse.session());
    for (const creation of new Set(creations)) await this.attempt(creation);
    for (const { name } of own?.extensions ?? []) {
      if (!(await this.attempt(`load ${quoteText(name)}`))) this.lacksExtensions = true;
    }
    for (const session of this.idle) {
      await session.execute(`use ${quoteName(home.database)}.${quoteName(home.schema)}`);
      for (const [name, value] of Object.entries(own?.settings ?? {})) {
        if (AFFECTS_BINDING.test(name)) await orRefusal(session.execute(`set ${name} = ${quoteText(String(value))}`));
      }
    }
  }

  lend<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.whenOneIsIdle(async () => {
      const session = this.idle.pop() as Session;
      try {
        return await work(session);
      } finally {
        this.idle.push(session);
      }
    });
  }

  /** Undefined if DuckDB refuses. */
  attempt(sql: string): Promise<QueryResult | undefined> {
    return this.lend(async (session) => {
      const result = await orRefusal(session.query(sql));
      return result instanceof SqlError ? undefined : result;
    });
  }

  /** Runs all the statements or none, and tells which. */
  attemptAll(statements: readonly string[]): Promise<boolean> {
    return this.lend(async (session) => {
      const result = await orRefusal(session.query(['begin', ...statements, 'commit'].join(';\n')));
      if (result instanceof SqlError) await orRefusal(session.query('rollback'));
      return !(result instanceof SqlError);
    });
  }
}

export function orRefusal<T>(statement: Promise<T>): Promise<T | SqlError> {
  return statement.catch((error: unknown) => {
    if (error instanceof SqlError) return error;
    throw error;
  });
}
