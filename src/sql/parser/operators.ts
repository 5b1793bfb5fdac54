import type { Token } from '../lexer.ts';
import type { Expression, Like } from '../tree/expression.ts';
import { asLambda, stringLiteral } from './nodes.ts';
import { POWER } from './grammar.ts';
import type { Parser } from './parser.ts';
import { parseAccessors, parsePrimary, parseRow, parseSubquery, startsExpression } from './primary.ts';
import { parseType } from './type.ts';

/** Precedence climbing: takes operators for as long as they bind more tightly than `floor`. */
export function parseExpression(parser: Parser, floor: number, beforeIn: boolean): Expression {
  const outer = parser.enter();
  const { start } = parser.token;
  let left = parsePrefixed(parser, beforeIn);
  for (;;) {
    const power = powerOf(parser, beforeIn);
    if (power <= floor) break;
    parser.deepen();
    left = parseOperation(parser, left, start, power, beforeIn);
  }
  parser.leave(outer);
  return left;
}

const NEGATABLE = new Set(['between', 'in', 'like', 'ilike', 'similar', 'glob', 'rlike', 'regexp']);

function isOtherOperator({ kind, key }: Token): boolean {
  return kind === 'symbol' && key !== '=>' && '~!@^&|`+-*/%<>='.includes(key.charAt(0));
}

/** The power of the operator that comes next, or 0 if none does. */
function powerOf(parser: Parser, beforeIn: boolean): number {
  const { powers, otherOperators } = parser.grammar;
  const { token } = parser;
  switch (token.key) {
    case ',':
    case ')':
      return 0;
    case 'not': {
      const { key } = parser.peek(1);
      // `not a not null` is `not (a not null)`, yet `a = b not null` tests the comparison.
      return key === 'null' ? POWER.not + 0.5 : NEGATABLE.has(key) ? (powers.get(key) ?? 0) : 0;
    }
    case 'in':
      if (beforeIn) return 0;
      break;
    case 'at':
      if (!parser.at('at', 'time', 'zone')) return 0;
      break;
    case 'operator':
      if (!parser.at('operator', '(')) return 0;
      break;
    case '%':
      // As in `limit 10%`.
      if (!startsExpression(parser, 1)) return 0;
      break;
  }
  return powers.get(token.key) ?? (otherOperators !== undefined && isOtherOperator(token) ? otherOperators : 0);
}

function parsePrefixed(parser: Parser, beforeIn: boolean): Expression {
  const { token, grammar } = parser;
  let operator = token.key;
  let power: number;
  if (operator === 'not' || (operator === '!' && grammar.family === 'hive')) [operator, power] = ['not', POWER.not];
  else if (token.kind !== 'symbol') return parsePrimary(parser);
  else if (operator === '-' || operator === '+') power = POWER.sign;
  else if (operator === '~') power = grammar.otherOperators ?? POWER.sign;
  else if (grammar.otherOperators !== undefined && !grammar.powers.has(operator) && isOtherOperator(token)) {
    power = grammar.otherOperators;
  } else return parsePrimary(parser);
  parser.next();
  const operand = parseExpression(parser, power, beforeIn);
  return { kind: 'unary', operator, operand, start: token.start, end: parser.end };
}

