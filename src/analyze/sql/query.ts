import type { Query } from '../../engine/duckdb/scratch-syntax.ts';
import { resolveFrom } from './from.ts';
import { innerScope, NO_SOURCES, type Catalog, type Scope } from './scope.ts';
import { selectList } from './select-list.ts';
import { gap, renamed, unionByName, unionByPosition, withDistinctNames, type Table } from './table.ts';
import { blend, distinct } from './value.ts';

/** The columns of a select, and what each is made of. WHERE, ON, GROUP BY and ORDER BY make no column. */
export function resolveSelect(select: Query, catalog: Catalog): Table {
  return withDistinctNames(
    resolveQuery(select, { catalog, ctes: new Map(), sources: NO_SOURCES, query: resolveQuery }),
  );
}

function resolveQuery(query: Query, outer: Scope): Table {
  let scope = outer;
  for (const { key, value } of query.cte_map?.map ?? []) {
    scope = withCte(scope, key, renamed(resolveQuery(value.query.node, scope), value.aliases));
  }
  const { type, left, right } = query;
  if (type === 'SELECT_NODE') {
    return selectList(query.select_list ?? [], innerScope(scope, resolveFrom(query.from_table, scope)));
  }
  if (type === 'SET_OPERATION_NODE' && left && right) {
    return combined(query.setop_type, resolveQuery(left, scope), resolveQuery(right, scope));
  }
  if (type === 'RECURSIVE_CTE_NODE' && left && right) {
    return recursive(query.cte_name ?? '', renamed(resolveQuery(left, scope), query.aliases), right, scope);
  }
  return [gap(scope.catalog.everything())];
}

function withCte(scope: Scope, name: string, table: Table): Scope {
  return { ...scope, ctes: new Map(scope.ctes).set(name.toLowerCase(), table) };
}

function combined(operation: string | undefined, left: Table, right: Table): Table {
  if (operation === 'UNION_BY_NAME') return unionByName(left, right);
  if (operation !== 'EXCEPT') return unionByPosition(left, right);
  return unionByPosition(
    left,
    right.map(({ name, value }) => ({ name, value: blend([value], 'indirect') })),
  );
}

/** A value can move one column along with each round, so the step is repeated until nothing new arrives. */
function recursive(name: string, start: Table, step: Query, scope: Scope): Table {
  const size = (table: Table): number => table.reduce((sum, { value }) => sum + distinct(value.inputs).length, 0);
  let table = start;
  for (;;) {
    const next = unionByPosition(table, resolveQuery(step, withCte(scope, name, table)));
    if (size(next) === size(table)) return next;
    table = next;
  }
}
