import type { Location } from '../../diagnostics/location.ts';
import type { RenderedSql } from '../compiler.ts';

const COMMENT = String.raw`--[^\n]*|/\*[^]*?\*/`;
const TOKEN = new RegExp(String.raw`(${COMMENT}|\s+)|'[^']*'|"[^"]*"|\x60[^\x60]*\x60|(\$\w*\$)[^]*?\2|\w+|[^]`, 'g');

/** Without final semicolons, and safe to put between brackets even if it ends in a comment. */
export function embeddable(text: string): string {
  let sql = text.trimEnd();
  if (sql.includes(';')) {
    let end: number | undefined;
    for (const { 0: token, 1: blank, index } of sql.matchAll(TOKEN)) {
      if (blank === undefined) end = token === ';' ? (end ?? index) : undefined;
    }
    sql = sql.slice(0, end).trimEnd();
  }
  return sql.includes('--', sql.lastIndexOf('\n')) ? `${sql}\n` : sql;
}

/** Whether there is nothing but comments. */
export function isBlank(sql: string): boolean {
  for (const [, blank] of sql.matchAll(TOKEN)) if (blank === undefined) return false;
  return true;
}

/** Where the first entry of the statement's `with` begins, if it has one. */
function withListStart(sql: string): number | undefined {
  let start: number | undefined;
  for (const { 0: token, 1: blank, index } of sql.matchAll(TOKEN)) {
    if (blank !== undefined) continue;
    if (token.toLowerCase() !== (start === undefined ? 'with' : 'recursive')) break;
    start = index + token.length;
  }
  return start;
}

export interface Cte {
  readonly name: string;
  readonly body: RenderedSql;
}

/** The statement with `ctes` at the head of its `with`. */
export function withCtes(main: RenderedSql, ctes: readonly Cte[]): RenderedSql {
  if (ctes.length === 0) return main;
  const split = withListStart(main.sql);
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
