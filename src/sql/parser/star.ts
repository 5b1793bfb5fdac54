import type { Name, Named, Star } from '../tree/expression.ts';
import { NONE } from './cursor.ts';
import type { Parser } from './parser.ts';

export function parseStar(parser: Parser, qualifier: readonly Name[], start: number): Star {
  parser.expect('*');
  const oneOrMore = <T>(item: () => T): T[] => (parser.at('(') ? parser.bracketed(item) : [item()]);
  const isExcept = parser.grammar.family === 'hive' && parser.at('except', '(') && !parser.atBracketedQuery(1);
  const exclude = parser.take(isExcept ? 'except' : 'exclude') ? oneOrMore(() => parser.path()) : NONE;
  const replace = parser.take('replace') ? oneOrMore(() => parseReplacement(parser)) : NONE;
  const rename = parser.take('rename') ? oneOrMore(() => parseRenaming(parser)) : NONE;
  return { kind: 'star', qualifier, exclude, replace, rename, start, end: parser.end };
}

function parseReplacement(parser: Parser): Named {
  const { start } = parser.token;
  const value = parser.expression();
  parser.expect('as');
  const name = parser.name();
  return { kind: 'named', name, value, start, end: parser.end };
}

function parseRenaming(parser: Parser): Star['rename'][number] {
  const path = parser.path();
  parser.expect('as');
  return { path, to: parser.name() };
}
