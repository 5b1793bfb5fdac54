import { inDoubleQuotes, standardString } from '../../sql/quote.ts';
import type { Dialect } from '../engine.ts';
import { widerType } from './wider-type.ts';

export const quoteName = inDoubleQuotes;
export const quoteText = standardString;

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
