import { checkStateFormat, type State, STATE_FORMAT, STATE_SCHEMA, type StateRecord } from '../state.ts';
import type { Dialect } from '../engine.ts';
import type { Catalog } from './catalog.ts';
import type { Connection } from './connection.ts';
import { quoteText } from './dialect.ts';

const FORMAT = { schema: STATE_SCHEMA, name: 'format' };
const LEDGER = { schema: STATE_SCHEMA, name: 'ledger' };

/** Below this, dropping outdated records saves less than it costs. */
const MIN_OUTDATED = 1000;

/**
 * The ledger as a log in which the last record of a key wins. Only ever inserting keeps parallel transactions from
 * conflicting, and makes a record cost the same however many there are.
 */
export class StateTable {
  private readonly connection: Connection;
  private readonly catalog: Catalog;
  private readonly format: string;
  private readonly ledger: string;
  private version = STATE_FORMAT;
  private nextPosition = 1;
  private outdated = 0;
  private current = 0;

  constructor(connection: Connection, catalog: Catalog, dialect: Dialect) {
    this.connection = connection;
    this.catalog = catalog;
    this.format = dialect.relationName(FORMAT);
    this.ledger = dialect.relationName(LEDGER);
  }

  async read(): Promise<State> {
    const state: State = new Map();
    if (!(await this.catalog.kindOf(FORMAT))) return state;
    const [version] = await this.connection.rows(`select max(version) from ${this.format}`);
    this.version = Number(version?.[0]);
    checkStateFormat(this.version);
    // One text per scope crosses into JavaScript far faster than a row per record.
    const scopes = (await this.connection.rows(`
      select scope, max(position), string_agg(concat(key, chr(9), value), chr(10) order by position)
      from ${this.ledger} group by scope`)) as [string, bigint, string][];
    [this.current, this.outdated] = [0, 0];
    for (const [scope, position, text] of scopes) {
      const lines = text.split('\n');
      const values = replay(lines);
      if (values.size > 0) state.set(scope, values);
      this.nextPosition = Math.max(this.nextPosition, Number(position) + 1);
      this.current += values.size;
      this.outdated += lines.length - values.size;
    }
    return state;
  }

  /** An older format is raised before any record of the new one is written, so that an older wh never misreads it. */
  async create(): Promise<void> {
    if (this.version < STATE_FORMAT) await this.connection.run(`update ${this.format} set version = ${STATE_FORMAT}`);
    this.version = STATE_FORMAT;
    if (await this.catalog.kindOf(FORMAT)) return;
    await this.connection.run(`
      begin;
      create table ${this.ledger} (position bigint, scope varchar, key varchar, value varchar);
      create table ${this.format} as select ${STATE_FORMAT} as version;
      commit`);
    await this.catalog.apply(new Map([FORMAT, LEDGER].map((relation) => [this.catalog.key(relation), 'table'])));
  }

  /** With `dialect`, it is for the ledger of that one's database. */
  insertion(records: readonly StateRecord[], dialect?: Dialect): string {
    const rows = records.map(({ scope, key, value }) => {
      return `(${this.nextPosition++}, ${quoteText(scope)}, ${quoteText(key)}, ${value === null ? 'null' : quoteText(value)})`;
    });
    return `insert into ${dialect?.relationName(LEDGER) ?? this.ledger} values ${rows.join(', ')}`;
  }

  /** The statements that drop outdated records, if that is worth it. */
  compaction(): string[] {
    if (this.outdated < Math.max(MIN_OUTDATED, this.current / 4)) return [];
    return [
      `create or replace table ${this.ledger} as select * from ${this.ledger}
      qualify position = max(position) over (partition by scope, key) and value is not null`,
    ];
  }
}

function replay(lines: readonly string[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const line of lines) {
    const tab = line.indexOf('\t');
    if (tab === line.length - 1) values.delete(line.slice(0, tab));
    else values.set(line.slice(0, tab), line.slice(tab + 1));
  }
  return values;
}
