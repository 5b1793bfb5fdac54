import type { DuckDbTarget } from '../../project/target.ts';
import type { EngineOptions } from '../engine.ts';
import { quoteName, quoteText } from './dialect.ts';

/** What a target asks of the database as a whole, once it is open. */
export function databaseSetup(target: DuckDbTarget): string[] {
  const extensions = target.extensions.flatMap(({ name, repo }) => {
    const source = repo === undefined ? '' : ` from ${/^\w+$/.test(repo) ? repo : quoteText(repo)}`;
    return [...(BUILT_IN.has(name) ? [] : [`install ${quoteText(name)}${source}`]), `load ${quoteText(name)}`];
  });
  const secrets = target.secrets.map(({ name, persistent, ...fields }, index) => {
    const label = quoteName(typeof name === 'string' ? name : `_wh_secret_${index + 1}`);
    return `create or replace ${persistent === true ? 'persistent ' : ''}secret ${label} (${optionList(fields)})`;
  });
  const attachments = target.attach.map(({ path, alias, options, ...fields }) => {
    const list = optionList({ ...fields, ...options });
    return `attach if not exists ${quoteText(path)}${alias ? ` as ${quoteName(alias)}` : ''}${list && ` (${list})`}`;
  });
  return [...extensions, ...secrets, ...attachments];
}

/** The target's own settings come last, so that they win. */
export function connectionSetup(target: DuckDbTarget, { root, timeZone }: EngineOptions): string[] {
  const settings = { errors_as_json: true, file_search_path: root, TimeZone: timeZone, ...target.settings };
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `set ${quoteName(name)} = ${literal(value)}`);
}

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
