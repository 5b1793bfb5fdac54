import { isTrivia, splitStatements, tokenize } from '../../sql/index.ts';

/** The SQL without its comments, and with nothing in its texts. */
export function bare(sql: string): string {
  const tokens = tokenize(sql, 'spark', { trivia: true });
  return tokens
    .map((token) => (isTrivia(token) ? ' ' : token.kind === 'string' ? "''" : token.text))
    .join('')
    .trim();
}

/** The server takes one statement a call. A `begin … end` block is one. */
export function serverCalls(sql: string): string[] {
  const [first, second] = tokenize(sql, 'spark');
  if (first?.key === 'begin' && second?.kind === 'word' && second.key !== 'transaction') return [sql];
  const ranges = splitStatements(sql, 'spark');
  // A lone statement keeps what stands before it, so that the server's line numbers are those of the text.
  return ranges.map(({ start, end }) => sql.slice(ranges.length === 1 ? 0 : start, end));
}

const QUERY_STARTS = new Set(['(', 'select', 'with', 'from', 'values', 'table']);

/** Judged by its keywords, so that a select in syntax that wh can't parse is one too. */
export function isSelect(statement: string): boolean {
  const keys = tokenize(statement, 'spark').map(({ key }) => key);
  const inserts = keys.some((key, at) => (key === 'into' || key === 'overwrite') && keys[at - 1] === 'insert');
  return QUERY_STARTS.has(keys[0] ?? '') && !inserts;
}
