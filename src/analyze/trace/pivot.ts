import { walk, type Expression, type Pivot, type SelectItem, type Unpivot } from '../../sql/index.ts';
import { traceExpression, traceExpressions, traceReference } from './expression.ts';
import { definedBy, type TraceScope } from './scope.ts';
import { traceItem } from './select-list.ts';
import { expandStar } from './star.ts';
import { everythingIn, gap, isGap, sameName, type TracedTable } from './table.ts';
import { anyOf, blend, computed } from './value.ts';

/** Whether the query leaves it to the data which columns the PIVOT makes. */
export function pivotsOnData({ on }: Pivot): boolean {
  return on.some(({ values }) => values.length === 0);
}

/** `scope` holds the table that is pivoted. */
export function tracePivot(pivot: Pivot, scope: TraceScope): TracedTable {
  const { on, aggregates, groupBy } = pivot;
  const keys = on.map(({ expression }) => expression);
  const kept =
    groupBy.length > 0 || on.length === 0
      ? groupBy.map((name) => traceReference({ kind: 'column', path: [name], start: name.start, end: name.end }, scope))
      : unmentioned([...keys, ...aggregates.map(({ expression }) => expression)], scope);
  const keyValues = traceExpressions(keys, scope);
  const picking = blend(keyValues, 'indirect');
  const hasSuffix = aggregates.length > 1 || scope.catalog.semantics.namesOnlyAggregate;
  const cells = aggregates.map(({ expression, alias }) => ({
    suffix: (hasSuffix ? alias?.text : undefined) ?? (aggregates.length > 1 ? undefined : ''),
    value: anyOf([traceExpression(expression, scope), picking]),
  }));
  if (cells.length === 0 && on.length > 0) cells.push({ suffix: '', value: picking });
  if (pivotsOnData(pivot)) {
    // Values from the data become the names of columns.
    const listed = on.flatMap(({ query }) => (query ? [everythingIn(scope.query(query, scope))] : []));
    return [...kept, gap(blend([...cells.map(({ value }) => value), ...keyValues, ...listed]))];
  }

  const headings = on.reduce<string[][]>(
    (sofar, { values }) => sofar.flatMap((heading) => values.map((item) => [...heading, headingOf(item)])),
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

/** Empty where only the database could spell it. */
function headingOf({ alias, expression }: SelectItem): string {
  const texts = partsOf(expression).map((part) => {
    if (part.kind === 'column') return part.path.length === 1 ? part.path[0]?.text : undefined;
    const isPlain = part.kind === 'literal' && (part.type === 'string' || /^(?:0|[1-9]\d*)$/.test(part.value));
    return isPlain ? part.value : undefined;
  });
  return alias?.text ?? (texts.every(Boolean) ? texts.join('_') : '');
}

function partsOf(expression: Expression): readonly Expression[] {
  return expression.kind === 'row' ? expression.items : [expression];
}

export function traceUnpivot({ columns: items, nameColumn, valueColumns }: Unpivot, scope: TraceScope): TracedTable {
  const entries = items.map(({ expression }) => partsOf(expression).map(asColumn));
  const outputs = valueColumns.length > 0 ? valueColumns.map((name) => definedBy(name, scope)) : [{ name: 'value' }];
  // Each row of the result takes one of these lists for its value columns.
  const lists = entries.flatMap((parts) => {
    const columns = parts.flatMap((expression) => traceItem({ expression }, scope));
    const values = columns.map((column) => (isGap(column) ? blend([column.value]) : computed(column.value)));
    return outputs.length === 1 ? values.map((value) => [value]) : [values];
  });
  const kept = unmentioned(entries.flat(), scope);
  const [place] = entries.flat();
  const turned = scope.from.columns.filter(({ name }) => !kept.some((column) => column.name === name));
  if (place) scope.catalog.usedAsValues(place, turned);
  return [
    ...kept,
    { ...(nameColumn ? definedBy(nameColumn, scope) : { name: 'name' }), value: blend(lists.flat(), 'indirect') },
    ...outputs.map((output, position) => ({
      ...output,
      value: anyOf(lists.map((list) => (list.length === outputs.length && list[position]) || blend(list))),
    })),
  ];
}

/** In UNPIVOT, DuckDB takes a string or a number for the name of a column. */
function asColumn(part: Expression): Expression {
  if (part.kind !== 'literal') return part;
  const { value: text, start, end } = part;
  return { kind: 'column', path: [{ text, quoting: 'string', start, end }], start, end };
}

/** The columns that none of `expressions` mentions. */
function unmentioned(expressions: readonly Expression[], scope: TraceScope): TracedTable {
  const used: (string | undefined)[] = [];
  for (const expression of expressions) {
    walk(expression, (node) => {
      if (node.kind === 'column') used.push(node.path.at(-1)?.text);
      if (node.kind === 'call') return !(sameName(node.name.text, 'count') && node.args[0]?.kind === 'star');
      if (node.kind !== 'star' && node.kind !== 'columns') return node.kind !== 'subquery';
      used.push(...expandStar(node, scope, traceExpression).map(({ name }) => name));
      return false;
    });
  }
  return scope.from.columns.filter((column) => !used.some((name) => sameName(name, column.name)));
}
