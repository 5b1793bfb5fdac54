import type { Call, Expression, Name } from '../tree/expression.ts';
import type { Values } from '../tree/query.ts';
import type { Join, Sample, Table } from '../tree/table.ts';
import { parseCall } from './call.ts';
import { NONE } from './cursor.ts';
import { parsePrefixAlias } from './item.ts';
import { NO_QUERY_CLAUSES, NO_TABLE_CLAUSES } from './nodes.ts';
import type { Parser } from './parser.ts';
import { parsePivotClause, parseUnpivotClause } from './pivot.ts';
import { parseType } from './type.ts';

type JoinKind = Pick<Join, 'type' | 'natural' | 'asof'>;
const CROSS: JoinKind = { type: 'cross', natural: false, asof: false };

/** What follows `from`. In DuckDB a comma binds more loosely than `join`, and elsewhere just as tightly. */
export function parseFrom(parser: Parser): Table {
  const outer = parser.enter();
  const { start } = parser.token;
  let table: Table | undefined;
  parser.list(() => {
    const left = table;
    if (left) parser.deepen();
    const right = left && parser.grammar.family === 'hive' ? parseTable(parser) : parseJoins(parser);
    table = left ? extend(parser, join(parser, CROSS, left, right, start), start) : right;
  });
  parser.leave(outer);
  return table ?? parser.expected('a table');
}

/** A table and all that is joined to it, up to a comma. */
export function parseJoins(parser: Parser): Table {
  const { start } = parser.token;
  return extend(parser, parseTable(parser), start);
}

function extend(parser: Parser, first: Table, start: number): Table {
  for (let table = first; ; parser.deepen()) {
    const kind = parseJoinKind(parser);
    if (kind) table = parseJoin(parser, kind, table, start);
    else if (parser.at('pivot', '(')) table = withAlias(parser, parsePivotClause(parser, table, start));
    else if (parser.at('unpivot')) table = withAlias(parser, parseUnpivotClause(parser, table, start));
    else if (parser.at('lateral', 'view')) table = parseLateralViews(parser, table, start);
    else return table;
  }
}

const JOIN_TYPES = ['inner', 'left', 'right', 'full', 'cross', 'semi', 'anti', 'positional'] as const;

function parseJoinKind(parser: Parser): JoinKind | undefined {
  const natural = parser.take('natural');
  const asof = parser.take('asof');
  let type = parser.takeOneOf(JOIN_TYPES);
  if (!natural && !asof && !type && !parser.at('join')) return undefined;
  if (type === 'left') type = parser.takeOneOf(['semi', 'anti']) ?? type;
  parser.take('outer');
  parser.expect('join');
  return { type: type ?? 'inner', natural, asof };
}

function parseJoin(parser: Parser, kind: JoinKind, left: Table, start: number): Join {
  const outer = parser.enter();
  const needsCondition =
    parser.grammar.family === 'postgres' && !kind.natural && kind.type !== 'cross' && kind.type !== 'positional';
  // In `a join b join c on x on y`, DuckDB joins b and c first.
  const right = needsCondition ? parseJoins(parser) : parseTable(parser);
  const mayHaveCondition = needsCondition || parser.grammar.family === 'hive';
  const on = mayHaveCondition && parser.take('on') ? parser.expression() : undefined;
  const using = mayHaveCondition && !on && parser.at('using', '(') && parser.next() ? parser.names() : NONE;
  if (needsCondition && !on && using.length === 0) parser.expected('"on" or "using"');
  parser.leave(outer);
  return { ...join(parser, kind, left, right, start), on, using };
}

function join(parser: Parser, { type, natural, asof }: JoinKind, left: Table, right: Table, start: number): Join {
  const { end } = parser;
  return {
    kind: 'join',
    type,
    natural,
    asof,
    left,
    right,
    on: undefined,
    using: NONE,
    start,
    end,
    ...NO_TABLE_CLAUSES,
  };
}

export function parseLateralViews(parser: Parser, table: Table, start: number): Table {
  let source = table;
  while (parser.take('lateral', 'view')) {
    parser.deepen();
    const outer = parser.take('outer');
    const call = parseTableCall(parser, parser.path());
    const alias = parser.bareAlias();
    const columnAliases: Name[] = [];
    const first = parser.take('as') ? parser.label() : parser.bareAlias();
    if (first) columnAliases.push(first);
    while (first && parser.at(',') && parser.isName(parser.peek(1)) && parser.next()) columnAliases.push(parser.name());
    const { end } = parser;
    source = { kind: 'lateral-view', source, call, outer, alias, columnAliases, sample: undefined, start, end };
  }
  return source;
}

