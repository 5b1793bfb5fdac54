import type { Token } from '../lexer.ts';
import type { Name, TypeName } from '../tree/expression.ts';
import { NONE } from './cursor.ts';
import type { Parser } from './parser.ts';

const REGULAR_UNITS = 'year quarter month week day hour minute second millisecond microsecond decade'.split(' ');
const UNITS = new Map([
  ...REGULAR_UNITS.flatMap((unit) => [[unit, unit] as const, [`${unit}s`, unit] as const]),
  ['century', 'century'],
  ['centuries', 'century'],
  ['millennium', 'millennium'],
  ['millennia', 'millennium'],
]);

/** The singular of a unit of time. */
export function unitOf({ key }: Token): string | undefined {
  return UNITS.get(key);
}

/** `day` or `year to month`, if that comes next. */
export function parseUnit(parser: Parser): string | undefined {
  if (unitOf(parser.token) === undefined) return undefined;
  const unit = unitOf(parser.next());
  if (!parser.take('to')) return unit;
  return `${unit} to ${unitOf(parser.token) === undefined ? parser.expected('a unit of time') : unitOf(parser.next())}`;
}

export function parseType(parser: Parser, label?: Name): TypeName {
  const outer = parser.enter();
  const start = label?.start ?? parser.token.start;
  let type = parseElementType(parser, start);
  while (parser.grammar.family === 'postgres' && (parser.at('[') || parser.at('array'))) {
    parser.deepen();
    parser.take('array');
    const modifiers: string[] = [];
    if (parser.take('[')) {
      if (parser.token.kind === 'number') modifiers.push(parser.next().text);
      parser.expect(']');
    }
    type = { kind: 'type', name: 'array', modifiers, members: [type], label: undefined, start, end: parser.end };
  }
  parser.leave(outer);
  return label ? { ...type, label } : type;
}

const WITH_LABELS = new Set(['struct', 'row', 'union']);
const WITH_MEMBERS = new Set([...WITH_LABELS, 'map', 'array', 'uniontype']);

function parseElementType(parser: Parser, start: number): TypeName {
  if (parser.token.kind === 'string') parser.expected('a type');
  let name = parser.label().text.toLowerCase();
  while (parser.take('.')) name += `.${parser.label().text.toLowerCase()}`;
  let modifiers: readonly string[] = NONE;
  let members: readonly TypeName[] = NONE;
  const member = (): TypeName => (WITH_LABELS.has(name) ? parseLabelled(parser) : parseType(parser));

  if (name === 'national') name = parser.label().text.toLowerCase();
  if ((name === 'double' && parser.at('precision')) || parser.at('varying')) name += ` ${parser.next().key}`;
  if (WITH_MEMBERS.has(name) && parser.at('(')) members = parser.bracketed(member);
  else if (WITH_MEMBERS.has(name) && parser.take('<')) {
    members = parser.list(member);
    parser.closeAngleBracket();
  } else if (parser.at('(') && !parser.take('(', ')')) {
    modifiers = parser.bracketed(() => {
      const from = parser.token.start;
      parser.expression();
      return parser.text.slice(from, parser.end);
    });
  }
  if (parser.take('with', 'time', 'zone')) name += ' with time zone';
  else if (name === 'interval') name = `${name} ${parseUnit(parser) ?? ''}`.trim();
  else parser.take('without', 'time', 'zone');
  return { kind: 'type', name, modifiers, members, label: undefined, start, end: parser.end };
}

function parseLabelled(parser: Parser): TypeName {
  const label = parser.label();
  parser.take(':');
  const type = parseType(parser, label);
  parser.take('not', 'null');
  if (parser.take('comment')) parser.label();
  return type;
}
