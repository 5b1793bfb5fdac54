import type { TemplateSource } from '../site.ts';
import { syntaxError } from './syntax-error.ts';

/** In the shape that nunjucks' parser reads, with the offset in `lineno`. All punctuation is an `operator`. */
export interface Token {
  readonly type:
    | 'data'
    | `${'block' | 'variable'}-${'start' | 'end'}`
    | 'symbol'
    | 'string'
    | 'int'
    | 'float'
    | 'operator';
  readonly value: string;
  readonly lineno: number;
}

const TAG_START = /\{[{%#][-+]?/g;
const RAW_START = /\s*raw\s*(-?)%\}/y;
const BLOCK_END = /[-+]?%\}/y;
const VARIABLE_END = /-?\}\}/y;
const SPACE = /\s/;
const WORDS = [
  { type: 'symbol', pattern: /[\p{ID_Start}_]\p{ID_Continue}*/uy },
  { type: 'string', pattern: /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy },
  { type: 'operator', pattern: /\*\*|\/\/|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y },
  { type: 'float', pattern: /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[-+]?\d+|\.\d+(?:_\d+)*)/iy },
  { type: 'int', pattern: /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy },
] as const;
/** The commonest tokens, which start no longer one. */
const LONE_OPERATORS = '(),.[]|~';
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

/** Splits a template as Jinja does, one tag at a time. Comments, `raw` and whitespace control end here. */
export class Tokenizer {
  /** nunjucks' parser reads the delimiters' lengths from this. */
  readonly tags = { VARIABLE_START: '{{', VARIABLE_END: '}}' };
  private readonly text: string;
  private queue: Token[] = [];
  private served = 0;
  private trimsNext = false;
  /** Where the latest tag starts. */
  tagStart = 0;

  /** `position` moves to the end of each tag as it is read. */
  constructor(
    readonly source: TemplateSource,
    public position: number,
    end: number,
  ) {
    this.text = source.text.slice(0, end);
  }

  nextToken(): Token | null {
    while (this.served === this.queue.length) {
      if (this.position >= this.text.length) return null;
      this.queue = [];
      this.served = 0;
      this.readThroughNextTag();
    }
    return this.queue[this.served++] ?? null;
  }

  /** The token that `nextToken` will give, if it is in the same tag. */
  upcoming(): Token | undefined {
    return this.queue[this.served];
  }

  /** Passes over everything, Jinja or not, up to and including the tag that ends the block `name`. */
  skipBlock(name: string): { readonly text: string; readonly offset: number } {
    const ending = new RegExp(String.raw`\{%([-+]?)\s*end${name}\s*([-+]?)%\}`, 'g');
    ending.lastIndex = this.position;
    const found = ending.exec(this.text);
    if (!found) throw this.neverClosed(`{% ${name} %}`, `{% end${name} %}`);
    const skipped = this.takeText(found.index, found[1] === '-');
    this.tagStart = found.index;
    this.position = ending.lastIndex;
    this.trimsNext = found[2] === '-';
    return skipped;
  }

  private readThroughNextTag(): void {
    TAG_START.lastIndex = this.position;
    const found = TAG_START.exec(this.text);
    const opener = found?.[0] ?? '';
    this.tagStart = found?.index ?? this.text.length;
    this.pushData(this.takeText(this.tagStart, opener.endsWith('-')));
    this.position = this.tagStart + opener.length;
    if (opener[1] === '#') this.skipComment();
    else if (opener[1] === '{') this.readTag('variable', '{{', '}}', VARIABLE_END);
    else if (opener[1] === '%' && !this.readRaw()) this.readTag('block', '{%', '%}', BLOCK_END);
  }

  private takeText(end: number, trimsEnd: boolean): { text: string; offset: number } {
    const whole = this.text.slice(this.position, end);
    const text = this.trimsNext ? whole.trimStart() : whole;
    return { text: trimsEnd ? text.trimEnd() : text, offset: end - text.length };
  }

  private pushData({ text, offset }: { text: string; offset: number }): void {
    if (text !== '') this.queue.push({ type: 'data', value: text, lineno: offset });
  }

