import type { Target } from '../../../project/target.ts';
import { parseQuery, tokenize } from '../../../sql/index.ts';
import type { Binder, Binding, BinderColumn } from '../../binder.ts';
import type { Engine, EngineOptions, Session, Warehouse } from '../../engine.ts';
import type { Column, Relation, RelationKind } from '../../relation.ts';
import { cellToText, type QueryResult } from '../../result.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName } from '../dialect.ts';
import { duckdbEngine } from '../engine.ts';
import { batched } from './batcher.ts';
import { BinderSessions, inMemory, orRefusal } from './sessions.ts';
import { allFailures } from './stand-ins.ts';

/** DuckDB binds for a target on any engine. `relations` are those that may be declared. */
export async function openBinder(
  target: Target,
  relations: readonly Relation[],
  options: EngineOptions,
): Promise<Binder> {
  const engine = duckdbEngine(inMemory(target), options);
  const warehouse = await engine.open({ access: 'write' });
  const sessions = new BinderSessions();
  try {
    await sessions.setUp(warehouse, target, relations);
  } catch (error) {
    await warehouse.close();
    throw error;
  }
  return new DuckDbBinder(engine, target.type === 'duckdb', warehouse, sessions);
}

const NO_ROWS: QueryResult = { columns: [], rows: [] };

class DuckDbBinder implements Binder {
  /** By the relation's name in lower case. */
  private readonly declared = new Map<string, RelationKind>();
  private readonly create = batched<string, boolean>(
    async (statements) => ((await this.sessions.attemptAll(statements)) ? statements.map(() => true) : undefined),
    async (statement) => (await this.sessions.attempt(statement)) !== undefined,
  );
  private readonly describe = batched<string, Column[] | SqlError>(
    (selects) => this.describeTogether(selects),
    (select) => this.describeAlone(select),
  );

  constructor(
    readonly engine: Engine,
    readonly native: boolean,
    private readonly warehouse: Warehouse,
    private readonly sessions: BinderSessions,
  ) {}

  get lacksExtensions(): boolean {
    return this.sessions.lacksExtensions;
  }

  async declare(relation: Relation, columns: readonly BinderColumn[]): Promise<boolean> {
    const name = this.engine.dialect.relationName(relation);
    const create = async (kind: RelationKind, definition: string): Promise<boolean> => {
      const existing = this.declared.get(name.toLowerCase());
      const made = await this.create(
        `${existing ? `drop ${existing} if exists ${name};` : ''} create ${kind} ${name} ${definition}`,
      );
      if (made) this.declared.set(name.toLowerCase(), kind);
      return made;
    };
    const definitions = columns.map((column) => `${quoteName(column.name)} ${column.type}`);
    const isTyped = columns.length > 0 && columns.every(({ type }) => type);
    if (isTyped && (await create('table', `(${definitions.join(', ')})`))) return true;
    if (await create('view', `as ${nulls(columns)}`)) return true;
    await create('view', `as ${nulls(columns.map((column) => ({ ...column, type: undefined })))}`);
    return false;
  }

  async bind(written: string): Promise<Binding> {
    // Other engines quote names in backticks. Offsets stay as they were.
    const select = upToSemicolon(this.native ? written : written.replaceAll('`', '"'));
    const answer = await this.describe(select);
    if (!(answer instanceof SqlError)) return { columns: answer, failures: [] };
    return { columns: undefined, failures: await allFailures(select, answer, (sql) => this.describeAlone(sql)) };
  }

  withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.sessions.lend(work);
  }

  templateSession(onStatement: (sql: string) => void): Promise<Session> {
    const execute = async (sql: string): Promise<QueryResult> => {
      onStatement(sql);
      return parseQuery(sql, 'duckdb').query ? this.withSession((session) => session.query(sql)) : NO_ROWS;
    };
    const own: Partial<Session> = {
      execute,
      query: execute,
      describe: (sql) => this.withSession((session) => session.describe(upToSemicolon(sql))),
      kindOf: async (relation) =>
        this.declared.has(this.engine.dialect.relationName(relation).toLowerCase()) ? 'table' : undefined,
    };
    return this.withSession(async (session) => Object.assign(Object.create(session) as Session, own));
  }

  close(): Promise<void> {
    return this.warehouse.close();
  }

  private describeAlone(select: string): Promise<Column[] | SqlError> {
    return this.withSession((session) => orRefusal(session.describe(select)));
  }

  /** A select that opens a quote or a comment could swallow the next, so each must have given columns of its own. */
  private async describeTogether(selects: readonly string[]): Promise<Column[][] | undefined> {
    const parts = selects.map(
      (select, index) => `select ${index}, column_name, column_type from (describe select * from (\n${select}\n))`,
    );
    const result = await this.sessions.attempt(parts.join(' union all '));
    const columns = selects.map((): Column[] => []);
    for (const [index, name = null, type = null] of result?.rows ?? []) {
      columns[Number(index)]?.push({ name: cellToText(name), type: cellToText(type) });
    }
    return columns.every(({ length }) => length > 0) ? columns : undefined;
  }
}

/** A semicolon in a select is a syntax error. What follows it is cut, since after a stray bracket it would be run. */
function upToSemicolon(select: string): string {
  const semicolon = select.includes(';') ? tokenize(select, 'duckdb').find(({ key }) => key === ';') : undefined;
  return select.slice(0, semicolon?.end);
}

/** A bare NULL goes with almost any function, which makes it the best stand-in for a column of unknown type. */
function nulls(columns: readonly BinderColumn[]): string {
  const items = columns.map(({ name, type }) => `${type ? `cast(null as ${type})` : 'null'} as ${quoteName(name)}`);
  return `select ${items.join(', ') || 'null as _wh_unknown'} where false`;
}
