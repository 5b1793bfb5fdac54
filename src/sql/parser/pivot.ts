import type { Name } from '../tree/expression.ts';
import type { Query, SelectItem } from '../tree/query.ts';
import type { Pivot, PivotKey, Table, Unpivot } from '../tree/table.ts';
import { NONE } from './cursor.ts';
import { parseSelectItem, parseSelectItems } from './item.ts';
import { NO_TABLE_CLAUSES } from './nodes.ts';
import type { Parser } from './parser.ts';

/** What follows the table in `pivot t on a using sum(b) group by c`. */
export function parsePivotStatement(parser: Parser, source: Table, start: number): Pivot {
  const on = parser.take('on') ? parser.list(() => parseKey(parser)) : NONE;
  const aggregates = parser.take('using') ? parseSelectItems(parser) : NONE;
  const groupBy = parser.take('group', 'by') ? parseNames(parser) : NONE;
  return { kind: 'pivot', source, on, aggregates, groupBy, start, end: parser.end, ...NO_TABLE_CLAUSES };
}

/** `pivot (sum(b) for a in (1, 2) group by c)`. */
export function parsePivotClause(parser: Parser, source: Table, start: number): Pivot {
  parser.expect('pivot', '(');
  const aggregates = parseSelectItems(parser);
  parser.expect('for');
  const on: PivotKey[] = [];
  do on.push(parseKey(parser));
  while (!parser.at(')') && !parser.at('group'));
  const groupBy = parser.take('group', 'by') ? parseNames(parser) : NONE;
  parser.expect(')');
  return { kind: 'pivot', source, on, aggregates, groupBy, start, end: parser.end, ...NO_TABLE_CLAUSES };
}

function parseKey(parser: Parser): PivotKey {
  const { start } = parser.token;
  const expression = parser.expressionBeforeIn();
  let values: readonly SelectItem[] = NONE;
  let query: Query | undefined;
  let enumType: Name | undefined;
  if (parser.take('in')) {
    if (parser.atBracketedQuery()) query = parser.bracketedQuery();
    else if (parser.at('(')) values = parser.bracketed(() => parseSelectItem(parser));
    else enumType = parser.nameOrString();
  }
  return { kind: 'pivot-key', expression, values, query, enumType, start, end: parser.end };
}

/** What follows the table in `unpivot t on a, b into name n value v`. */
export function parseUnpivotStatement(parser: Parser, source: Table, start: number): Unpivot {
  parser.expect('on');
  const columns = parseSelectItems(parser);
  const nameColumn = parser.take('into', 'name') ? parser.nameOrString() : undefined;
  if (nameColumn && !parser.take('values')) parser.expect('value');
  const valueColumns = nameColumn ? parseNames(parser) : NONE;
  const { end } = parser;
  return {
    kind: 'unpivot',
    source,
    columns,
    nameColumn,
    valueColumns,
    includeNulls: false,
    start,
    end,
    ...NO_TABLE_CLAUSES,
  };
}

/** `unpivot (v for n in (a, b))`. */
export function parseUnpivotClause(parser: Parser, source: Table, start: number): Unpivot {
  parser.expect('unpivot');
  const includeNulls = parser.take('include', 'nulls');
  parser.take('exclude', 'nulls');
  parser.expect('(');
  const valueColumns = parseNames(parser);
  parser.expect('for');
  const [nameColumn] = parseNames(parser);
  parser.expect('in');
  const columns = parser.bracketed(() => parseSelectItem(parser));
  parser.expect(')');
  const { end } = parser;
  return { kind: 'unpivot', source, columns, nameColumn, valueColumns, includeNulls, start, end, ...NO_TABLE_CLAUSES };
}

function parseNames(parser: Parser): Name[] {
  return parser.at('(') ? parser.names() : parser.list(() => parser.nameOrString());
}
