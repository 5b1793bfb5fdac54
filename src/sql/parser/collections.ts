import type { Expression, Named } from '../tree/expression.ts';
import { NONE } from './cursor.ts';
import type { Parser } from './parser.ts';

/** `[1, 2]`, or a comprehension. */
export function parseList(parser: Parser, start: number): Expression {
  parser.expect('[');
  const items = parser.at(']') ? NONE : parser.expressions();
  const [result] = items;
  if (result && items.length === 1 && parser.take('for')) {
    const parameters = parser.list(() => parser.nameOrString());
    parser.expect('in');
    const source = parser.expression();
    const condition = parser.take('if') ? parser.expression() : undefined;
    parser.expect(']');
    return { kind: 'comprehension', result, parameters, source, condition, start, end: parser.end };
  }
  parser.expect(']');
  return { kind: 'list', items, start, end: parser.end };
}

export function parseStruct(parser: Parser): Expression {
  const { start } = parser.next();
  const items = parser.list((): Named => {
    const name = parser.nameOrString();
    parser.expect(':');
    const value = parser.expression();
    return { kind: 'named', name, value, start: name.start, end: parser.end };
  });
  parser.expect('}');
  return { kind: 'struct', items, start, end: parser.end };
}

export function parseMap(parser: Parser): Expression {
  const { start } = parser.token;
  parser.expect('map', '{');
  const entry = (): Expression[] => {
    const key = parser.expression();
    parser.expect(':');
    return [key, parser.expression()];
  };
  const items = parser.at('}') ? NONE : parser.list(entry).flat();
  parser.expect('}');
  return { kind: 'map', items, start, end: parser.end };
}

/** `[index]`, or `[from:to:step]` with any of them left out. */
export function parseSubscript(parser: Parser, operand: Expression, start: number): Expression {
  parser.expect('[');
  const from = parser.at(':') ? undefined : parser.expression();
  if (from && parser.take(']')) return { kind: 'subscript', operand, index: from, start, end: parser.end };
  if (!parser.take(':')) parser.expected('"]"');
  if (parser.at('-', ':')) parser.next();
  const to = parser.at(':') || parser.at(']') ? undefined : parser.expression();
  const step = parser.take(':') && !parser.at(']') ? parser.expression() : undefined;
  parser.expect(']');
  return { kind: 'slice', operand, from, to, step, start, end: parser.end };
}
