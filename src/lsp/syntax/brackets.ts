import { tokenize, type Range, type SqlDialect, type Token } from '../../sql/index.ts';

/** A pair of brackets with what they hold. One that is never closed ends where it has to. */
export interface Bracket extends Range {
  readonly key: '()';
  readonly items: readonly Item[];
}

export type Item = Token | Bracket;

const QUERY_STARTS = new Set(['select', 'with', 'from']);
/** The calls that have `from` among their arguments. */
const TAKES_FROM = new Set(['extract', 'trim', 'substring', 'substr', 'overlay']);

export function isBracket(item: Item | undefined): item is Bracket {
  return item !== undefined && 'items' in item;
}

/** Whether the brackets hold a query, perhaps in further brackets. */
export function holdsQuery(item: Item | undefined): item is Bracket {
  return isBracket(item) && startsQuery(item.items);
}

function startsQuery([first]: readonly Item[]): boolean {
  return QUERY_STARTS.has(first?.key ?? '') || holdsQuery(first);
}

/** The tokens of SQL that may be unfinished, with its brackets nested. */
export function nest(sql: string, dialect: SqlDialect): Item[] {
  const tokens = tokenize(sql, dialect);
  let at = 0;
  const read = (opener: Token | undefined, callee: string): Item[] => {
    const items: Item[] = [];
    for (let token = tokens[at]; token; token = tokens[at]) {
      const before = items.at(-1);
      const isClause = token.key === 'from' && before !== undefined && before.key !== 'distinct';
      if (opener && isClause && !startsQuery(items) && !TAKES_FROM.has(callee)) break;
      if (opener && ')]}'.includes(token.key || ' ')) break;
      at++;
      if (!'([{'.includes(token.key || ' ')) {
        // After a dot, a keyword is a name.
        items.push(before?.key === '.' && before.end === token.start ? { ...token, key: '' } : token);
        continue;
      }
      const inner = read(token, before?.key ?? '');
      const closer = ')]}'.includes(tokens[at]?.key || ' ') ? tokens[at++] : undefined;
      items.push({
        key: '()',
        start: token.start,
        end: closer?.end ?? tokens[at]?.start ?? sql.length + 1,
        items: inner,
      });
    }
    return items;
  };
  return read(undefined, '');
}

/** The runs of items between separators, each with the separator before it. */
export function split(
  items: readonly Item[],
  separates: (item: Item, before: Item | undefined) => boolean,
): { separator: Item | undefined; items: Item[] }[] {
  const parts: { separator: Item | undefined; items: Item[] }[] = [{ separator: undefined, items: [] }];
  for (const [index, item] of items.entries()) {
    if (separates(item, items[index - 1])) parts.push({ separator: item, items: [] });
    else parts.at(-1)?.items.push(item);
  }
  return parts;
}
