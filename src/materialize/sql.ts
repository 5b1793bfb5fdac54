import type { Day } from '../calendar/day.ts';
import type { Dialect } from '../engine/engine.ts';
import type { KeyMatch } from '../engine/write.ts';

export function dayLiteral(day: Day): string {
  return `date '${day}'`;
}

/** `a, b`, or with an alias `t.a, t.b`. */
export function nameList(dialect: Dialect, names: readonly string[], alias?: string): string {
  return names.map((name) => (alias ? `${alias}.` : '') + dialect.quoteName(name)).join(', ');
}

/** Whether two aliases agree in all of these columns, NULL agreeing with NULL. */
export function sameValues(dialect: Dialect, names: readonly string[], left: string, right: string): string {
  const quoted = names.map((name) => dialect.quoteName(name));
  return quoted.map((name) => `${left}.${name} is not distinct from ${right}.${name}`).join(' and ') || 'true';
}

/** Whether `from` has the alias's key. */
export function hasKeyIn(dialect: Dialect, keys: readonly string[], alias: string, from: string): string {
  const { others, same } = keysOf(dialect, { columns: keys, nullsMatch: true }, alias, from);
  return `exists (select 1 from ${others} where ${same})`;
}

/** A join that keeps the alias's rows whose key `from` has. */
export function withKeyIn(dialect: Dialect, match: KeyMatch, alias: string, from: string): string {
  const { others, same } = keysOf(dialect, match, alias, from);
  return `semi join ${others} on ${same}`;
}

/** The columns of `from` are renamed, since a nested one with the alias's name would hide it. */
function keysOf(dialect: Dialect, match: KeyMatch, alias: string, from: string): { others: string; same: string } {
  const quoted = match.columns.map((key) => dialect.quoteName(key));
  const renamed = quoted.map((key, index) => `${key} as _wh_key_${index}`).join(', ');
  const equals = match.nullsMatch ? 'is not distinct from' : '=';
  // It changes no result, but DuckDB hands a scan the keys as a Bloom filter only if they went through a condition.
  const known = match.nullsMatch ? '' : ` where ${quoted[0]} is not null`;
  return {
    others: `(select ${renamed} from ${from} as keyed${known}) as _wh_keys`,
    same: quoted.map((key, index) => `${alias}.${key} ${equals} _wh_key_${index}`).join(' and '),
  };
}

/** A user's select, fit to follow `from`. The line breaks keep a closing comment from swallowing the bracket. */
export function subquery(sql: string): string {
  return `(\n${sql}\n)`;
}
