import type { Location } from '../../diagnostics/location.ts';
import { isTrivia, scanToken, tokenize, type SqlDialect, type Token, type Range } from '../../sql/index.ts';
import type { RenderedSql } from '../compiler.ts';

/** Without final semicolons, and safe to put between brackets even if it ends in a comment. */
export function embeddable(text: string, dialect: SqlDialect): string {
  let sql = text.trimEnd();
  if (sql.includes(';')) {
    const tokens = tokenize(sql, dialect);
    sql = sql.slice(0, tokens[tokens.findLastIndex(({ key }) => key !== ';') + 1]?.start).trimEnd();
  }
  return sql.includes('--', sql.lastIndexOf('\n')) ? `${sql}\n` : sql;
}

/** The first token from `start` on that is neither a comment nor whitespace. */
function nextToken(sql: string, start: number, dialect: SqlDialect): Token | undefined {
  for (let at = start; at < sql.length;) {
    const token = scanToken(sql, at, dialect);
    if (!isTrivia(token)) return token;
    at = token.end;
  }
  return undefined;
}

/** Whether there is nothing but comments. */
export function isBlank(sql: string, dialect: SqlDialect): boolean {
  return nextToken(sql, 0, dialect) === undefined;
}

/** Where the first entry of the statement's `with` begins, if it has one. */
function withListStart(sql: string, dialect: SqlDialect): number | undefined {
  const first = nextToken(sql, 0, dialect);
  if (first?.key !== 'with') return undefined;
  const second = nextToken(sql, first.end, dialect);
  return (second?.key === 'recursive' ? second : first).end;
}

export interface Cte {
  readonly name: string;
  readonly body: RenderedSql;
}

/** The statement with `ctes` at the head of its `with`. */
export function withCtes(main: RenderedSql, ctes: readonly Cte[], dialect: SqlDialect): RenderedSql {
  if (ctes.length === 0) return main;
  const split = withListStart(main.sql, dialect);
  const pieces: { readonly start: number; locate(offset: number): Location }[] = [];
  let sql = '';
  const append = (text: string, locate: (offset: number) => Location): void => {
    pieces.push({ start: sql.length, locate });
    sql += text;
  };
  append(split === undefined ? 'with' : main.sql.slice(0, split), (offset) => main.locate(offset));
  ctes.forEach(({ name, body }, index) => {
    sql += `${index === 0 ? '' : ','} ${name} as (\n`;
    append(body.sql, (offset) => body.locate(offset));
    sql += '\n)';
  });
  sql += split === undefined ? '\n' : ',';
  append(main.sql.slice(split), (offset) => main.locate(offset + (split ?? 0)));
  return {
    sql,
    locate(offset) {
      const piece = pieces.findLast(({ start }) => start <= offset);
      return piece ? piece.locate(offset - piece.start) : main.locate(0);
    },
  };
}

/** The edits are in order and don't overlap. */
export function withEdits(original: RenderedSql, edits: readonly (Range & { readonly text: string })[]): RenderedSql {
  const sql = edits.reduceRight(
    (text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end),
    original.sql,
  );
  const locate = (offset: number): Location => {
    let at = offset;
    for (const { start, end, text } of edits) {
      if (at > start) at = Math.max(start, at - (text.length - (end - start)));
    }
    return original.locate(at);
  };
  return { sql, locate };
}
