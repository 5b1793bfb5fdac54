import type { Dialect } from '../engine.ts';
import { widerType } from './wider-type.ts';

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Names always carry their database: a schema named like the database file is ambiguous without it. */
export function duckdbDialect(defaultDatabase: string): Dialect {
  return {
    syntax: 'duckdb',
    quoteName,
    quoteText,
    relationName: ({ database, schema, name }) => [database ?? defaultDatabase, schema, name].map(quoteName).join('.'),
    typeName: (declared) => declared,
    widerType,
    exceptAll: (_, left, right) => `(${left}) except all (${right})`,
    rowHash: (alias) => `hash(${alias})`,
    sha256: (text) => `sha256(${text})`,
    failure: (message) => `error(${message})`,
  };
}
