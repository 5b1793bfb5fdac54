import type { DuckDbTarget } from '../../project/target.ts';
import type { EngineOptions, OpenOptions } from '../engine.ts';
import type { Connection } from './connection.ts';
import { quoteName, quoteText } from './dialect.ts';
import { whenUnlocked } from './lock-wait.ts';

/** Gives a database that has just been opened the target's extensions, secrets and attachments. */
export async function setUpDatabase(connection: Connection, target: DuckDbTarget, options: OpenOptions): Promise<void> {
  for (const statement of extensionsAndSecrets(target)) await connection.run(statement);
  for (const { path, alias, options: further, ...fields } of target.attach) {
    const list = optionList({ ...fields, ...further });
    const attach = `attach if not exists ${quoteText(path)}${alias ? ` as ${quoteName(alias)}` : ''}${list && ` (${list})`}`;
    await whenUnlocked(path, target, options, () => connection.run(attach));
  }
}

/**
 * Applies the settings on the first connection, and gives the statements that each further connection needs. Those of
 * the whole database aren't among them, because some, such as `temp_directory`, can't be set again once they are in use.
 */
export async function applySettings(
  connection: Connection,
  target: DuckDbTarget,
  options: EngineOptions,
): Promise<string[]> {
  const settings = settingsOf(target, options, { errors_as_json: true });
  await connection.run(settings.map(({ statement }) => statement).join(';\n'));
  // A setting shows the scope in which it was set only after it has been.
  const wide = Object.keys(target.settings).length === 0 ? [] : (await connection.rows(DATABASE_WIDE)).flat();
  return settings.filter(({ name }) => !wide.includes(name.toLowerCase())).map(({ statement }) => statement);
}

/** What makes another DuckDB, such as a Python model's, behave like the target's. It attaches nothing, since wh holds those files. */
export function scratchSetup(target: DuckDbTarget, options: EngineOptions): string[] {
  return [...extensionsAndSecrets(target), ...settingsOf(target, options, {}).map(({ statement }) => statement)];
}

function extensionsAndSecrets(target: DuckDbTarget): string[] {
  const extensions = target.extensions.flatMap(({ name, repo }) => {
    const source = repo === undefined ? '' : ` from ${/^\w+$/.test(repo) ? repo : quoteText(repo)}`;
    return [...(BUILT_IN.has(name) ? [] : [`install ${quoteText(name)}${source}`]), `load ${quoteText(name)}`];
  });
  const secrets = target.secrets.map(({ name, persistent, ...fields }, index) => {
    const label = quoteName(typeof name === 'string' ? name : `_wh_secret_${index + 1}`);
    return `create or replace ${persistent === true ? 'persistent ' : ''}secret ${label} (${optionList(fields)})`;
  });
  return [...extensions, ...secrets];
}

function settingsOf(
  target: DuckDbTarget,
  { root, timeZone }: EngineOptions,
  own: object,
): { name: string; statement: string }[] {
  // The target's own settings come last, so that they win.
  const all = { ...own, file_search_path: root, TimeZone: timeZone, ...target.settings };
  return Object.entries(all)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({ name, statement: `set ${quoteName(name)} = ${literal(value)}` }));
}

const DATABASE_WIDE = `select lower(unnest([name] || aliases)) from duckdb_settings() where scope = 'GLOBAL'`;

/** Installing one of these would go to the network for nothing. */
const BUILT_IN = new Set(['json', 'parquet', 'icu']);

function optionList(fields: Readonly<Record<string, unknown>>): string {
  const stated = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return stated.map(([name, value]) => `${quoteName(name)} ${literal(value)}`).join(', ');
}

function literal(value: unknown): string {
  if (typeof value === 'boolean' || typeof value === 'number') return String(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return quoteText(String(value));
  const entries = Object.entries(value).map(([key, item]) => `${quoteText(key)}: ${literal(item)}`);
  return `map {${entries.join(', ')}}`;
}
