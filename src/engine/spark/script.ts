const COMMENT = String.raw`--[^\n]*|/\*[^]*?\*/`;
const QUOTED = String.raw`\b[rR]'[^']*'|'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|` + '`[^`]*`';
const TOKEN = new RegExp(`${COMMENT}|${QUOTED}|;`, 'g');

/** The SQL without its comments, and with nothing in its texts. */
export function bare(sql: string): string {
  return sql.replace(TOKEN, (token) => (/^[;`]/.test(token) ? token : /^[-/]/.test(token) ? ' ' : "''")).trim();
}

/** The server takes one statement a call. A `begin … end` block is one. */
export function splitStatements(sql: string): string[] {
  if (/^begin\s+(?!transaction\b)\w/i.test(bare(sql))) return [sql];
  const ends = [...sql.matchAll(TOKEN)].filter(([token]) => token === ';').map(({ index }) => index);
  return [...ends, sql.length]
    .map((end, place) => sql.slice((ends[place - 1] ?? -1) + 1, end))
    .filter((statement) => bare(statement) !== '');
}

export function isSelect(statement: string): boolean {
  const text = bare(statement);
  return /^(?:\(|(?:select|with|from|values|table)\b)/i.test(text) && !/\binsert\s+(?:into|overwrite)\b/i.test(text);
}
