import type { TableReference } from '../../engine/duckdb/scratch-syntax.ts';
import { evaluate, evaluateAll } from './expression.ts';
import { pivoted, unpivoted } from './pivot.ts';
import { innerScope, NO_SOURCES, type Scope, type Sources } from './scope.ts';
import { columnOf, everythingIn, gap, knownColumn, renamed, sameName, withDistinctNames, type Table } from './table.ts';
import { anyOf, blend, CONSTANT } from './value.ts';

/** `scope` is what lies outside the clause, and for the right side of a join, its left side too. */
export function resolveFrom(reference: TableReference | undefined, scope: Scope): Sources {
  if (!reference || reference.type === 'EMPTY') return NO_SOURCES;
  if (reference.type === 'JOIN' && reference.alias === undefined) return joined(reference, scope);
  const name = reference.alias ?? reference.table_name ?? reference.function?.function_name ?? 'unnamed_subquery';
  const owner = name.toLowerCase();
  const own = withDistinctNames(renamed(columnsOf(reference, scope), reference.column_name_alias));
  const columns = own.map((column) => ({ ...column, owner }));
  return { columns, tables: [{ name, columns }] };
}

function columnsOf(reference: TableReference, scope: Scope): Table {
  const { subquery, values, source } = reference;
  if (reference.type === 'JOIN') return joined(reference, scope).columns;
  if (reference.type === 'BASE_TABLE') return stored(reference, scope);
  if (reference.type === 'TABLE_FUNCTION') return produced(reference, scope);
  if (reference.type === 'SUBQUERY' && subquery) return scope.query(subquery.node, scope);
  if (reference.type === 'PIVOT') {
    return (reference.unpivot_names ? unpivoted : pivoted)(reference, innerScope(scope, resolveFrom(source, scope)));
  }
  if (reference.type === 'EXPRESSION_LIST' && values) {
    const rows = values.map((row) => evaluateAll(row, scope));
    return (rows[0] ?? []).map((_, at) => ({ name: `col${at}`, value: anyOf(rows.map((row) => row[at] ?? CONSTANT)) }));
  }
  return [gap(scope.catalog.everything())];
}

function stored(reference: TableReference, scope: Scope): Table {
  const { schema_name: schema, table_name: name = '' } = reference;
  // `recurring.name` is how a recursive CTE with a key reads all its rows so far.
  const cte = schema === undefined || sameName(schema, 'recurring') ? scope.ctes.get(name.toLowerCase()) : undefined;
  return cte ?? scope.catalog.table(reference) ?? [gap(scope.catalog.outside())];
}

function produced({ function: call, with_ordinality: ordinality }: TableReference, scope: Scope): Table {
  const name = call?.function_name?.toLowerCase() ?? '';
  // These two read whichever tables their text names.
  if (!call || name === 'query' || name === 'query_table') return [gap(scope.catalog.everything())];
  const model = scope.catalog.table({ type: 'BASE_TABLE', schema_name: call.schema, table_name: name });
  const value = evaluate(call, scope);
  // A model that is a table function may put its arguments in any column.
  if (model) return model.map((column) => ({ ...column, value: anyOf([column.value, blend([value])]) }));
  const single = name === 'unnest' || name === 'range' || name === 'generate_series';
  const counter = ordinality === 'WITH_ORDINALITY' ? [{ name: 'ordinality', value: blend([value], 'indirect') }] : [];
  return [single ? { name, value } : gap(blend([value])), ...counter];
}

function joined(join: TableReference, scope: Scope): Sources {
  const left = resolveFrom(join.left, scope);
  const right = resolveFrom(join.right, innerScope(scope, left));
  if (join.join_type === 'SEMI' || join.join_type === 'ANTI') return left;
  const shared =
    join.ref_type === 'NATURAL'
      ? left.columns.flatMap(({ name }) => (name && knownColumn(right.columns, name) ? [name] : []))
      : (join.using_columns ?? []);
  const sides = join.join_type === 'FULL' ? [left, right] : join.join_type === 'RIGHT' ? [right] : [left];
  const merged = shared.map((name) => ({
    name,
    value: anyOf(sides.map(({ columns }) => columnOf(columns, name) ?? everythingIn(columns))),
  }));
  return {
    columns: [
      ...left.columns.map((column) => merged.find(({ name }) => sameName(name, column.name)) ?? column),
      ...merged.filter(({ name }) => !knownColumn(left.columns, name)),
      ...right.columns.filter((column) => !shared.some((name) => sameName(name, column.name))),
    ],
    tables: [...left.tables, ...right.tables],
  };
}
