import type { Name } from '../tree/expression.ts';
import type { SelectItem } from '../tree/query.ts';
import { NONE } from './cursor.ts';
import type { Parser } from './parser.ts';

export function parseSelectItems(parser: Parser): SelectItem[] {
  return parser.list(() => parseSelectItem(parser));
}

export function parseSelectItem(parser: Parser): SelectItem {
  const { start } = parser.token;
  let alias = parsePrefixAlias(parser);
  const expression = parser.expression();
  let columnAliases: readonly Name[] = NONE;
  if (!parser.take('as')) alias ??= parser.bareAlias();
  else if (parser.at('(')) columnAliases = parser.names();
  else alias = parser.label();
  return { kind: 'item', expression, alias, columnAliases, start, end: parser.end };
}

/** DuckDB's `total: a + b` and `o: orders`. */
export function parsePrefixAlias(parser: Parser): Name | undefined {
  if (parser.peek(1).key !== ':' || parser.grammar.family !== 'postgres') return undefined;
  const alias = parser.nameOrString();
  parser.next();
  return alias;
}
