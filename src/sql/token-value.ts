import { LEXICONS, type SqlDialect } from './dialect.ts';
import type { Token } from './lexer.ts';

/** The name that a word or a quoted name stands for, in the case that it was written in. */
export function nameValue(token: Token): string {
  if (token.kind !== 'quoted-name') return token.text;
  const quote = token.text.charAt(0);
  return inside(token, 1, 1).replaceAll(quote + quote, quote);
}

/** The text that a string stands for. */
export function stringValue(token: Token, dialect: SqlDialect): string {
  const first = token.text.charAt(0).toLowerCase();
  if (first === '$') {
    const tag = token.text.indexOf('$', 1) + 1;
    return inside(token, tag, tag);
  }
  const prefixed = first !== "'" && first !== '"';
  const quote = token.text.charAt(prefixed ? 1 : 0);
  const body = inside(token, prefixed ? 2 : 1, 1);
  if (first === 'e') return body.replace(POSTGRES_ESCAPE, postgresEscape);
  const { backslashEscapes, doubledQuotes } = LEXICONS[dialect];
  if (prefixed || !backslashEscapes) return body.replaceAll(quote + quote, quote);
  return body.replace(quote === '"' ? HIVE_ESCAPE_IN_DOUBLE : HIVE_ESCAPE_IN_SINGLE, (escape) => {
    if (escape.startsWith(quote)) return doubledQuotes ? quote : '';
    return hiveEscape(escape.slice(1));
  });
}

function inside({ text, unterminated }: Token, opening: number, closing: number): string {
  return text.slice(opening, unterminated ? undefined : -closing);
}

const POSTGRES_ESCAPE = /''|\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|[^])/g;
const POSTGRES_CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

function postgresEscape(escape: string): string {
  const rest = escape.slice(1);
  if (/^[0-7]/.test(rest)) return String.fromCharCode(parseInt(rest, 8));
  if (rest.length > 1) return String.fromCharCode(parseInt(rest.slice(1), 16));
  return POSTGRES_CONTROLS[rest] ?? rest;
}

const HIVE_ESCAPE = String.raw`\\(?:u[\da-fA-F]{4}|[01][0-7]{2}|[^])`;
const HIVE_ESCAPE_IN_SINGLE = new RegExp(`''|${HIVE_ESCAPE}`, 'g');
const HIVE_ESCAPE_IN_DOUBLE = new RegExp(`""|${HIVE_ESCAPE}`, 'g');
// The wildcards of `like` keep their backslash, and any other unknown escape loses it: '\d' is 'd'.
const HIVE_CONTROLS: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function hiveEscape(rest: string): string {
  if (rest.length === 5) return String.fromCharCode(parseInt(rest.slice(1), 16));
  if (rest.length === 3) return String.fromCharCode(parseInt(rest, 8));
  return HIVE_CONTROLS[rest] ?? rest;
}
