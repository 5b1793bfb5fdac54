import type { Range, Token } from '../../sql/index.ts';
import { everythingIn, gap, type TracedTable } from './table.ts';
import { anyOf, assumed, blend, type TracedValue } from './value.ts';

const REASON = "wh can't parse its SQL";

/**
 * For a select that has no tree, such as Hive's `select transform`. It is made of the columns that it names anywhere,
 * and of all that are `readable` if it has any way of taking a column without naming it.
 */
export function guessColumns(
  tokens: readonly Token[],
  readable: TracedTable,
  isMasked: (range: Range) => boolean,
): TracedTable {
  if (takesUnnamed(tokens)) return [gap(assumed(everythingIn(readable), REASON))];
  const values = readable.flatMap(({ name, value }): TracedValue[] => {
    if (!name) return [value];
    const uses = tokens.filter((token, at) => mayName(token, name) && tokens[at - 1]?.key !== 'as');
    if (uses.length === 0) return [];
    return [uses.every(isMasked) ? blend([value], 'masked') : value];
  });
  return [gap(assumed(anyOf(values), REASON))];
}

/** Strings count too, since the text may be in a dialect that quotes names in that way. */
function mayName({ kind, key, text }: Token, name: string): boolean {
  const wanted = name.toLowerCase();
  if (kind === 'word') return key === wanted;
  return /['"`]/.test(wanted) || (kind !== 'symbol' && text.toLowerCase().includes(wanted));
}

const TAKES_UNNAMED = new Set('pivot unpivot columns table identifier query query_table #'.split(' '));
const BEFORE_A_STAR = new Set('select distinct all , . ('.split(' '));
const NO_ALIAS = new Set(['where', 'on', 'using', 'tablesample']);

function takesUnnamed(tokens: readonly Token[]): boolean {
  const keys = tokens.map(({ key }) => key);
  const count = (word: string): number => keys.filter((key) => key === word).length;
  if (count('from') > count('select') || tokens.some(({ unterminated }) => unterminated)) return true;
  return keys.some((key, at) => {
    if (key === '*') return BEFORE_A_STAR.has(keys[at - 1] ?? '') && keys[at - 2] !== 'count';
    if (key === 'from' || key === 'join') return renamesByPosition(keys, at + 1);
    return TAKES_UNNAMED.has(key) || key === '|>' || (key === '|' && keys[at + 1] === '>');
  });
}

/** As in `from users as u (a, b)`. */
function renamesByPosition(keys: readonly string[], table: number): boolean {
  let at = table + 1;
  while (keys[at] === '.') at += 2;
  if (keys[at] === 'as') at++;
  return keys[table] !== '(' && !NO_ALIAS.has(keys[at] ?? '') && keys[at + 1] === '(';
}