  private skipComment(): void {
    const end = this.text.indexOf('#}', this.position);
    if (end < 0) throw this.neverClosed('{#', '#}');
    this.trimsNext = end > this.position && this.text[end - 1] === '-';
    this.position = end + 2;
  }

  private readRaw(): boolean {
    const tag = this.match(RAW_START);
    if (tag === undefined) return false;
    this.trimsNext = tag.endsWith('-%}');
    this.pushData(this.skipBlock('raw'));
    return true;
  }

  private readTag(kind: 'block' | 'variable', opener: string, closer: string, ending: RegExp): void {
    this.queue.push({ type: `${kind}-start`, value: opener, lineno: this.tagStart });
    const open: Token[] = [];
    for (;;) {
      this.skipSpace();
      const offset = this.position;
      const end = open.length === 0 && '}%-+'.includes(this.text.charAt(offset)) ? this.match(ending) : undefined;
      if (end !== undefined) {
        this.trimsNext = end.startsWith('-');
        this.queue.push({ type: `${kind}-end`, value: closer, lineno: offset });
        return;
      }
      if (offset >= this.text.length) throw this.neverClosed(opener, closer);
      const token = this.readWord(opener, closer);
      if (token.type === 'operator') this.balance(token, open, closer);
      this.queue.push(token);
    }
  }

  private skipSpace(): void {
    for (; ; this.position++) {
      const code = this.text.charCodeAt(this.position);
      // Printable ASCII settles nearly every character without a regular expression.
      if (code !== 32 && ((code > 32 && code < 127) || !SPACE.test(this.text.charAt(this.position)))) return;
    }
  }

  private readWord(opener: string, closer: string): Token {
    const lineno = this.position;
    const first = this.text.charAt(lineno);
    if (LONE_OPERATORS.includes(first)) {
      this.position++;
      return { type: 'operator', value: first, lineno };
    }
    for (const { type, pattern } of WORDS) {
      const value = this.match(pattern);
      if (value !== undefined) return { type, value, lineno };
    }
    const [char = ''] = this.text.slice(lineno, lineno + 2);
    if (char === '"' || char === "'") throw syntaxError(this.source, lineno, `This string has no closing ${char}.`);
    const plain = char.normalize('NFKC').replace(/[‘’]/, "'").replace(/[“”]/, '"');
    const hint = plain === char ? undefined : `Type ${plain} in its place.`;
    throw syntaxError(this.source, lineno, `Unexpected "${char}" inside ${opener} ${closer}.`, hint);
  }

  private balance(token: Token, open: Token[], tagCloser: string): void {
    if (Object.hasOwn(CLOSERS, token.value)) open.push(token);
    if (!')]}'.includes(token.value)) return;
    const opener = open.pop();
    if (!opener) {
      const hint = token.value === '}' ? `End this tag with ${tagCloser}.` : 'Nothing opens it.';
      throw syntaxError(this.source, token.lineno, `Unexpected "${token.value}".`, hint);
    }
    const wanted = CLOSERS[opener.value];
    if (wanted !== token.value) {
      throw syntaxError(this.source, opener.lineno, `This "${opener.value}" is never closed.`, `Add its "${wanted}".`);
    }
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    if (!pattern.test(this.text)) return undefined;
    const start = this.position;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  private neverClosed(opener: string, closer: string): Error {
    return syntaxError(this.source, this.tagStart, `This ${opener} is never closed.`, `Add ${closer}.`);
  }
}

const ESCAPES: Readonly<Record<string, string>> = {
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** The value of a string token. As in Python, an unknown escape such as `\d` keeps its backslash. */
export function unquote(literal: string): string {
  const text = literal.slice(1, -1);
  if (!text.includes('\\')) return text;
  return text.replace(
    /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs,
    (all, octal: string | undefined, hex: string | undefined, char: string) => {
      if (octal !== undefined) return String.fromCodePoint(parseInt(octal, 8));
      return hex === undefined ? (ESCAPES[char] ?? all) : String.fromCodePoint(parseInt(hex.slice(1), 16));
    },
  );
}
