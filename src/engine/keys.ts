import type { KeyMatch } from './write.ts';

// How rows are matched by their key, on every engine.

type QuoteName = (name: string) => string;

/** Whether the row of `alias` has the key that `other` spells out, and meets the match's predicates. */
export function sameKey(
  quoteName: QuoteName,
  { columns, nullsMatch, predicates = [] }: KeyMatch,
  alias: string,
  other: (column: string, index: number) => string,
): string {
  const equals = nullsMatch ? 'is not distinct from' : '=';
  const keys = columns.map((column, index) => `${alias}.${quoteName(column)} ${equals} ${other(column, index)}`);
  return [...keys, ...predicates].map((condition) => `(${condition})`).join(' and ') || 'true';
}

/**
 * The keys of `from` as a table to join, and the condition on which a row of `alias` is among them. They are renamed, so
 * that neither a bare column in a predicate nor a nested one with the alias's name can be taken for one of them.
 */
export function keysOf(
  quoteName: QuoteName,
  match: KeyMatch,
  alias: string,
  from: string,
): { readonly keys: string; readonly on: string } {
  const quoted = match.columns.map((column) => quoteName(column));
  const renamed = quoted.map((column, index) => `${column} as _wh_key_${index}`).join(', ') || '1';
  // It changes no result, but DuckDB hands a scan the keys as a Bloom filter only if they went through a condition.
  const known = match.nullsMatch ? [] : quoted.map((column) => `${column} is not null`);
  return {
    keys: `(select ${renamed} from ${from} as keyed where ${known.join(' and ') || 'true'}) as _wh_keys`,
    on: sameKey(quoteName, match, alias, (_, index) => `_wh_key_${index}`),
  };
}
