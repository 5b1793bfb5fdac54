import { isTrivia, splitStatements as statementRanges, tokenize } from '../../sql/index.ts';

/** The SQL without its comments, and with nothing in its texts. */
export function bare(sql: string): string {
  const tokens = tokenize(sql, 'spark', { trivia: true });
  return tokens
    .map((token) => (isTrivia(token) ? ' ' : token.kind === 'string' ? "''" : token.text))
    .join('')
    .trim();
}

/** The server takes one statement a call. A `begin … end` block is one. */
export function splitStatements(sql: string): string[] {
  if (/^begin\s+(?!transaction\b)\w/i.test(bare(sql))) return [sql];
  const ranges = statementRanges(sql, 'spark');
  // A lone statement keeps what stands before it, so that the server's line numbers are those of the text.
  return ranges.map(({ start, end }) => sql.slice(ranges.length === 1 ? 0 : start, end));
}

export function isSelect(statement: string): boolean {
  const text = bare(statement);
  return /^(?:\(|(?:select|with|from|values|table)\b)/i.test(text) && !/\binsert\s+(?:into|overwrite)\b/i.test(text);
}
