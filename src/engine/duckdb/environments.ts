import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { omit } from '../../project/data.ts';
import type { DuckDbTarget } from '../../project/target.ts';
import type { EngineOptions, OpenOptions, Session, Warehouse } from '../engine.ts';
import type { EnvironmentStore, OwnStorage } from '../environments.ts';
import type { Relation } from '../relation.ts';
import { cellToText } from '../result.ts';
import { openDatabaseFile } from './database-file.ts';
import { quoteText } from './dialect.ts';
import { createHome, homeOf } from './home.ts';
import { openWarehouse } from './warehouse.ts';

/** An environment is a folder with a database file, to which production is attached for reading. */
export class DuckDbEnvironments implements EnvironmentStore {
  private readonly target: DuckDbTarget;
  private readonly options: EngineOptions;
  /** Production's file, or for one that has none, a name in the project to keep environments under. */
  private readonly anchor: string;

  constructor(target: DuckDbTarget, options: EngineOptions) {
    this.target = target;
    this.options = options;
    this.anchor = isAbsolute(target.path) ? target.path : join(options.root, encodeURIComponent(target.name));
  }

  names(): Promise<string[]> {
    const folder = this.folderOf('');
    return Promise.resolve(existsSync(folder) ? readdirSync(folder) : []);
  }

  async open(name: string, production: Warehouse, options: OpenOptions): Promise<OwnStorage> {
    const { target } = this;
    const folder = this.folderOf(name);
    if (options.access === 'write' && !existsSync(folder)) this.createFolder(name);
    const isAttached = target.attach.some(({ alias }) => alias === target.database);
    const isStored = isAbsolute(target.path) ? existsSync(target.path) : !target.path.startsWith(':memory:');
    const attach = [...(isStored ? [{ path: target.path }] : []), ...target.attach]
      .filter(({ path }) => !isAbsolute(path) || existsSync(path))
      .map((each) => (each.path.startsWith(':memory:') ? each : { ...each, read_only: true }));
    // Without production it takes production's name, so that even SQL which spells that out works.
    const isAlone = !isStored && !isAttached;
    const database = isAlone ? target.database : `${target.database}_${name}`;
    const warehouse = await openWarehouse(
      {
        ...target,
        path: join(folder, `${database}.duckdb`),
        database,
        attach,
        settings: isAlone ? target.settings : omit(target.settings, ['search_path', 'schema']),
      },
      { ...this.options, ...options },
    );
    try {
      const stated = target.settings['search_path'] ?? target.settings['schema'];
      if (!isAlone) await warehouse.fallBackOn(target.database, typeof stated === 'string' ? stated.split(',') : []);
    } catch (error) {
      await warehouse.close();
      throw error;
    }
    const placeOf = (relation: Relation): Relation => {
      const isElsewhere = ![undefined, target.database, database].includes(relation.database);
      const schema = isElsewhere ? `${relation.database}_${relation.schema}` : relation.schema;
      return { database, schema, name: relation.name };
    };
    const isOwn: OwnStorage['isOwn'] = async (session, path, creates) => {
      const catalog = await catalogNamed(session, path);
      if (catalog !== undefined) return [database.toLowerCase(), 'temp'].includes(catalog);
      const relation = { schema: path.at(-2) ?? 'main', name: path.at(-1) ?? '' };
      return creates || (await session.kindOf(relation)) !== undefined || !(await production.kindOf(relation));
    };
    return { warehouse, folder, placeOf, isOwn };
  }

  /** It waits for whoever is using the environment. */
  async drop(name: string, options: OpenOptions): Promise<void> {
    const folder = this.folderOf(name);
    const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.duckdb')) : [];
    for (const file of files) {
      const target = { ...this.target, path: join(folder, file) };
      (await openDatabaseFile(target, { ...options, access: 'write' })).close();
    }
    rmSync(folder, { recursive: true, force: true });
  }

  /** It will hold production's rows, so whoever can't read those can't enter it. */
  private createFolder(name: string): void {
    const isScratch = name.startsWith('_');
    if (!isScratch) createHome(this.anchor);
    const folder = this.folderOf(name);
    mkdirSync(folder, { recursive: true });
    const readable = isScratch ? 0 : (statSync(this.anchor, { throwIfNoEntry: false })?.mode ?? 0o044);
    const shut = (readable & 0o040 ? 0 : 0o070) | (readable & 0o004 ? 0 : 0o007);
    chmodSync(folder, statSync(folder).mode & ~shut);
  }

  private folderOf(name: string): string {
    return name.startsWith('_') ? join(tmpdir(), `wh${name}`) : join(homeOf(this.anchor), 'environments', name);
  }
}

/** The database that a name starts with, in lower case. */
async function catalogNamed(session: Session, [first = '', ...rest]: readonly string[]): Promise<string | undefined> {
  if (rest.length !== 1) return rest.length === 0 ? undefined : first.toLowerCase();
  const { rows } = await session.query(
    `select lower(database_name) from duckdb_databases() where lower(database_name) = lower(${quoteText(first)})`,
  );
  return rows.map(([cell = null]) => cellToText(cell))[0];
}
