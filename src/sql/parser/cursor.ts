import type { SqlDialect } from '../dialect.ts';
import { tokenize, type Range, type Token } from '../lexer.ts';
import { nameValue, stringValue } from '../token-value.ts';
import type { Name } from '../tree/expression.ts';
import { GRAMMARS, type Grammar } from './grammar.ts';

export interface SyntaxProblem extends Range {
  readonly message: string;
}

export class SqlSyntaxError extends Error {
  constructor(readonly problem: SyntaxProblem) {
    super(problem.message);
  }
}

/** Shared by all empty lists of the tree. */
export const NONE: readonly never[] = Object.freeze([]);

/** Both the parser and those who read the tree recurse, so these keep them well within the stack. */
const MAX_NESTING = 400;
const MAX_DEPTH = 1200;

/** A place in a list of tokens, with the small steps that every part of a grammar takes. */
export class Cursor {
  readonly grammar: Grammar;
  /** The next token. After the last comes an empty `space`. */
  token: Token;
  /** Where the last token that was taken ends. */
  end = 0;
  private readonly tokens: readonly Token[];
  private readonly last: Token;
  private index = 0;
  private closers: Int32Array | undefined;
  private nesting = 0;
  /** At least the depth in the tree of the deepest node of the part being parsed. */
  private depth = 0;

  constructor(
    readonly text: string,
    readonly dialect: SqlDialect,
  ) {
    this.grammar = GRAMMARS[dialect];
    const all = tokenize(text, dialect);
    const end = all.at(-1)?.end ?? 0;
    this.tokens = all;
    this.last = { kind: 'space', start: end, end, text: '', key: '', unterminated: false };
    this.token = this.peek(0);
  }

  get atEnd(): boolean {
    return this.token === this.last;
  }

  peek(ahead: number): Token {
    return this.tokens[this.index + ahead] ?? this.last;
  }

  next(): Token {
    const { token } = this;
    this.refuseUnterminated();
    this.end = token.end;
    this.token = this.tokens[++this.index] ?? this.last;
    return token;
  }

  /** Whether these keywords or symbols come next. */
  at(key: string, second?: string, third?: string): boolean {
    return (
      this.token.key === key &&
      (second === undefined || this.peek(1).key === second) &&
      (third === undefined || this.peek(2).key === third)
    );
  }

  /** Takes these keywords or symbols if they all come next. */
  take(key: string, second?: string, third?: string): boolean {
    if (!this.at(key, second, third)) return false;
    this.next();
    if (second !== undefined) this.next();
    if (third !== undefined) this.next();
    return true;
  }

  takeOneOf<const Key extends string>(keys: readonly Key[]): Key | undefined {
    return keys.includes(this.token.key as Key) ? (this.next().key as Key) : undefined;
  }

  expect(key: string, second?: string): void {
    if (!this.take(key)) this.expected(`"${key}"`);
    if (second !== undefined) this.expect(second);
  }

  private refuseUnterminated(): void {
    const { kind, unterminated } = this.token;
    if (unterminated) this.fail(`This ${kind.replace('-', ' ')} is never closed.`, this.token);
  }

  expected(what: string): never {
    this.refuseUnterminated();
    const found = this.atEnd ? 'the end' : `"${this.token.text.slice(0, 40)}"`;
    this.fail(`Expected ${what}, but found ${found}.`, this.token);
  }

  fail(message: string, { start, end }: Range): never {
    throw new SqlSyntaxError({ message, start, end });
  }

  /** Whether the token can name a column. */
  isName(token: Token = this.token): boolean {
    return token.kind === 'quoted-name' || (token.kind === 'word' && !this.grammar.reserved.has(token.key));
  }

  name(): Name {
    return this.isName() ? this.label() : this.expected('a name');
  }

  /** A name where nothing else could stand, so that a keyword or a string will do too. */
  label(): Name {
    const { kind, start, end } = this.token;
    if (kind === 'string') return { text: stringValue(this.next(), this.dialect), quoting: 'string', start, end };
    if (kind !== 'word' && kind !== 'quoted-name') this.expected('a name');
    return { text: nameValue(this.next()), quoting: kind === 'word' ? 'none' : 'name', start, end };
  }

  nameOrString(): Name {
    return this.token.kind === 'string' ? this.label() : this.name();
  }

  /** Names with dots between them. */
  path(): Name[] {
    const path = [this.nameOrString()];
    while (this.take('.')) path.push(this.label());
    return path;
  }

  /** An alias without `as`. */
  bareAlias(): Name | undefined {
    const { kind, key } = this.token;
    if (kind !== 'word') return kind === 'quoted-name' ? this.label() : undefined;
    const startsClause = this.grammar.clauseWords.has(key) && !(this.isName() && AFTER_ALIAS.has(this.peek(1).key));
    return startsClause ? undefined : this.label();
  }

  /** One or more items with commas between them. */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.take(',') && !this.endsList()) items.push(item());
    return items;
  }

  bracketed<T>(item: () => T): T[] {
    this.expect('(');
    const items = this.list(item);
    this.expect(')');
    return items;
  }

  names(): Name[] {
    return this.bracketed(() => this.nameOrString());
  }

  /** DuckDB allows a comma after the last item. */
  private endsList(): boolean {
    return this.grammar.family === 'postgres' && (this.atEnd || LIST_ENDS.has(this.token.key));
  }

  /** How far ahead the bracket is that closes the one `ahead`. Past the last token if it is never closed. */
  closerOf(ahead: number): number {
    if (!this.closers) {
      const closers = new Int32Array(this.tokens.length).fill(this.tokens.length);
      const open: number[] = [];
      this.tokens.forEach(({ key }, index) => {
        if (key === '(') open.push(index);
        else if (key === ')' && open.length > 0) closers[open.pop() ?? 0] = index;
      });
      this.closers = closers;
    }
    return (this.closers[this.index + ahead] ?? this.tokens.length) - this.index;
  }

  /** Takes a bracket and all that is in it. */
  skipBrackets(): void {
    if (!this.at('(')) this.expected('"("');
    for (let left = this.closerOf(0); left > 0; left--) this.next();
    this.expect(')');
  }

  /** Takes the `>` that ends a type, even if it is the first half of `>>`. */
  closeAngleBracket(): void {
    const { key, start } = this.token;
    if (!key.startsWith('>>')) return this.expect('>');
    this.end = start + 1;
    this.token = { ...this.token, start: this.end, text: key.slice(1), key: key.slice(1) };
  }

  /** Starts a part that can hold itself. Give the result to `leave`. */
  enter(): number {
    const outer = this.depth;
    if (++this.nesting > MAX_NESTING) this.fail('The SQL is nested too deeply.', this.token);
    this.depth = this.nesting;
    return outer;
  }

  leave(outer: number): void {
    this.nesting--;
    if (outer > this.depth) this.depth = outer;
  }

  /** Notes that what the part has so far becomes the child of a new node, as `a + b` does in `a + b + c`. */
  deepen(): void {
    if (++this.depth > MAX_DEPTH) this.fail('The SQL is nested too deeply.', this.token);
  }
}

/** No clause goes on with one of these, so in `a sort, b` the word is an alias. */
const AFTER_ALIAS = new Set([',', ')', 'from', 'where', 'on']);

const LIST_ENDS = new Set(
  `) ] } ; from where group having window qualify using order limit offset fetch union except intersect into for as
  select`.split(/\s+/),
);
