import type { Expression, Window } from '../tree/expression.ts';
import type { GroupingSets, Select } from '../tree/query.ts';
import type { Table } from '../tree/table.ts';
import { NONE } from './cursor.ts';
import { parseFrom, parseLateralViews, parseSample } from './from.ts';
import { parseSelectItems } from './item.ts';
import { NO_QUERY_CLAUSES, selectAll } from './nodes.ts';
import type { Parser } from './parser.ts';
import { parseWindow } from './window.ts';

/** From `select` to the end of `qualify`. `leading` is the table of a query that began with `from`. */
export function parseSelect(parser: Parser, leading: Table | undefined, start: number): Select {
  let distinct = false;
  let distinctOn: readonly Expression[] = NONE;
  let items: Select['items'];
  if (leading && !parser.at('select')) ({ items } = selectAll(leading, { start, end: start }));
  else {
    parser.expect('select');
    distinct = parser.takeOneOf(['all', 'distinct']) === 'distinct';
    if (distinct && parser.take('on')) distinctOn = parser.bracketed(() => parser.expression());
    items = parseSelectItems(parser);
  }
  const from = leading
    ? parseLateralViews(parser, leading, leading.start)
    : parser.take('from')
      ? parseFrom(parser)
      : undefined;
  const where = parser.take('where') ? parser.expression() : undefined;
  const groupByAll = parser.take('group', 'by', 'all') || parser.take('group', 'by', '*');
  const groupBy = parser.take('group', 'by') ? parseGroupBy(parser) : NONE;
  const having = parser.take('having') ? parser.expression() : undefined;
  const windows = parser.take('window') ? parser.list(() => parseNamedWindow(parser)) : NONE;
  const qualify = parser.take('qualify') ? parser.expression() : undefined;
  const sample = parser.take('using', 'sample') ? parseSample(parser) : undefined;
  return {
    kind: 'select',
    distinct,
    distinctOn,
    items,
    from,
    where,
    groupBy,
    groupByAll,
    having,
    windows,
    qualify,
    sample,
    start,
    end: parser.end,
    ...NO_QUERY_CLAUSES,
  };
}

function parseNamedWindow(parser: Parser): Window {
  const name = parser.name();
  parser.expect('as');
  return parseWindow(parser, name);
}

function parseGroupBy(parser: Parser): Select['groupBy'] {
  const { start } = parser.token;
  const items = parser.list(() => parseGroupItem(parser));
  const form = parser.take('with', 'rollup') ? 'rollup' : parser.take('with', 'cube') ? 'cube' : undefined;
  if (form) return [{ kind: 'grouping-sets', form, items, keys: NONE, start, end: parser.end }];
  if (!parser.take('grouping', 'sets')) return items;
  const keys = items.map((item) => (item.kind === 'grouping-sets' ? parser.fail('Expected a plain key.', item) : item));
  const sets = parser.bracketed(() => parseGroupItem(parser));
  return [{ kind: 'grouping-sets', form: 'sets', items: sets, keys, start, end: parser.end }];
}

function parseGroupItem(parser: Parser): Expression | GroupingSets {
  const { key, start } = parser.token;
  if (parser.take('(', ')')) return { kind: 'row', items: NONE, start, end: parser.end };
  const isShorthand = (key === 'rollup' || key === 'cube') && parser.peek(1).key === '(';
  if (isShorthand) parser.next();
  else if (!parser.take('grouping', 'sets')) return parser.expression();
  const outer = parser.enter();
  const items = parser.bracketed(() => parseGroupItem(parser));
  parser.leave(outer);
  return { kind: 'grouping-sets', form: isShorthand ? key : 'sets', items, keys: NONE, start, end: parser.end };
}
