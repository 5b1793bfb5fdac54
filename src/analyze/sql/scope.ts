import type { Location } from '../../diagnostics/location.ts';
import type { Expression, Query, TableReference } from '../../engine/duckdb/scratch-syntax.ts';
import { everythingIn, guessedColumn, knownColumn, rowOf, sameName, type Table } from './table.ts';
import { anyOf, assumed, blend, fieldOf, type Value } from './value.ts';

/** What a query can read, and what is known of its text. */
export interface Catalog {
  /** Undefined for a table that is no part of the project. */
  table(reference: TableReference): Table | undefined;
  /** What such a table is made of. */
  outside(): Value;
  /** Every column that the query could read. */
  everything(): Value;
  /** Whether a mask wrote this part of the query. */
  isMasked(expression: Expression): boolean;
  locate(expression: Expression): Location;
  /** Whether the database found no column of this name. That is a mistake of its own, and needs no guess. */
  isMissing(name: string): boolean;
}

/** The result of a `from` clause. */
export interface Sources {
  /** What `*` gives. */
  readonly columns: Table;
  readonly tables: readonly { readonly name: string; readonly columns: Table }[];
}

export const NO_SOURCES: Sources = { columns: [], tables: [] };

/** The names that are visible at one place in a query. Keys are in lower case. */
export interface Scope {
  readonly catalog: Catalog;
  readonly ctes: ReadonlyMap<string, Table>;
  readonly sources: Sources;
  /** Of the select list so far. */
  readonly aliases?: ReadonlyMap<string, Value> | undefined;
  readonly parameters?: ReadonlyMap<string, Value> | undefined;
  readonly outer?: Scope | undefined;
  /** The column that `COLUMNS(...)` stands for while its expression is repeated. */
  readonly starred?: Value | undefined;
  /** Inside an aggregate, a CASE's conditions only pick rows. Inside a sum, comparisons only count them. */
  readonly aggregate?: 'sum' | 'other' | undefined;
  /** Resolves a subquery. It is passed along because queries and expressions hold each other. */
  readonly query: (query: Query, scope: Scope) => Table;
}

export function innerScope(outer: Scope, sources: Sources): Scope {
  return { catalog: outer.catalog, ctes: outer.ctes, query: outer.query, sources, outer };
}

/** In DuckDB's order: lambda parameters, columns, whole rows, earlier aliases, then the enclosing query. */
export function lookUp(scope: Scope, parts: readonly string[]): Value | undefined {
  const [first = '', ...fields] = parts;
  const key = first.toLowerCase();
  const guesses: Value[] = [];
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    const parameter = level.parameters?.get(key);
    const column = parameter ? fields.reduce(fieldOf, parameter) : find(level.sources, parts, knownColumn);
    if (column) return anyOf([column, ...guesses]);

    const guess = find(level.sources, parts, guessedColumn);
    if (guess) guesses.push(guess);
    const table = level.sources.tables.find(({ name }) => sameName(name, first));
    if (table && fields.length === 0) return anyOf([rowOf(table.columns), ...guesses]);
    if (table && guess) break;
    const [aliased = '', ...aliasFields] = key === 'alias' && fields.length > 0 ? fields : parts;
    const alias = level.aliases?.get(aliased.toLowerCase());
    if (alias) return anyOf([aliasFields.reduce(fieldOf, alias), ...guesses]);
  }
  return guesses.length > 0 ? anyOf(guesses) : undefined;
}

/** The most that can stand before a column: database, schema and table. */
const MOST_QUALIFIERS = 3;

function find(sources: Sources, parts: readonly string[], pick: typeof knownColumn): Value | undefined {
  const found: Value[] = [];
  for (let qualifiers = Math.min(MOST_QUALIFIERS, parts.length - 1); qualifiers > 0; qualifiers--) {
    for (const { name, columns } of sources.tables) {
      const column = sameName(name, parts[qualifiers - 1]) && pick(columns, parts[qualifiers] ?? '');
      if (column) found.push(parts.slice(qualifiers + 1).reduce(fieldOf, column));
    }
  }
  if (found.length > 0) return anyOf(found);
  const column = pick(sources.columns, parts[0] ?? '');
  return column && parts.slice(1).reduce(fieldOf, column);
}

/** The answer for a name or a construct that isn't understood. */
export function everythingInScope(scope: Scope): Value {
  const values: Value[] = [];
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    values.push(...[level.sources, ...level.sources.tables].map(({ columns }) => everythingIn(columns)));
    values.push(...(level.aliases?.values() ?? []), ...(level.parameters?.values() ?? []));
  }
  return assumed(blend(values), "it has a name that wh can't resolve");
}
