import type { Day } from '../calendar/day.ts';
import type { Dialect } from '../engine/engine.ts';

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

/** A user's select, fit to follow `from`. The line breaks keep a closing comment from swallowing the bracket. */
export function subquery(sql: string): string {
  return `(\n${sql}\n)`;
}
