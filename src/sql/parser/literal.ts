import { stringValue } from '../token-value.ts';
import type { Expression, Interval, Literal } from '../tree/expression.ts';
import type { Parser } from './parser.ts';
import { parseType, parseUnit, unitOf } from './type.ts';

export function parseLiteral(parser: Parser): Literal {
  const token = parser.next();
  const { kind, key, text, start, end } = token;
  if (kind === 'word') return { kind: 'literal', type: key === 'null' ? 'null' : 'boolean', value: key, start, end };
  if (kind === 'number') {
    return { kind: 'literal', type: 'number', value: text.toLowerCase().replaceAll('_', ''), start, end };
  }
  let value = stringValue(token, parser.dialect);
  while (continuesString(parser)) value += stringValue(parser.next(), parser.dialect);
  const prefix = text.charAt(0).toLowerCase();
  const type = prefix === 'x' ? 'hex' : prefix === 'b' ? 'bits' : 'string';
  return { kind: 'literal', type, value, start, end: parser.end };
}

/** Strings side by side are one string. DuckDB asks for a new line between them. */
function continuesString(parser: Parser): boolean {
  if (parser.token.kind !== 'string') return false;
  return parser.grammar.family === 'hive' || /[\n\r]/.test(parser.text.slice(parser.end, parser.token.start));
}

const HIVE_LITERAL_TYPES = new Set(['date', 'time', 'timestamp', 'timestamp_ntz', 'timestamp_ltz']);
const SECOND_WORDS = new Map([
  ['timestamp', ['with', 'without']],
  ['time', ['with', 'without']],
  ['double', ['precision']],
  ['character', ['varying']],
]);

/** `date '2024-01-31'`, if that comes next. */
export function parseTypedLiteral(parser: Parser): Expression | undefined {
  const { key, start } = parser.token;
  const next = parser.peek(1);
  const isTyped =
    parser.grammar.family === 'hive'
      ? next.kind === 'string' && HIVE_LITERAL_TYPES.has(key)
      : (next.kind === 'string' && parser.isName()) ||
        SECOND_WORDS.get(key)?.includes(next.key) === true ||
        (next.key === '(' && parser.peek(2).kind === 'number' && parser.peek(parser.closerOf(1) + 1).kind === 'string');
  if (!isTyped) return undefined;
  const type = parseType(parser);
  if (parser.token.kind !== 'string') parser.expected('a string');
  const operand = parseLiteral(parser);
  return { kind: 'cast', operand, type, isTry: false, start, end: parser.end };
}

/** Undefined where `interval` is a column's name. */
export function parseInterval(parser: Parser): Expression | undefined {
  if (!atAmount(parser, 1)) return undefined;
  const { start } = parser.next();
  let sum: Expression = parseAmount(parser, start);
  while (parser.grammar.family === 'hive' && !parser.at('(') && atAmountWithUnit(parser, 0)) {
    parser.deepen();
    const right = parseAmount(parser, parser.token.start);
    sum = { kind: 'binary', operator: '+', left: sum, right, start, end: parser.end };
  }
  return sum;
}

function atAmount(parser: Parser, ahead: number): boolean {
  const { kind, key } = parser.peek(ahead);
  return kind === 'number' || kind === 'string' || key === '(' || atAmountWithUnit(parser, ahead);
}

function atAmountWithUnit(parser: Parser, ahead: number): boolean {
  const { key } = parser.peek(ahead);
  // In HiveQL, `interval 1 day - 2 hours` is a difference.
  const isSigned = (key === '-' || key === '+') && (ahead > 0 || !parser.grammar.bareIntervals);
  const at = ahead + (isSigned ? 1 : 0);
  const { kind } = parser.peek(at);
  return (kind === 'number' || kind === 'string') && unitOf(parser.peek(at + 1)) !== undefined;
}

function parseAmount(parser: Parser, start: number): Interval {
  let value: Expression;
  if (parser.take('(')) {
    value = parser.expression();
    parser.expect(')');
  } else if (parser.token.kind === 'symbol') {
    const sign = parser.next();
    const operand = parseLiteral(parser);
    value = { kind: 'unary', operator: sign.key, operand, start: sign.start, end: parser.end };
  } else value = parseLiteral(parser);
  const unit = parseUnit(parser);
  return { kind: 'interval', value, unit, start, end: parser.end };
}

const BARE_UNITS = new Set(['year', 'month', 'day', 'hour', 'minute', 'second']);

/** HiveQL's `14 days`, where the value that starts at `start` has just been taken. */
export function withBareUnit(parser: Parser, value: Expression, start: number): Expression {
  if (!parser.grammar.bareIntervals || !BARE_UNITS.has(unitOf(parser.token) ?? '')) return value;
  const unit = parseUnit(parser);
  return { kind: 'interval', value, unit, start, end: parser.end };
}
