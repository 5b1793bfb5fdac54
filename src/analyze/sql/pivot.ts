import {
  expressionsIn,
  type Expression,
  type PivotEntry,
  type TableReference,
} from '../../engine/duckdb/scratch-syntax.ts';
import { evaluate, evaluateAll } from './expression.ts';
import { everythingInScope, lookUp, type Scope } from './scope.ts';
import { expandItem } from './select-list.ts';
import { expandStar } from './star.ts';
import { gap, isGap, sameName, type Table } from './table.ts';
import { anyOf, blend, type Value } from './value.ts';

/** `scope` holds the table that is pivoted. */
export function pivoted({ pivots = [], aggregates = [], groups }: TableReference, scope: Scope): Table {
  const keys = pivots.flatMap((pivot) => pivot.pivot_expressions ?? []);
  const kept = groups?.map((name) => ({ name, value: named(name, scope) })) ?? without([...keys, ...aggregates], scope);
  const picking = blend(evaluateAll(keys, scope), 'indirect');
  const cells = aggregates.map((aggregate) => ({
    suffix: aggregate.alias ?? (aggregates.length > 1 ? undefined : ''),
    value: anyOf([evaluate(aggregate, scope), picking]),
  }));
  if (cells.length === 0) cells.push({ suffix: '', value: picking });
  // Values that the query doesn't list come from the data, and become the names of columns.
  if (pivots.some((pivot) => !pivot.entries)) {
    return [...kept, gap(blend([...cells.map((cell) => cell.value), ...evaluateAll(keys, scope)]))];
  }

  const headings = pivots.reduce<string[][]>(
    (sofar, { entries = [] }) => sofar.flatMap((heading) => entries.map((entry) => [...heading, headingOf(entry)])),
    [[]],
  );
  const columns = headings.flatMap((heading) =>
    cells.map(({ suffix, value }) => {
      const spelled = suffix !== undefined && !heading.includes('');
      return { name: spelled ? [...heading, suffix].filter(Boolean).join('_') : '', value };
    }),
  );
  return [...kept, ...columns];
}

function headingOf({ alias, values = [] }: PivotEntry): string {
  const texts = values.map(({ value }) =>
    typeof value === 'string' || typeof value === 'number' ? String(value) : '',
  );
  return alias ?? (texts.includes('') ? '' : texts.join('_'));
}

export function unpivoted({ pivots = [], unpivot_names: valueNames = [] }: TableReference, scope: Scope): Table {
  const entries = pivots.flatMap((pivot) => pivot.entries ?? []).map(itemsOf);
  // Each row of the result takes one of these lists for its value columns.
  const lists = entries.flatMap((items) => {
    const columns = items.flatMap((item) => expandItem(item, scope));
    const values = columns.map((column) => (isGap(column) ? blend([column.value]) : column.value));
    return valueNames.length === 1 ? values.map((value) => [value]) : [values];
  });
  const heading = blend(lists.flat(), 'indirect');
  return [
    ...without(entries.flat(), scope),
    ...pivots.flatMap((pivot) => pivot.unpivot_names ?? []).map((name) => ({ name, value: heading })),
    ...valueNames.map((name, position) => ({
      name,
      value: anyOf(lists.map((list) => (list.length === valueNames.length && list[position]) || blend(list))),
    })),
  ];
}

function itemsOf({ star_expr: expression, values = [] }: PivotEntry): readonly Expression[] {
  if (expression) return expression.function_name === 'row' ? (expression.children ?? []) : [expression];
  return values.map(({ value }) => ({ class: 'COLUMN_REF', type: 'COLUMN_REF', column_names: [String(value)] }));
}

function named(name: string, scope: Scope): Value {
  return lookUp(scope, [name]) ?? everythingInScope(scope);
}

/** The columns that none of `expressions` mentions. */
function without(expressions: readonly Expression[], scope: Scope): Table {
  const mentioned = (expression: Expression): (string | undefined)[] => {
    if (expression.class === 'STAR') return expandStar(expression, scope, evaluate).map(({ name }) => name);
    return expression.column_names?.slice(-1) ?? expressionsIn(expression).flatMap(mentioned);
  };
  const used = expressions.flatMap(mentioned);
  return scope.sources.columns.filter((column) => !used.some((name) => sameName(name, column.name)));
}
