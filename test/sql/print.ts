// oxlint-disable typescript/no-explicit-any
import type { Name, SqlNode } from '../../src/sql/index.ts';

/**
 * A tree as DuckDB SQL with every operation in brackets. If DuckDB reads that as it reads the original text, then the
 * tree lost nothing and has DuckDB's precedence.
 */
export function print(node: SqlNode): string {
  const printed = PRINTERS[node.kind](node as any);
  if ('with' in node) return withQueryClauses(node, printed);
  return 'sample' in node ? withTableClauses(node, printed) : printed;
}

const name = ({ text }: Name) => `"${text.replaceAll('"', '""')}"`;
const path = (names: readonly Name[]) => names.map(name).join('.');
const names = (list: readonly Name[]) => (list.length > 0 ? `(${list.map(name).join(', ')})` : '');
const all = (nodes: readonly SqlNode[]) => nodes.map(print).join(', ');
const text = (value: string) => `'${value.replaceAll("'", "''")}'`;
const not = (negated: boolean) => (negated ? 'not ' : '');
const clause = (keyword: string, part: SqlNode | readonly SqlNode[] | undefined) => {
  const nodes = [part ?? []].flat();
  return nodes.length > 0 ? ` ${keyword} ${all(nodes)}` : '';
};

function withQueryClauses(query: Extract<SqlNode, { with: unknown }>, body: string) {
  const head = clause(query.with[0]?.recursive ? 'with recursive' : 'with', query.with);
  const limit = clause('limit', query.limit) + (query.limitIsPercent ? '%' : '');
  return `${head} ${body}${clause('order by', query.orderBy)}${limit}${clause('offset', query.offset)}`.trim();
}

function withTableClauses(table: any, body: string) {
  const alias = table.alias ? ` as ${name(table.alias)}${names(table.columnAliases)}` : '';
  const asOf = table.asOf ? ` at (version => ${print(table.asOf)})` : '';
  return body + alias + asOf + clause('tablesample', table.sample);
}

const SPECIAL_CALLS: Record<string, (args: any[]) => string> = {
  extract: ([field, value]) => `extract(${text(field.value)} from ${print(value)})`,
  overlay: ([value, ...rest]) =>
    `overlay(${print(value)}${['placing', 'from', 'for'].map((word, index) => clause(word, rest[index])).join('')})`,
};
const KEYWORD_CALLS = /^(coalesce|nullif|grouping|grouping_id|row)$/i;

type Printers = { [Kind in SqlNode['kind']]: (node: SqlNode & { kind: Kind }) => string };

