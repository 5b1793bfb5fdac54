import { randomBytes } from 'node:crypto';

/** Tags the values that wh disguises on their way through a JSON parser. Being random, it is in no one's data. */
export const MARK = `wh${randomBytes(8).toString('hex')}_`;

/** A name as it is compared with others: without letter case, and with spaces, hyphens and underscores alike. */
export function loosely(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

/** The condition that the JSON key `key` stands for the field `name`. `squeeze` replaces each run of `[\s_-]` with `_`. */
export function keyIs(
  key: string,
  name: string,
  fields: readonly { readonly name: string }[],
  sql: { quoteText(text: string): string; squeeze(text: string): string },
): string {
  const hasTwin = fields.some((other) => other.name !== name && loosely(other.name) === loosely(name));
  return hasTwin
    ? `lower(trim(${key})) = ${sql.quoteText(name.toLowerCase())}`
    : `${sql.squeeze(`lower(trim(${key}))`)} = ${sql.quoteText(loosely(name))}`;
}