function parseTableCall(parser: Parser, path: readonly Name[]): Call {
  const name = path.at(-1) ?? parser.expected('a function');
  return parseCall(parser, name, path.slice(0, -1), path[0]?.start ?? name.start, undefined);
}

/** One table with its alias and sample. */
function parseTable(parser: Parser): Table {
  const { start } = parser.token;
  const prefix = parsePrefixAlias(parser);
  let table = parseBareTable(parser);
  const sampleBefore = parser.take('tablesample') ? parseSample(parser) : undefined;
  table = prefix ? { ...table, alias: prefix } : withAlias(parser, table);
  if (table.kind === 'table' && parser.take('at', '(')) {
    parser.label();
    parser.expect('=>');
    table = { ...table, asOf: parser.expression() };
    parser.expect(')');
  }
  const sample = parser.take('tablesample') ? parseSample(parser) : sampleBefore;
  if (sample || table.end !== parser.end || prefix) table = { ...table, sample, start, end: parser.end };
  return parser.grammar.lateralViewPerTable ? parseLateralViews(parser, table, start) : table;
}

function parseBareTable(parser: Parser): Table {
  const { start } = parser.token;
  const lateral = parser.take('lateral');
  const isValues = parser.at('values') && (parser.peek(1).key === '(' || parser.grammar.family === 'hive');
  if (isValues || parser.atBracketedQuery()) {
    const query = isValues ? parseValues(parser) : parser.bracketedQuery();
    return { kind: 'derived', query, lateral, start, end: parser.end, ...NO_TABLE_CLAUSES };
  }
  if (parser.take('(')) {
    const table = parseFrom(parser);
    parser.expect(')');
    return table;
  }
  if (parser.grammar.family === 'postgres') parser.take('only');
  if (!parser.isName() && parser.token.kind !== 'string' && !parser.at('glob', '(')) parser.expected('a table');
  const path = [parser.label()];
  while (parser.take('.')) path.push(parser.label());
  if (parser.at('(')) {
    const call = parseTableCall(parser, path);
    const withOrdinality = parser.take('with', 'ordinality');
    return { kind: 'table-function', call, withOrdinality, start, end: parser.end, ...NO_TABLE_CLAUSES };
  }
  const asOf = parseTimeTravel(parser);
  return { kind: 'table', path, asOf, start, end: parser.end, ...NO_TABLE_CLAUSES };
}

/** Spark's `version as of 3`. */
function parseTimeTravel(parser: Parser): Expression | undefined {
  const ahead = parser.at('for') ? 1 : 0;
  if (parser.peek(ahead + 1).key !== 'as' || parser.peek(ahead + 2).key !== 'of') return undefined;
  while (!parser.take('of')) parser.next();
  return parser.expression();
}

function withAlias<T extends Table>(parser: Parser, table: T): T {
  const alias = parser.take('as') ? parser.nameOrString() : parser.bareAlias();
  if (!alias) return table;
  const column = (): Name => {
    const name = parser.nameOrString();
    if (!parser.at(',') && !parser.at(')')) parseType(parser);
    return name;
  };
  const columnAliases = parser.at('(') ? parser.bracketed(column) : NONE;
  return { ...table, alias, columnAliases, end: parser.end };
}

/** What follows `tablesample` or `using sample`. */
export function parseSample(parser: Parser): Sample {
  const { start, kind } = parser.token;
  if (kind === 'number' || kind === 'parameter') {
    parser.next();
    parser.takeOneOf(['%', 'percent', 'rows']);
    if (parser.at('(')) parser.skipBrackets();
  } else {
    if (!parser.at('(')) parser.name();
    parser.skipBrackets();
    if (parser.take('repeatable')) parser.skipBrackets();
  }
  return { kind: 'sample', text: parser.text.slice(start, parser.end), start, end: parser.end };
}

export function parseValues(parser: Parser): Values {
  const { start } = parser.next();
  const rows: (readonly Expression[])[] = [];
  const isPostgres = parser.grammar.family === 'postgres';
  do {
    // Spark's rows of one column need no brackets.
    const isBracketed = isPostgres || parser.at('(');
    rows.push(isBracketed ? parser.bracketed(() => parser.expression()) : [parser.expression()]);
  } while (parser.take(',') && (!isPostgres || parser.at('(')));
  return { kind: 'values', rows, start, end: parser.end, ...NO_QUERY_CLAUSES };
}
