import type { CaseBranch, Collection, Expression, Name, Subquery } from '../tree/expression.ts';
import { parseCall, parseSpecialCall } from './call.ts';
import { parseList, parseMap, parseStruct, parseSubscript } from './collections.ts';
import { NONE } from './cursor.ts';
import { parseInterval, parseLiteral, parseTypedLiteral, withBareUnit } from './literal.ts';
import { plainCall } from './nodes.ts';
import type { Parser } from './parser.ts';
import { parseStar } from './star.ts';

/** A value with its fields and subscripts: all that binds more tightly than any operator. */
export function parsePrimary(parser: Parser): Expression {
  const { start } = parser.token;
  return parseAccessors(parser, parseAtom(parser), start);
}

export function parseAccessors(parser: Parser, atom: Expression, start: number): Expression {
  for (let operand = atom; ; parser.deepen()) {
    if (parser.at('[')) operand = parseSubscript(parser, operand, start);
    else if (parser.take('.')) {
      const name = parser.label();
      if (parser.at('(')) operand = parseCall(parser, name, NONE, start, operand);
      else operand = { kind: 'field', operand, name, start, end: parser.end };
    } else return operand;
  }
}

const STARTING_SYMBOLS = new Set(['(', '[', '{', '-', '+', '~', '@', '#', '*']);
const STARTING_KEYWORDS = new Set(['case', 'cast', 'not', 'null', 'true', 'false', 'array', 'left', 'right']);

export function startsExpression(parser: Parser, ahead: number): boolean {
  const token = parser.peek(ahead);
  if (token.kind === 'symbol') return STARTING_SYMBOLS.has(token.key);
  if (token.kind === 'word') return parser.isName(token) || STARTING_KEYWORDS.has(token.key);
  return token.kind !== 'space';
}

function parseAtom(parser: Parser): Expression {
  const { kind, key, text, start, end } = parser.token;
  switch (kind) {
    case 'word':
      return parseKeywordForm(parser) ?? parseTypedLiteral(parser) ?? parseNamedValue(parser);
    case 'quoted-name':
      return parseTypedLiteral(parser) ?? parseNamedValue(parser);
    case 'number':
    case 'string':
      return withBareUnit(parser, parseLiteral(parser), start);
    case 'parameter':
      parser.next();
      return { kind: 'parameter', text, start, end };
    default:
  }
  if (key === '(') return parseBracketed(parser);
  if (key === '[') return parseList(parser, start);
  if (key === '{') return parseStruct(parser);
  if (parser.at('*', 'columns', '(')) {
    parser.next();
    const operand = parseAtom(parser);
    return { kind: 'unary', operator: 'unpack', operand, start, end: parser.end };
  }
  if (key === '*') return parseStar(parser, NONE, start);
  if (parser.peek(1).kind === 'number' && parser.take('#')) {
    return { kind: 'position', position: Number(parser.next().text), start, end: parser.end };
  }
  if (parser.grammar.family === 'hive' && parser.take(':')) {
    return { kind: 'parameter', text: `:${parser.name().text}`, start, end: parser.end };
  }
  return parser.expected('an expression');
}

function parseBracketed(parser: Parser): Expression {
  const { start } = parser.token;
  if (parser.atBracketedQuery()) return parseSubquery(parser, 'plain', start);
  const row = parseRow(parser);
  const [only] = row.items;
  if (!only || row.items.length > 1 || parser.peek(-2).key === ',') return row;
  return withBareUnit(parser, only, start);
}

export function parseRow(parser: Parser): Collection {
  const { start } = parser.token;
  const items = parser.bracketed(() => parser.expression());
  return { kind: 'row', items, start, end: parser.end };
}

export function parseSubquery(parser: Parser, form: Subquery['form'], start: number): Subquery {
  const query = parser.bracketedQuery();
  return { kind: 'subquery', form, query, start, end: parser.end };
}

function parseKeywordForm(parser: Parser): Expression | undefined {
  const { key, start } = parser.token;
  const next = parser.peek(1).key;
  const isPostgres = parser.grammar.family === 'postgres';
  switch (key) {
    case 'null':
    case 'true':
    case 'false':
      return parseLiteral(parser);
    case 'case':
      return parseCase(parser);
    case 'interval':
      return parseInterval(parser);
    case 'exists':
      // Spark also has a function of this name.
      if (!parser.atBracketedQuery(1)) return undefined;
      parser.next();
      return parseSubquery(parser, 'exists', start);
    case 'array':
      if (!isPostgres) return undefined;
      parser.next();
      return parser.at('[') ? parseList(parser, start) : parseSubquery(parser, 'array', start);
    case 'map':
      return next === '{' ? parseMap(parser) : undefined;
    case 'lambda': {
      if (!isPostgres) return undefined;
      parser.next();
      const parameters = parser.list(() => parser.nameOrString());
      parser.expect(':');
      const body = parser.expression();
      return { kind: 'lambda', parameters, body, start, end: parser.end };
    }
    default:
      if (next === '(') return parseSpecialCall(parser);
      return parser.grammar.bareFunctions.has(key) ? plainCall(parser.label(), NONE, parser.end) : undefined;
  }
}

const RESERVED_FUNCTIONS = new Set(['left', 'right', 'glob', 'like', 'ilike', 'isnull', 'binary']);

/** A column, a call or a qualified star. */
function parseNamedValue(parser: Parser): Expression {
  const { key, start } = parser.token;
  const isReservedFunction = RESERVED_FUNCTIONS.has(key) && parser.peek(1).key === '(';
  if (!isReservedFunction && !parser.isName()) parser.expected('an expression');
  let name = parser.label();
  const path: Name[] = [];
  while (parser.take('.')) {
    path.push(name);
    if (parser.at('*')) return parseStar(parser, path, start);
    name = parser.label();
  }
  if (parser.at('(')) return parseCall(parser, name, path, start, undefined);
  path.push(name);
  return { kind: 'column', path, start, end: parser.end };
}

function parseCase(parser: Parser): Expression {
  const { start } = parser.next();
  const operand = parser.at('when') ? undefined : parser.expression();
  const branches: CaseBranch[] = [];
  do {
    const from = parser.token.start;
    parser.expect('when');
    const condition = parser.expression();
    parser.expect('then');
    const result = parser.expression();
    branches.push({ kind: 'branch', condition, result, start: from, end: parser.end });
  } while (parser.at('when'));
  const otherwise = parser.take('else') ? parser.expression() : undefined;
  parser.expect('end');
  return { kind: 'case', operand, branches, otherwise, start, end: parser.end };
}