function parseOperation(parser: Parser, left: Expression, start: number, power: number, beforeIn: boolean): Expression {
  const negated = parser.take('not');
  const { key } = parser.next();
  switch (key) {
    case 'and':
    case 'or': {
      const operands = [left];
      do operands.push(parseExpression(parser, power, beforeIn));
      while (parser.take(key));
      return { kind: 'logical', operator: key, operands, start, end: parser.end };
    }
    case 'null':
    case 'isnull':
    case 'notnull':
      return { kind: 'is', operand: left, negated: key !== 'isnull', value: 'null', start, end: parser.end };
    case 'is':
      return parseIs(parser, left, start, power);
    case 'between': {
      parser.take('asymmetric');
      const low = parser.expression(POWER.and);
      parser.expect('and');
      const high = parser.expression(power);
      return { kind: 'between', operand: left, negated, low, high, start, end: parser.end };
    }
    case 'in': {
      const among = parser.at('(') ? parseCandidates(parser) : parsePrimary(parser);
      return { kind: 'in', operand: left, negated, among, start, end: parser.end };
    }
    case 'similar':
      parser.expect('to');
      return parseLike(parser, 'similar to', negated, left, start, power);
    case 'regexp':
      return parseLike(parser, 'rlike', negated, left, start, power);
    case 'like':
    case 'ilike':
    case 'glob':
    case 'rlike':
      return parseLike(parser, key, negated, left, start, power);
    case '::': {
      const type = parseType(parser);
      const cast: Expression = { kind: 'cast', operand: left, type, isTry: false, start, end: parser.end };
      return parseAccessors(parser, cast, start);
    }
    case ':': {
      // Spark's path into a variant, as in `v:a.b[0]`.
      const from = parser.token.start;
      do {
        if (!parser.take('[')) parser.label();
        else if (parser.next()) parser.expect(']');
      } while (parser.take('.') || parser.at('['));
      const right = stringLiteral(parser.text.slice(from, parser.end), { start: from, end: parser.end });
      return { kind: 'binary', operator: key, left, right, start, end: parser.end };
    }
    case 'collate': {
      const from = parser.token.start;
      const collation = parser.path().map(({ text }) => text);
      const right = stringLiteral(collation.join('.'), { start: from, end: parser.end });
      return { kind: 'binary', operator: key, left, right, start, end: parser.end };
    }
    case 'at':
      parser.expect('time', 'zone');
      return parseBinary(parser, 'at time zone', left, start, power, beforeIn);
    case 'operator': {
      parser.expect('(');
      while (parser.peek(1).key === '.' && parser.name()) parser.next();
      const operator = parser.next().key;
      parser.expect(')');
      return parseBinary(parser, operator, left, start, power, beforeIn);
    }
    case '->': {
      const arrow = parseBinary(parser, key, left, start, power, beforeIn);
      return parser.grammar.family === 'hive' ? asLambda(arrow) : arrow;
    }
    case '->>':
      // DuckDB binds it loosely to its left and tightly to its right.
      return parseBinary(parser, key, left, start, parser.grammar.otherOperators ?? power, beforeIn);
    default:
      if (key === '!' && !startsExpression(parser, 0)) {
        return { kind: 'unary', operator: 'factorial', operand: left, start, end: parser.end };
      }
      return parseBinary(parser, parser.grammar.synonyms.get(key) ?? key, left, start, power, beforeIn);
  }
}

function parseBinary(
  parser: Parser,
  operator: string,
  left: Expression,
  start: number,
  power: number,
  beforeIn: boolean,
): Expression {
  if (atQuantifier(parser)) return parseQuantified(parser, operator, left, start);
  const right = parseExpression(parser, power, beforeIn);
  return { kind: 'binary', operator, left, right, start, end: parser.end };
}

function atQuantifier(parser: Parser): boolean {
  return parser.at('any', '(') || parser.at('all', '(') || parser.at('some', '(');
}

function parseQuantified(parser: Parser, operator: string, left: Expression, start: number): Expression {
  const quantifier = parser.next().key === 'all' ? 'all' : 'any';
  const candidates = parseCandidates(parser);
  const isOneList = candidates.kind === 'row' && candidates.items.length === 1 && parser.grammar.family === 'postgres';
  const right = isOneList ? (candidates.items[0] ?? candidates) : candidates;
  return { kind: 'quantified', operator, quantifier, left, right, start, end: parser.end };
}

function parseCandidates(parser: Parser): Expression {
  return parser.atBracketedQuery() ? parseSubquery(parser, 'plain', parser.token.start) : parseRow(parser);
}

function parseIs(parser: Parser, operand: Expression, start: number, power: number): Expression {
  const negated = parser.take('not');
  if (parser.take('distinct', 'from')) {
    return parseBinary(parser, negated ? 'is not distinct from' : 'is distinct from', operand, start, power, false);
  }
  const value = parser.takeOneOf(['null', 'true', 'false', 'unknown']) ?? parser.expected('"null", "true" or "false"');
  return { kind: 'is', operand, negated, value: value === 'unknown' ? 'null' : value, start, end: parser.end };
}

function parseLike(
  parser: Parser,
  operator: Like['operator'],
  negated: boolean,
  operand: Expression,
  start: number,
  power: number,
): Expression {
  if (atQuantifier(parser)) return parseQuantified(parser, negated ? `not ${operator}` : operator, operand, start);
  const pattern = parser.expression(power);
  const escape = parser.take('escape') ? parser.expression(power) : undefined;
  return { kind: 'like', operator, operand, negated, pattern, escape, start, end: parser.end };
}