const PRINTERS: Printers = {
  select: (select) =>
    `select ${select.distinct ? 'distinct ' : ''}${select.distinctOn.length > 0 ? `on (${all(select.distinctOn)}) ` : ''}` +
    all(select.items) +
    clause('from', select.from) +
    clause('where', select.where) +
    (select.groupByAll ? ' group by all' : clause('group by', select.groupBy)) +
    clause('having', select.having) +
    clause('window', select.windows) +
    clause('qualify', select.qualify) +
    clause('using sample', select.sample),
  'set-operation': ({ operator, all: keepsAll, byName, operands }) =>
    operands
      .map((query) => `(${print(query)})`)
      .join(` ${operator}${keepsAll ? ' all' : ''}${byName ? ' by name' : ''} `),
  values: ({ rows }) => `values ${rows.map((row) => `(${all(row)})`).join(', ')}`,
  cte: (cte) =>
    `${name(cte.name)}${names(cte.columnAliases)}${cte.key.length > 0 ? ` using key ${names(cte.key)}` : ''} as (${print(cte.query)})`,
  item: ({ expression, alias }) => print(expression) + (alias ? ` as ${name(alias)}` : ''),
  order: ({ expression, direction, nulls }) =>
    `${expression.kind === 'star' && expression.end - expression.start === 3 ? 'all' : print(expression)} ${direction ?? ''} ${nulls ? `nulls ${nulls}` : ''}`,
  'grouping-sets': ({ form, items }) => `${form === 'sets' ? 'grouping sets' : form} (${all(items)})`,

  table: (table) => path(table.path),
  'table-function': ({ call, withOrdinality }) => print(call) + (withOrdinality ? ' with ordinality' : ''),
  derived: ({ query }) => `(${print(query)})`,
  join: ({ type, natural, asof, left, right, on, using }) =>
    `(${print(left)} ${natural ? 'natural ' : ''}${asof ? 'asof ' : ''}${type} join ${print(right)}` +
    `${clause('on', on)}${using.length > 0 ? ` using ${names(using)}` : ''})`,
  'lateral-view': ({ source, call, outer }) => `${print(source)} lateral view ${outer ? 'outer ' : ''}${print(call)}`,
  pivot: ({ source, aggregates, on, groupBy }) =>
    `${print(source)} pivot (${all(aggregates) || 'count(*)'} for ${on.map(print).join(' ')}` +
    `${groupBy.length > 0 ? ` group by ${groupBy.map(name).join(', ')}` : ''})`,
  'pivot-key': ({ expression, values, query, enumType }) =>
    `${print(expression)} in ${enumType ? name(enumType) : `(${query ? print(query) : all(values)})`}`,
  unpivot: ({ source, includeNulls, valueColumns, nameColumn, columns }) =>
    `${print(source)} unpivot ${includeNulls ? 'include nulls' : ''} (${names(valueColumns) || '"value"'} ` +
    `for ${nameColumn ? name(nameColumn) : '"name"'} in (${all(columns)}))`,
  description: ({ form, query }) => `(${query ? `${form} ${print(query)}` : 'show tables'})`,
  sample: (sample) => sample.text,

  literal: ({ type, value }) =>
    type === 'string' ? text(value) : type === 'hex' ? `x'${value}'` : type === 'bits' ? `b'${value}'` : value,
  parameter: (parameter) => parameter.text,
  column: (column) => path(column.path),
  position: ({ position }) => `#${position}`,
  star: ({ qualifier, exclude, replace, rename }) =>
    `${qualifier.map((part) => `${name(part)}.`).join('')}*` +
    (exclude.length > 0 ? ` exclude (${exclude.map(path).join(', ')})` : '') +
    (replace.length > 0
      ? ` replace (${replace.map((item) => `${print(item.value)} as ${name(item.name)}`).join(', ')})`
      : '') +
    (rename.length > 0 ? ` rename (${rename.map((item) => `${path(item.path)} as ${name(item.to)}`).join(', ')})` : ''),
  columns: ({ selector }) => `columns(${print(selector)})`,
  unary: ({ operator, operand }) =>
    operator === 'factorial' ? `(${print(operand)} !)` : `(${operator} (${print(operand)}))`,
  binary: ({ operator, left, right }: any) =>
    `(${print(left)} ${operator} ${operator === 'collate' ? right.value : print(right)})`,
  logical: ({ operator, operands }) => `(${operands.map(print).join(` ${operator} `)})`,
  is: ({ operand, negated, value }) => `(${print(operand)} is ${not(negated)}${value})`,
  like: ({ operand, negated, operator, pattern, escape }) =>
    `(${print(operand)} ${not(negated)}${operator} ${print(pattern)}${clause('escape', escape)})`,
  between: ({ operand, negated, low, high }) =>
    `(${print(operand)} ${not(negated)}between ${print(low)} and ${print(high)})`,
  in: ({ operand, negated, among }) => `(${print(operand)} ${not(negated)}in ${print(among)})`,
  quantified: ({ left, operator, quantifier, right }) => `(${print(left)} ${operator} ${quantifier} (${print(right)}))`,
  case: ({ operand, branches, otherwise }) =>
    `case${clause('', operand)} ${branches.map(print).join(' ')}${clause('else', otherwise)} end`,
  branch: ({ condition, result }) => `when ${print(condition)} then ${print(result)}`,
  cast: ({ operand, type, isTry }) => `${isTry ? 'try_cast' : 'cast'}(${print(operand)} as ${print(type)})`,
  type: ({ name: type, modifiers, members, label }) => {
    const inside = [...modifiers, ...members.map(print)].join(', ');
    const [, base, zone = ''] = /^(.*?)( with time zone)?$/.exec(type)!;
    const written =
      type === 'array' ? `${all(members)}[${modifiers.join()}]` : `${base}${inside && `(${inside})`}${zone}`;
    return label ? `${name(label)} ${written}` : written;
  },
  interval: ({ value, unit }) => `(interval (${print(value)}) ${unit ?? ''})`,
  call: (call) => {
    const isPlain = call.qualifier.length === 0 && call.name.quoting === 'none';
    const special = isPlain && SPECIAL_CALLS[call.name.text.toLowerCase()];
    if (special) return special([...call.args]);
    const order = clause('order by', call.orderBy);
    return (
      `${isPlain && KEYWORD_CALLS.test(call.name.text) ? call.name.text : path([...call.qualifier, call.name])}` +
      `(${call.distinct ? 'distinct ' : ''}${all(call.args)}${call.withinGroup ? '' : order}${call.nulls ? ` ${call.nulls} nulls` : ''})` +
      (call.withinGroup ? ` within group (${order})` : '') +
      (call.filter ? ` filter (where ${print(call.filter)})` : '') +
      clause('over', call.over)
    );
  },
  window: ({ name: own, base, partitionBy, orderBy, frame }) => {
    const inside = clause('partition by', partitionBy) + clause('order by', orderBy) + clause('', frame);
    if (!own && base && inside === '') return name(base);
    return `${own ? `${name(own)} as ` : ''}(${base ? name(base) : ''}${inside})`;
  },
  frame: ({ unit, from, to, exclude }) =>
    `${unit} ${to ? `between ${print(from)} and ${print(to)}` : print(from)}${exclude ? ` exclude ${exclude}` : ''}`,
  bound: ({ side, distance }) =>
    side === 'current' ? 'current row' : `${distance ? print(distance) : 'unbounded'} ${side}`,
  named: (named) => `${name(named.name)} := ${print(named.value)}`,
  lambda: ({ parameters, body }) => `(lambda ${parameters.map(name).join(', ')}: ${print(body)})`,
  comprehension: ({ result, parameters, source, condition }) =>
    `[${print(result)} for ${parameters.map(name).join(', ')} in ${print(source)}${clause('if', condition)}]`,
  list: ({ items }) => `[${all(items)}]`,
  row: ({ items }) => `(${all(items)})`,
  struct: ({ items }) => `{${items.map((item: any) => `${name(item.name)}: ${print(item.value)}`).join(', ')}}`,
  map: ({ items }) => `map {${items.map((item, index) => print(item) + (index % 2 ? ',' : ' :')).join(' ')}}`,
  field: (field) => `(${print(field.operand)}).${name(field.name)}`,
  subscript: ({ operand, index }) => `(${print(operand)})[${print(index)}]`,
  slice: ({ operand, from, to, step }) =>
    `(${print(operand)})[${clause('', from)} :${to ? clause('', to) : step ? ' -' : ''}${clause(' :', step)}]`,
  subquery: ({ form, query }) => `${form === 'plain' ? '' : form}(${print(query)})`,
};
