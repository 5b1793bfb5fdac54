import type { Day } from '../calendar/day.ts';
import type { Dialect } from '../engine/engine.ts';
import { keysOf, sameKey } from '../engine/keys.ts';
import type { KeyMatch } from '../engine/write.ts';

export function dayLiteral(day: Day): string {
  return `date '${day}'`;
}

/** `a, b`, or with an alias `t.a, t.b`. */
export function nameList(dialect: Dialect, names: readonly string[], alias?: string): string {
  return names.map((name) => (alias ? `${alias}.` : '') + dialect.quoteName(name)).join(', ');
}

/** Whether two aliases agree in all of these columns, NULL agreeing with NULL. */
export function sameValues({ quoteName }: Dialect, columns: readonly string[], left: string, right: string): string {
  return sameKey(quoteName, { columns, nullsMatch: true }, left, (column) => `${right}.${quoteName(column)}`);
}

/** Whether `from` has the alias's key. */
export function hasKeyIn({ quoteName }: Dialect, columns: readonly string[], alias: string, from: string): string {
  const { keys, on } = keysOf(quoteName, { columns, nullsMatch: true }, alias, from);
  return `exists (select 1 from ${keys} where ${on})`;
}

/** A join that keeps the alias's rows whose key `from` has. The match's predicates play no part. */
export function withKeyIn({ quoteName }: Dialect, match: KeyMatch, alias: string, from: string): string {
  const { keys, on } = keysOf(quoteName, { ...match, predicates: [] }, alias, from);
  return `semi join ${keys} on ${on}`;
}

/** A user's select, fit to follow `from`. The line breaks keep a closing comment from swallowing the bracket. */
export function subquery(sql: string): string {
  return `(\n${sql}\n)`;
}
