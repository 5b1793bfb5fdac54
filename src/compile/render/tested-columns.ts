// A test's `column_name` is pasted into SQL, and may be an expression. Yet `2024`, `order` and `a-b` can be names of columns,
// and unquoted they mean something else.
import type { Dialect } from '../../engine/engine.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { parseQuery, tokenize, walk } from '../../sql/index.ts';

/** What a text means where a value is expected. It is `no column` if it is a constant, or isn't SQL at all. */
type Meaning = 'name' | 'expression' | 'no column';

const meanings = new Map<string, Meaning>();

function meaningOf(text: string, { syntax }: Dialect): Meaning {
  const key = `${syntax} ${text}`;
  let meaning = meanings.get(key);
  if (meaning !== undefined) return meaning;
  const { query } = parseQuery(`select (${text})`, syntax);
  meaning = 'no column';
  if (query) {
    walk(query, ({ kind }) => {
      if (kind === 'column' || kind === 'star' || kind === 'columns')
        meaning = tokenize(text, syntax).length === 1 ? 'name' : 'expression';
    });
  }
  meanings.set(key, meaning);
  return meaning;
}

export interface TestedTable {
  readonly documented: readonly { readonly name: string }[];
  /** Undefined if the warehouse can't be asked. */
  actual(): Promise<readonly Column[] | undefined>;
}

/** Whether the text is the name of a column, which it wouldn't be taken for without quotes. */
export async function needsQuotes(text: string, table: TestedTable, dialect: Dialect): Promise<boolean> {
  const meaning = meaningOf(text, dialect);
  if (meaning === 'name') return false;
  const actual = await table.actual();
  if (actual && findColumn(actual, text)) return true;
  return (
    meaning === 'no column' && !/["`'(,]/.test(text) && (!actual || table.documented.some(({ name }) => name === text))
  );
}

/** False where a macro has put the name in quotes of its own, or has used it only to look the column up. */
export function readsColumn(sql: string, quoted: string, { syntax }: Dialect): boolean {
  return tokenize(sql, syntax).some(({ text }) => text === quoted);
}
