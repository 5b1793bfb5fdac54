import type { Expression } from '../tree/expression.ts';
import type { Cte, Query, QueryClauses, SetOperation } from '../tree/query.ts';
import type { Table } from '../tree/table.ts';
import { NONE } from './cursor.ts';
import { parseFrom, parseJoins, parseValues } from './from.ts';
import { NO_QUERY_CLAUSES, NO_TABLE_CLAUSES, selectAll } from './nodes.ts';
import type { Parser } from './parser.ts';
import { parsePivotStatement, parseUnpivotStatement } from './pivot.ts';
import { parseSelect } from './select.ts';
import { parseKeys, parseOrderItems } from './window.ts';

export function parseQueryExpression(parser: Parser): Query {
  const outer = parser.enter();
  const { start } = parser.token;
  const ctes = parseWith(parser);
  let query = withEnding(parser, parseSetOperations(parser, false), start);
  if (ctes.length > 0) {
    query = { ...(query.with.length > 0 ? nested(query) : query), with: ctes, start, end: parser.end };
  }
  parser.leave(outer);
  return query;
}

/** The CTEs that come next, if any. */
export function parseWith(parser: Parser): readonly Cte[] {
  if (!parser.take('with')) return NONE;
  const recursive = !parser.at('recursive', 'as') && parser.take('recursive');
  const ctes: Cte[] = [];
  do {
    const name = parser.nameOrString();
    const columnAliases = parser.at('(') && !parser.atBracketedQuery() ? parser.names() : NONE;
    const key = parser.take('using', 'key') ? parser.names() : NONE;
    if (!parser.atBracketedQuery()) parser.expect('as');
    if (!parser.take('not', 'materialized')) parser.take('materialized');
    const query = parser.bracketedQuery();
    ctes.push({ kind: 'cte', name, columnAliases, recursive, key, query, start: name.start, end: parser.end });
  } while (parser.take(','));
  return ctes;
}

function nested(query: Query): Query {
  const { start, end } = query;
  return selectAll({ kind: 'derived', query, lateral: false, start, end, ...NO_TABLE_CLAUSES }, query);
}

const SET_OPERATORS = new Map<string, SetOperation['operator']>([
  ['union', 'union'],
  ['intersect', 'intersect'],
  ['except', 'except'],
  ['minus', 'except'],
]);

function parseSetOperations(parser: Parser, onlyIntersect: boolean): Query {
  const { start } = parser.token;
  const operand = (): Query =>
    parser.grammar.intersectFirst && !onlyIntersect ? parseSetOperations(parser, true) : parseOperand(parser);
  let left = operand();
  let chain: (SetOperation & { readonly operands: Query[]; end: number }) | undefined;
  for (;;) {
    const operator = SET_OPERATORS.get(parser.token.key);
    if (!operator || (onlyIntersect && operator !== 'intersect')) break;
    parser.next();
    const all = parser.takeOneOf(['all', 'distinct']) === 'all';
    const byName = parser.take('by', 'name');
    if (chain?.operator !== operator || chain.all !== all || chain.byName !== byName) {
      parser.deepen();
      chain = { kind: 'set-operation', operator, all, byName, operands: [left], start, end: 0, ...NO_QUERY_CLAUSES };
      left = chain;
    }
    chain.operands.push(operand());
    chain.end = parser.end;
  }
  return left;
}

function parseOperand(parser: Parser): Query {
  const { key, start } = parser.token;
  const selectAllOf = (table: Table): Query => selectAll(table, { start, end: parser.end });
  switch (key) {
    case '(':
      return parser.bracketedQuery();
    case 'select':
      return parseSelect(parser, undefined, start);
    case 'from':
      parser.next();
      return parseSelect(parser, parseFrom(parser), start);
    case 'values': {
      if (parser.grammar.family === 'postgres') return parseValues(parser);
      // Spark's may have an alias, as in `values (1, 2) as t(a, b)`.
      const table = parseJoins(parser);
      return table.kind === 'derived' && !table.alias ? table.query : selectAllOf(table);
    }
    case 'table':
      parser.next();
      return selectAllOf(parseJoins(parser));
    case 'pivot':
    case 'pivot_wider':
      parser.next();
      return selectAllOf(parsePivotStatement(parser, parseJoins(parser), start));
    case 'unpivot':
    case 'pivot_longer':
      parser.next();
      return selectAllOf(parseUnpivotStatement(parser, parseJoins(parser), start));
    case 'describe':
    case 'desc':
    case 'show':
    case 'summarize':
      if (parser.grammar.family === 'postgres') return selectAllOf(parseDescription(parser));
  }
  return parser.expected('a query');
}

function parseDescription(parser: Parser): Table {
  const { key, start } = parser.next();
  let query: Query | undefined;
  if (parser.take('tables', 'from')) parser.path();
  else if (parser.take('all')) parser.take('tables');
  else if (parser.token.kind === 'string' || (parser.isName() && !parser.at('values'))) {
    const isCatalogList = key === 'show' && parser.takeOneOf(['tables', 'databases', 'schemas', 'variables']);
    const table = isCatalogList ? undefined : parseJoins(parser);
    query = table && selectAll(table, table);
  } else query = parser.query();
  const form = key === 'summarize' ? key : 'describe';
  return { kind: 'description', form, query, start, end: parser.end, ...NO_TABLE_CLAUSES };
}

type Ending = { -readonly [Key in Exclude<keyof QueryClauses, 'with' | 'start' | 'end'>]?: QueryClauses[Key] };

/** The query with the `order by`, `limit` and their kin that come next. */
export function withEnding(parser: Parser, query: Query, start: number): Query {
  const before = parser.token;
  const ending: Ending = {};
  if (parser.take('order', 'by')) ending.orderBy = parseOrderItems(parser);
  if (parser.take('cluster', 'by')) ending.clusterBy = parseKeys(parser);
  if (parser.take('distribute', 'by')) ending.distributeBy = parseKeys(parser);
  if (parser.take('sort', 'by')) ending.sortBy = parseOrderItems(parser);
  if (parser.take('offset')) ending.offset = parseRowCount(parser);
  parseLimit(parser, ending);
  if (!ending.offset && parser.take('offset')) ending.offset = parseRowCount(parser);
  if (parser.token === before) return query;
  // After `(select … limit 5)`, DuckDB adds `order by` to that select, and the others sort its five rows.
  const hasOwn = query.limit ?? query.offset ?? query.orderBy[0] ?? query.sortBy[0] ?? query.clusterBy[0];
  const inner = hasOwn && parser.grammar.family === 'hive' ? nested(query) : query;
  return { ...inner, ...ending, start, end: parser.end };
}

function parseLimit(parser: Parser, ending: Ending): void {
  if (parser.take('limit')) {
    if (parser.take('all')) return;
    ending.limit = parser.expression();
    ending.limitIsPercent = parser.takeOneOf(['%', 'percent']) !== undefined;
    if (parser.grammar.family === 'hive' && parser.take(',')) {
      ending.offset = ending.limit;
      ending.limit = parser.expression();
    }
  } else if (parser.take('fetch', 'first') || parser.take('fetch', 'next')) {
    const { start } = parser.token;
    const isOne = parser.takeOneOf(['row', 'rows']) !== undefined;
    ending.limit = isOne ? { kind: 'literal', type: 'number', value: '1', start, end: start } : parseRowCount(parser);
    parser.expect('only');
  }
}

function parseRowCount(parser: Parser): Expression {
  const count = parser.expression();
  parser.takeOneOf(['row', 'rows']);
  return count;
}
