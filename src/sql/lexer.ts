import { LEXICONS, type Lexicon, type SqlDialect } from './dialect.ts';

/** Offsets into the text, in UTF-16 units. `end` is the first one after the range. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A keyword is a `word`. Any character that starts no other token is a `symbol`. */
export type TokenKind =
  | 'word'
  | 'quoted-name'
  | 'string'
  | 'number'
  | 'parameter'
  | 'symbol'
  | 'space'
  | 'comment'
  | 'hint';

export interface Token extends Range {
  readonly kind: TokenKind;
  /** As written, with any quotes. */
  readonly text: string;
  /** What to compare with a keyword or a symbol: a word in lower case, a symbol as it is, and otherwise empty. */
  readonly key: string;
  /** A string, quoted name or comment that the text ends in the middle of. */
  readonly unterminated: boolean;
}

/** Whitespace, comments and optimizer hints, none of which changes a result. */
export function isTrivia({ kind }: Token): boolean {
  return kind === 'space' || kind === 'comment' || kind === 'hint';
}

/**
 * Never throws, whatever the text. With `trivia`, the tokens add up to the whole of it. Without, a comment is kept only
 * if it is never closed, since that is a fault.
 */
export function tokenize(text: string, dialect: SqlDialect, options?: { readonly trivia: boolean }): Token[] {
  const tokens: Token[] = [];
  const trivia = options?.trivia ?? false;
  let at = 0;
  while (at < text.length) {
    if (!trivia && isSpace(text.charCodeAt(at))) {
      at++;
      continue;
    }
    const token = scanToken(text, at, dialect);
    if (trivia || !isTrivia(token) || token.unterminated) tokens.push(token);
    at = token.end;
  }
  return tokens;
}

/** The token that begins at `start`, for a caller that needs only the first few. */
export function scanToken(text: string, start: number, dialect: SqlDialect): Token {
  const lexicon = LEXICONS[dialect];
  const code = text.charCodeAt(start);
  if (isSpace(code)) {
    let end = start + 1;
    while (isSpace(text.charCodeAt(end))) end++;
    return token('space', text, start, end);
  }
  if (isLetter(code)) return scanWord(text, start, lexicon);
  if (isDigit(code)) return scanNumber(text, start, lexicon);

  const character = text.charAt(start);
  const next = text.charAt(start + 1);
  switch (character) {
    case ',':
    case '(':
    case ')':
      return token('symbol', text, start, start + 1);
    case lexicon.nameQuote:
      return token('quoted-name', text, start, quotedEnd(text, start, false));
    case "'":
    case '"': {
      const kind = character === '"' && lexicon.doubleQuotedNames ? 'quoted-name' : 'string';
      return token(kind, text, start, quotedEnd(text, start, lexicon.backslashEscapes));
    }
    case '-':
      if (next === '-') return token('comment', text, start, matchEnd(LINE_COMMENT, text, start));
      break;
    case '/':
      if (next === '*') {
        const kind = lexicon.hints && text.charAt(start + 2) === '+' ? 'hint' : 'comment';
        return token(kind, text, start, commentEnd(text, start, lexicon.nestedComments));
      }
      break;
    case '.': {
      const followsName = lexicon.digitsStartNames && /[\w`)\]]/.test(text.charAt(start - 1));
      if (isDigit(text.charCodeAt(start + 1)) && !followsName) return scanNumber(text, start, lexicon);
      return token('symbol', text, start, start + 1);
    }
    case '$':
      if (lexicon.dollars) return scanDollar(text, start);
      break;
    case '?':
      return token('parameter', text, start, matchEnd(QUESTION_MARK, text, start));
  }
  return token('symbol', text, start, Math.max(matchEnd(lexicon.longSymbol, text, start), start + 1));
}

const LINE_COMMENT = /[^\n\r]*/y;
const QUESTION_MARK = /\?\d*/y;
const DOLLAR_QUOTE = /\$(?:[a-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/iy;
const DOLLAR_PARAMETER = /\$[\w\u0080-\uffff]+/y;
const UNTERMINATED = -1;

function token(kind: TokenKind, source: string, start: number, stop: number): Token {
  const end = stop === UNTERMINATED ? source.length : stop;
  const text = source.slice(start, end);
  const key = kind === 'word' ? text.toLowerCase() : kind === 'symbol' ? text : '';
  return { kind, start, end, text, key, unterminated: stop === UNTERMINATED };
}

/** Also the spaces that come with text pasted from a page, and a byte order mark, as DuckDB takes them. */
function isSpace(code: number): boolean {
  if (code < 0x80) return code === 32 || (code >= 9 && code <= 13);
  return (code >= 0x2000 && code <= 0x200f) || WIDE_SPACES.has(code);
}
const WIDE_SPACES = new Set([0xa0, 0x202f, 0x205f, 0x2060, 0x3000, 0xfeff]);

function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95 || (code >= 0x80 && !isSpace(code));
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Where a match of a sticky pattern at `start` ends, or `start` if there is none. */
function matchEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

function wordEnd(text: string, start: number, lexicon: Lexicon): number {
  for (let end = start + 1; ; end++) {
    const code = text.charCodeAt(end);
    if (!isLetter(code) && !isDigit(code) && !(code === 36 && lexicon.dollars)) return end;
  }
}

function scanWord(text: string, start: number, lexicon: Lexicon): Token {
  const end = wordEnd(text, start, lexicon);
  if (end === start + 1) {
    const quote = text.charAt(end);
    const prefix = text.charAt(start).toLowerCase();
    if ((quote === "'" || (quote === '"' && lexicon.nameQuote !== quote)) && lexicon.stringPrefixes.includes(prefix)) {
      return token('string', text, start, quotedEnd(text, end, prefix === 'e'));
    }
  }
  return token('word', text, start, end);
}

function scanNumber(text: string, start: number, lexicon: Lexicon): Token {
  const end = matchEnd(lexicon.number, text, start);
  const asName = lexicon.digitsStartNames && text.charAt(start) !== '.' ? wordEnd(text, start, lexicon) : start;
  return asName > end ? token('word', text, start, asName) : token('number', text, start, end);
}

function scanDollar(text: string, start: number): Token {
  const opened = matchEnd(DOLLAR_QUOTE, text, start);
  if (opened > start) {
    const closing = text.indexOf(text.slice(start, opened), opened);
    return token('string', text, start, closing < 0 ? UNTERMINATED : closing + opened - start);
  }
  const end = matchEnd(DOLLAR_PARAMETER, text, start);
  return end > start ? token('parameter', text, start, end) : token('symbol', text, start, start + 1);
}

function quotedEnd(text: string, opening: number, backslashEscapes: boolean): number {
  const quote = text.charCodeAt(opening);
  for (let at = opening + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 92 && backslashEscapes) at++;
    else if (code === quote && text.charCodeAt(++at) !== quote) return at;
  }
  return UNTERMINATED;
}

function commentEnd(text: string, start: number, nested: boolean): number {
  let depth = 1;
  for (let at = start + 2; at < text.length; at++) {
    if (text.startsWith('*/', at)) {
      if (--depth === 0) return at + 2;
      at++;
    } else if (nested && text.startsWith('/*', at)) {
      depth++;
      at++;
    }
  }
  return UNTERMINATED;
}
