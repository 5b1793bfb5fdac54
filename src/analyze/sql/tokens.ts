export interface Token {
  /** In lower case, with its quotes. */
  readonly text: string;
  readonly offset: number;
}

const TOKEN = /--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"|`[^`]*`|[\p{L}\p{N}_$]+|\S/gu;

/** A rough reading, for what has to be known of SQL that DuckDB doesn't parse. Comments are left out. */
export function tokensOf(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)]
    .filter(([text]) => !text.startsWith('--') && !text.startsWith('/*'))
    .map(({ 0: text, index }) => ({ text: text.toLowerCase(), offset: index }));
}

export const WORD = /[\p{L}\p{N}_$]+/gu;

/** In lower case, from strings and comments too. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

/** Where a name first stands by itself, quoted or not. */
export function findName(sql: string, name: string): number | undefined {
  const wanted = name.toLowerCase();
  return tokensOf(sql).find(({ text }) => text === wanted || text === `"${wanted}"`)?.offset;
}
