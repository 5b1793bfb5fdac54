import { everythingIn, gap, type Table } from './table.ts';
import { tokensOf, WORD, wordsOf, type Token } from './tokens.ts';
import { anyOf, assumed, blend, type Value } from './value.ts';

const REASON = "DuckDB can't parse its SQL";

/**
 * For a select that has no parse tree, such as one in another engine's SQL. It is made of the columns that it names
 * anywhere, and of all that are `readable` if it has any way of taking a column without naming it.
 */
export function guessColumns(sql: string, readable: Table, isMasked: (offset: number) => boolean): Table {
  if (takesUnnamed(tokensOf(sql))) return [gap(assumed(everythingIn(readable), REASON))];
  const words = [...sql.matchAll(WORD)].map(({ 0: text, index }) => ({ text: text.toLowerCase(), offset: index }));
  const values = readable.flatMap(({ name, value }): Value[] => {
    if (!name) return [value];
    const [first] = wordsOf(name);
    const uses = words.filter(({ text }, at) => text === first && words[at - 1]?.text !== 'as');
    if (first !== undefined && uses.length === 0) return [];
    return [uses.length > 0 && uses.every(({ offset }) => isMasked(offset)) ? blend([value], 'masked') : value];
  });
  return [gap(assumed(anyOf(values), REASON))];
}

function takesUnnamed(tokens: readonly Token[]): boolean {
  const text = tokens.map((token) => (token.text.startsWith("'") ? "''" : token.text)).join(' ');
  const count = (word: string): number => tokens.filter((token) => token.text === word).length;
  const star = /(?:select|distinct|all|[,.]|(?<!count )\() \*/;
  const renamesByPosition = /\b(?:from|join) (?:\S+ \. )*[^\s(]+ (?:as )?(?!(?:where|on|using|tablesample) )\S+ \(/;
  const other = /\b(?:(?:un)?pivot|columns|table|identifier|query|query_table)\b|\| >|#/;
  return count('from') > count('select') || [star, renamesByPosition, other].some((pattern) => pattern.test(text));
}
