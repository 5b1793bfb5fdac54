/**
 * Follows the names of one parsed query to the columns that it reads, without a database. Whatever it doesn't
 * understand is taken to depend on all that it could read, so it may list too much and never too little.
 */
import { isDeepStrictEqual } from 'node:util';
import type { Cte, Expression, Query, Select, SetOperation, Values } from '../../sql/index.ts';
import { traceExpressions } from './expression.ts';
import { traceFrom } from './from.ts';
import { definedBy, innerScope, NO_TABLES, type TraceCatalog, type TraceScope } from './scope.ts';
import { traceSelectList } from './select-list.ts';
import { renamed, unionByName, unionByPosition, withDistinctNames, type TracedTable } from './table.ts';
import { anyOf, blend, CONSTANT, distinctInputs, type TracedValue } from './value.ts';

/** The columns of a query, and what each is made of. */
export function traceStatement(query: Query, catalog: TraceCatalog): TracedTable {
  return withDistinctNames(traceQuery(query, { catalog, ctes: new Map(), from: NO_TABLES, query: traceQuery }));
}

function traceQuery(query: Query, outer: TraceScope): TracedTable {
  const scope = withCtes(query, outer);
  if (query.kind === 'select') return traceSelect(query, scope);
  const columns = query.kind === 'values' ? traceValues(query, scope) : combined(query, query.operands, scope);
  traceOrdering(query, columns, scope);
  return columns;
}

function traceSelect(select: Select, outer: TraceScope): TracedTable {
  const inner = { ...innerScope(outer, traceFrom(select.from, outer)), windows: select.windows };
  const { columns, scope } = traceSelectList(select.items, inner);
  // These clauses make no column, and are traced for the names in them.
  const conditions = [select.where, select.having, select.qualify].filter((clause) => clause !== undefined);
  traceExpressions([...conditions, ...groupKeys(select.groupBy), ...select.distinctOn], scope);
  traceOrdering(select, columns, scope);
  return columns;
}

function groupKeys(items: Select['groupBy']): Expression[] {
  return items.flatMap((item) => (item.kind === 'grouping-sets' ? [...item.keys, ...groupKeys(item.items)] : [item]));
}

/** Here the query's own columns hide those that it reads. */
function traceOrdering({ orderBy, sortBy, distributeBy, clusterBy }: Query, own: TracedTable, scope: TraceScope): void {
  const keys = [...[...orderBy, ...sortBy].map(({ expression }) => expression), ...distributeBy, ...clusterBy];
  traceExpressions(keys, innerScope(scope, { columns: own, tables: [] }));
}

function traceValues({ rows }: Values, scope: TraceScope): TracedTable {
  const values = rows.map((row) => traceExpressions(row, scope));
  return (values[0] ?? []).map((_, at) => ({
    name: `col${at + scope.catalog.semantics.firstValuesColumn}`,
    value: anyOf(values.map((row) => row[at] ?? CONSTANT)),
  }));
}

function combined(operation: SetOperation, operands: readonly Query[], scope: TraceScope): TracedTable {
  return operands.map((operand) => traceQuery(operand, scope)).reduce((a, b) => combine(operation, a, b, scope));
}

function combine(
  { operator, byName }: SetOperation,
  left: TracedTable,
  right: TracedTable,
  scope: TraceScope,
): TracedTable {
  if (byName) return unionByName(left, right);
  if (operator === 'except') {
    return unionByPosition(
      left,
      right.map(({ name, value }) => ({ name, value: blend([value], 'indirect') })),
    );
  }
  return unionByPosition(left, right, scope.catalog.semantics.pairsFieldsByName ? anyOf : pairedByPosition);
}

/** Structs that are known to differ in the names of their fields can't be followed by name. */
function pairedByPosition(values: readonly TracedValue[]): TracedValue {
  const names = values.map(
    ({ shape }) => shape?.kind === 'struct' && shape.fields.map(({ name }) => name.toLowerCase()),
  );
  const [first, ...rest] = names.filter(Boolean);
  return rest.every((other) => isDeepStrictEqual(other, first)) ? anyOf(values) : blend(values);
}

function withCtes({ with: ctes }: Query, outer: TraceScope): TraceScope {
  return ctes.reduce((scope, cte) => withCte(scope, cte, traceCte(cte, scope)), outer);
}

function withCte(scope: TraceScope, { name }: Cte, table: TracedTable): TraceScope {
  return { ...scope, ctes: new Map(scope.ctes).set(name.text.toLowerCase(), table) };
}

function traceCte(cte: Cte, outer: TraceScope): TracedTable {
  const { query, recursive, columnAliases } = cte;
  const aliases = columnAliases.map((alias) => definedBy(alias, outer));
  if (!recursive || query.kind !== 'set-operation' || query.operator !== 'union' || query.byName) {
    return renamed(traceQuery(query, outer), aliases);
  }
  // A value can move one column along with each round, so the last operand is repeated until nothing new arrives.
  const scope = withCtes(query, outer);
  const size = (table: TracedTable): number =>
    table.reduce((sum, { value }) => sum + distinctInputs(value.inputs).length, 0);
  for (let table = renamed(combined(query, query.operands.slice(0, -1), scope), aliases); ;) {
    const next = combine(query, table, combined(query, query.operands.slice(-1), withCte(scope, cte, table)), scope);
    if (size(next) === size(table)) return next;
    table = next;
  }
}
