import type { Expression, Frame, FrameBound, Name, Window } from '../tree/expression.ts';
import type { OrderItem } from '../tree/query.ts';
import { NONE } from './cursor.ts';
import { plainStar } from './nodes.ts';
import type { Parser } from './parser.ts';

/** What follows `order by` or `sort by`. */
export function parseOrderItems(parser: Parser): OrderItem[] {
  const item = (): OrderItem => {
    const { start } = parser.token;
    const expression = parser.at('all') ? plainStar(parser.next()) : parser.expression();
    const direction = parser.takeOneOf(['asc', 'desc']);
    const nulls = parser.take('nulls', 'first') ? 'first' : parser.take('nulls', 'last') ? 'last' : undefined;
    return { kind: 'order', expression, direction, nulls, start, end: parser.end };
  };
  return atBracketedKeys(parser) ? parser.bracketed(item) : parser.list(item);
}

/** What follows `partition by`, `distribute by` or `cluster by`. */
export function parseKeys(parser: Parser): Expression[] {
  return atBracketedKeys(parser) ? parser.bracketed(() => parser.expression()) : parser.expressions();
}

const AFTER_KEYS = new Set([')', ';', 'order', 'sort', 'limit', 'rows', 'range', 'insert', 'union']);

/** HiveQL allows brackets around the whole list, as in `sort by (a, b desc)`. */
function atBracketedKeys(parser: Parser): boolean {
  if (parser.grammar.family !== 'hive' || !parser.at('(') || parser.atBracketedQuery()) return false;
  const after = parser.peek(parser.closerOf(0) + 1);
  return after.kind === 'space' || AFTER_KEYS.has(after.key);
}

const FRAME_UNITS = ['rows', 'range', 'groups'] as const;
const WINDOW_WORDS = new Set<string>([...FRAME_UNITS, 'partition', 'distribute', 'cluster', 'sort', 'order']);

/** What follows `over`, or `name as` in a `window` clause. */
export function parseWindow(parser: Parser, name: Name | undefined): Window {
  const start = name?.start ?? parser.token.start;
  if (!parser.take('(')) {
    const base = parser.name();
    return { kind: 'window', name, base, partitionBy: NONE, orderBy: NONE, frame: undefined, start, end: parser.end };
  }
  const base = parser.isName() && !WINDOW_WORDS.has(parser.token.key) ? parser.name() : undefined;
  const isPartitioned =
    parser.take('partition', 'by') || parser.take('distribute', 'by') || parser.take('cluster', 'by');
  const partitionBy = isPartitioned ? parseKeys(parser) : NONE;
  const orderBy = parser.take('order', 'by') || parser.take('sort', 'by') ? parseOrderItems(parser) : NONE;
  const frame = parseFrame(parser);
  parser.expect(')');
  return { kind: 'window', name, base, partitionBy, orderBy, frame, start, end: parser.end };
}

function parseFrame(parser: Parser): Frame | undefined {
  const { start } = parser.token;
  const unit = parser.takeOneOf(FRAME_UNITS);
  if (!unit) return undefined;
  const hasEnd = parser.take('between');
  const from = parseBound(parser);
  if (hasEnd) parser.expect('and');
  const to = hasEnd ? parseBound(parser) : undefined;
  let exclude: Frame['exclude'];
  if (parser.take('exclude') && !parser.take('no', 'others')) {
    exclude = parser.take('current', 'row') ? 'current row' : parser.takeOneOf(['group', 'ties']);
    if (!exclude) parser.expected('"current row", "group", "ties" or "no others"');
  }
  return { kind: 'frame', unit, from, to, exclude, start, end: parser.end };
}

function parseBound(parser: Parser): FrameBound {
  const { start } = parser.token;
  if (parser.take('current', 'row'))
    return { kind: 'bound', side: 'current', distance: undefined, start, end: parser.end };
  const distance = parser.take('unbounded') ? undefined : parser.expression();
  const side = parser.takeOneOf(['preceding', 'following']) ?? parser.expected('"preceding" or "following"');
  return { kind: 'bound', side, distance, start, end: parser.end };
}
