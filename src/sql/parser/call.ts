import type { Call, Expression, Name } from '../tree/expression.ts';
import type { OrderItem } from '../tree/query.ts';
import { NONE } from './cursor.ts';
import { asLambda, plainCall, stringLiteral } from './nodes.ts';
import type { Parser } from './parser.ts';
import { parseType, unitOf } from './type.ts';
import { parseOrderItems, parseWindow } from './window.ts';

const TAKES_LAMBDA = /^(?:(?:list|array)_)?(?:transform|apply|filter|reduce)$/i;

/** From the opening bracket on. `receiver` is the value before the dot in `f(a).g()`. */
export function parseCall(
  parser: Parser,
  name: Name,
  qualifier: readonly Name[],
  start: number,
  receiver: Expression | undefined,
): Call {
  parser.expect('(');
  const distinct = parser.take('distinct');
  if (!distinct) parser.take('all');
  let args = parser.at(')') || parser.at('order', 'by') ? [] : parser.list(() => parseArgument(parser));
  if (args.some(({ kind }) => kind === 'binary') && TAKES_LAMBDA.test(name.text)) {
    // The first argument is the list, unless that stands before a dot. `list_filter(a -> 'b', …)` reads JSON.
    const isMethod = receiver !== undefined || (qualifier.at(-1)?.text.toLowerCase() ?? 'main') !== 'main';
    args = args.map((arg, index) => (index === (isMethod ? 0 : 1) ? asLambda(arg) : arg));
  }
  if (receiver) args.unshift(receiver);
  let orderBy: readonly OrderItem[] = parser.take('order', 'by') ? parseOrderItems(parser) : NONE;
  let nulls = parseNulls(parser);
  parser.expect(')');

  const withinGroup = parser.take('within', 'group', '(');
  if (withinGroup) {
    parser.expect('order', 'by');
    orderBy = parseOrderItems(parser);
    parser.expect(')');
  }
  let filter: Expression | undefined;
  if (parser.take('filter', '(')) {
    parser.take('where');
    filter = parser.expression();
    parser.expect(')');
  }
  parser.take('export_state');
  nulls ??= parseNulls(parser);
  const over = parser.take('over') ? parseWindow(parser, undefined) : undefined;
  const { end } = parser;
  return { kind: 'call', name, qualifier, args, distinct, orderBy, withinGroup, nulls, filter, over, start, end };
}

function parseNulls(parser: Parser): Call['nulls'] {
  return parser.take('ignore', 'nulls') ? 'ignore' : parser.take('respect', 'nulls') ? 'respect' : undefined;
}

function parseArgument(parser: Parser): Expression {
  const { start } = parser.token;
  const next = parser.peek(1).key;
  if (next === ':=' || next === '=>') {
    const name = parser.label();
    parser.next();
    const value = parser.expression();
    return { kind: 'named', name, value, start, end: parser.end };
  }
  const value = parser.expression();
  // As in Spark's `struct(1 as a)`.
  if (parser.grammar.family !== 'hive' || !parser.take('as')) return value;
  const name = parser.label();
  return { kind: 'named', name, value, start, end: parser.end };
}

/** A word and a bracket with a syntax of their own inside, if that comes next. */
export function parseSpecialCall(parser: Parser): Expression | undefined {
  const { key, start } = parser.token;
  const parse = FORMS[parser.grammar.family].get(key);
  if (!parse) return undefined;
  const name = parser.label();
  parser.expect('(');
  const inner = parse(parser, name);
  parser.expect(')');
  return { ...inner, start, end: parser.end };
}

/** Parses what is between the brackets. The range is set afterwards. */
type Form = (parser: Parser, name: Name) => Expression;

const cast: Form = (parser, name) => {
  const operand = parser.expression();
  parser.expect('as');
  const isTry = name.text.toLowerCase() === 'try_cast';
  return { kind: 'cast', operand, type: parseType(parser), isTry, start: 0, end: 0 };
};

const extract: Form = (parser, name) => {
  const unit = unitOf(parser.token);
  const field = parser.label();
  if (!parser.take(',')) parser.expect('from');
  return plainCall(name, [stringLiteral(unit ?? field.text, field), parser.expression()], 0);
};

const position: Form = (parser, name) => {
  const sought = parser.expressionBeforeIn();
  if (parser.take(',')) return plainCall(name, [sought, ...parser.expressions()], 0);
  parser.expect('in');
  return plainCall({ ...name, text: 'instr' }, [parser.expression(), sought], 0);
};

const substring: Form = (parser, name) => {
  const args = parser.expressions();
  let length = parser.take('for') ? parser.expression() : undefined;
  if (parser.take('from')) args.push(parser.expression());
  else if (length) args.push({ kind: 'literal', type: 'number', value: '1', start: length.start, end: length.start });
  if (!length && parser.take('for')) length = parser.expression();
  return plainCall(name, length ? [...args, length] : args, 0);
};

const overlay: Form = (parser, name) => {
  const args = parser.expressions();
  for (const word of ['placing', 'from', 'for']) if (parser.take(word)) args.push(parser.expression());
  return plainCall(name, args, 0);
};

const trim: Form = (parser, name) => {
  const side = parser.takeOneOf(['both', 'leading', 'trailing']);
  const first = parser.at('from') ? [] : parser.expressions();
  const args = parser.take('from') ? [...parser.expressions(), ...first] : first;
  // Spark's own `ltrim('x', s)` takes the characters first, so the tree's order differs from it here.
  return plainCall({ ...name, text: side === 'leading' ? 'ltrim' : side === 'trailing' ? 'rtrim' : 'trim' }, args, 0);
};

/** HiveQL's `floor(t to day)` is its `floor_day(t)`. */
const floor: Form = (parser, name) => {
  const args = parser.expressions();
  return plainCall(parser.take('to') ? { ...name, text: `floor_${parser.label().text.toLowerCase()}` } : name, args, 0);
};

const columns: Form = (parser) => ({ kind: 'columns', selector: asLambda(parser.expression()), start: 0, end: 0 });

const unpack: Form = (parser) => ({
  kind: 'unary',
  operator: 'unpack',
  operand: parser.expression(),
  start: 0,
  end: 0,
});

const STANDARD_FORMS = { cast, try_cast: cast, extract, position, substring, overlay, trim };
const FORMS = {
  postgres: new Map(Object.entries({ ...STANDARD_FORMS, columns, unpack })),
  hive: new Map(Object.entries({ ...STANDARD_FORMS, substr: substring, floor })),
};
