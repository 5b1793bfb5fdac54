import nunjucks from 'nunjucks/src/parser.js';
import type { Operator, Value } from '../values/value.ts';
import { node, type Argument, type Comparison, type Expression, type Statement } from './ast.ts';
import { syntaxError } from './syntax-error.ts';
import { unquote, type Token, type Tokenizer } from './tokenizer.ts';

const CONSTANTS = new Map<string, Value>([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>='];
/** From the loosest to the tightest. */
const PRECEDENCE: readonly (readonly string[])[] = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];
const LEVELS = new Map(PRECEDENCE.flatMap((operators, level) => operators.map((operator) => [operator, level])));

/**
 * nunjucks' parser with Jinja's expressions. The two agree on `or`, `and` and `not`. Below those
 * they differ in precedence, and nunjucks has no tuples, slices, trailing commas or `*args`.
 */
export class ExpressionParser extends nunjucks.Parser<Token, Expression, Statement> {
  /** Every name read since this was last replaced. */
  protected namesRead = new Set<string>();

  constructor(protected readonly tokenizer: Tokenizer) {
    super(tokenizer);
  }

  /** Inside a tag there is always a next token, since the tokenizer refuses an unclosed one. */
  protected get token(): Token {
    return this.peekToken() as Token;
  }

  protected sees(operator: string): boolean {
    const { type, value } = this.token;
    return value === operator && type === 'operator';
  }

  protected seesWord(word: string): boolean {
    return this.token.type === 'symbol' && this.token.value === word;
  }

  protected takes(operator: string): boolean {
    return this.sees(operator) && this.nextToken() !== null;
  }

  protected refuse(offset: number, message: string, hint?: string): Error {
    return syntaxError(this.tokenizer.source, offset, message, hint);
  }

  protected expected(what: string): Error {
    const { lineno, value, type } = this.token;
    const nested = this.tokenizer.source.text.startsWith('{{', lineno);
    const hint = nested ? 'Inside a tag, write an expression without {{ }}, and join text with ~.' : undefined;
    return this.refuse(lineno, `Expected ${what}, but found ${type === 'string' ? value : `"${value}"`}.`, hint);
  }

  protected require(operator: string): void {
    if (!this.takes(operator)) throw this.expected(`"${operator}"`);
  }

  protected parseName(): string {
    const { type, value } = this.token;
    if (type !== 'symbol') throw this.expected('a name');
    this.nextToken();
    return value;
  }

  /** Items up to and including `closer`, with commas between them and perhaps after the last. */
  protected parseList<T>(closer: string, parseItem: () => T): T[] {
    const items: T[] = [];
    while (!this.takes(closer)) {
      items.push(parseItem());
      if (!this.sees(closer) && !this.takes(',')) throw this.expected(`"," or "${closer}"`);
    }
    return items;
  }

  /** What a tag holds, where a tuple needs no parentheses. */
  protected override parseExpression(): Expression {
    return this.parseTuple(() => this.parseInlineIf());
  }

  protected parseTuple(parseItem: () => Expression): Expression {
    const first = parseItem();
    if (!this.sees(',')) return first;
    const children = [first];
    while (this.takes(',') && !this.sees(')') && !this.token.type.endsWith('-end')) children.push(parseItem());
    return node('Group', first.lineno, { children });
  }

  protected override advanceAfterVariableEnd(): void {
    if (!this.skip('variable-end')) throw this.expected('"}}"');
  }

  protected override parseInlineIf(): Expression {
    let body = this.parseOr();
    while (this.skipSymbol('if')) {
      const cond = this.parseOr();
      body = node('InlineIf', body.lineno, {
        cond,
        body,
        else_: this.skipSymbol('else') ? this.parseInlineIf() : null,
      });
    }
    return body;
  }

  /** `in` is one of the comparisons, and they chain. */
  protected override parseIn(): Expression {
    const expr = this.parseBinary(0);
    const { lineno } = this.token;
    const ops: [Comparison, Expression][] = [];
    for (let op = this.takeComparison(); op; op = this.takeComparison()) ops.push([op, this.parseBinary(0)]);
    return ops.length === 0 ? expr : node('Compare', lineno, { expr, ops });
  }

  private takeComparison(): Comparison | undefined {
    const { type, value } = this.token;
    if (type === 'operator')
      return COMPARISONS.includes(value) && this.takes(value) ? (value as Comparison) : undefined;
    if (this.skipSymbol('in')) return 'in';
    const isNotIn = value === 'not' && this.tokenizer.upcoming()?.value === 'in';
    return isNotIn && this.skipSymbol('not') && this.skipSymbol('in') ? 'not in' : undefined;
  }

  /** Operators of `level` and tighter. All of them group to the left, even `**`. */
  private parseBinary(level: number): Expression {
    let left = this.parseFilters(this.parseSigned());
    for (;;) {
      const { type, value, lineno } = this.token;
      const found = type === 'operator' ? (LEVELS.get(value) ?? -1) : -1;
      if (found < level) return left;
      this.nextToken();
      const right = this.parseBinary(found + 1);
      left =
        value === '~'
          ? node('Concat', lineno, { left, right })
          : node('Arithmetic', lineno, { operator: value as Operator, left, right });
    }
  }

  private parseSigned(): Expression {
    const { lineno } = this.token;
    if (this.takes('-')) return node('Neg', lineno, { target: this.parseSigned() });
    if (this.takes('+')) return node('Pos', lineno, { target: this.parseSigned() });
    return this.parseSuffixes(this.parseAtom());
  }

  private parseAtom(): Expression {
    const { type, value, lineno } = this.token;
    if (type === 'string') {
      let text = '';
      while (this.token.type === 'string') text += unquote(this.nextToken()?.value ?? '');
      return node('Literal', lineno, { value: text });
    }
    if (this.skip('int')) return node('Literal', lineno, { value: BigInt(value.replaceAll('_', '')) });
    if (this.skip('float')) return node('Literal', lineno, { value: Number(value.replaceAll('_', '')) });
    if (!this.skip('symbol')) return this.parseBrackets();
    const constant = CONSTANTS.get(value);
    if (constant !== undefined) return node('Literal', lineno, { value: constant });
    this.namesRead.add(value);
    return node('Symbol', lineno, { value });
  }

  private parseBrackets(): Expression {
    const { lineno } = this.token;
    if (this.takes('[')) return node('Array', lineno, { children: this.parseList(']', () => this.parseInlineIf()) });
    if (this.sees('{') && this.tokenizer.upcoming()?.value === '{') throw this.expected('an expression');
    if (this.takes('{')) return node('Dict', lineno, { children: this.parseList('}', () => this.parseEntry()) });
    if (!this.takes('(')) throw this.expected('an expression');
    const inner = this.sees(')') ? node('Group', lineno, { children: [] }) : this.parseExpression();
    this.require(')');
    return inner;
  }

  private parseEntry(): [Expression, Expression] {
    const key = this.parseInlineIf();
    this.require(':');
    return [key, this.parseInlineIf()];
  }

  /** Attributes, subscripts and calls. Each is placed where the whole chain starts. */
  private parseSuffixes(atom: Expression): Expression {
    for (let target = atom; ;) {
      if (this.sees('(')) target = node('FunCall', atom.lineno, { name: target, args: this.parseArguments() });
      else if (this.takes('[')) target = this.parseSubscript(target);
      else if (!this.takes('.')) return target;
      else if (this.token.type === 'int') target = node('LookupVal', atom.lineno, { target, val: this.parseAtom() });
      else target = node('Attribute', atom.lineno, { target, name: this.parseName() });
    }
  }

  private parseSubscript(target: Expression): Expression {
    const { lineno } = target;
    const omitted = node('Literal', lineno, { value: null });
    const first = this.sees(':') ? omitted : this.parseExpression();
    const bounds = [first];
    while (bounds.length < 3 && this.takes(':')) {
      bounds.push(this.sees(':') || this.sees(']') ? omitted : this.parseInlineIf());
    }
    this.require(']');
    return bounds.length === 1
      ? node('LookupVal', lineno, { target, val: first })
      : node('Slice', lineno, { target, bounds });
  }

  protected parseArguments(): Argument[] {
    if (!this.takes('(')) return [];
    const keywords = new Set<string>();
    return this.parseList(')', (): Argument => {
      const { type, value, lineno } = this.token;
      if (this.takes('*') || this.takes('**')) return { keyword: value, value: this.parseInlineIf() };
      if (type !== 'symbol' || this.tokenizer.upcoming()?.value !== '=') {
        const positional = this.parseInlineIf();
        if (keywords.size > 0) throw this.refuse(lineno, "An argument without a name can't follow a named one.");
        return { value: positional };
      }
      if (keywords.has(value)) throw this.refuse(lineno, `The argument "${value}" is given twice.`);
      keywords.add(this.parseName());
      this.require('=');
      return { keyword: value, value: this.parseInlineIf() };
    });
  }

  /** Filters and tests, which bind tighter than any binary operator. */
  private parseFilters(operand: Expression): Expression {
    for (let value = operand; ;) {
      if (this.takes('|')) value = this.parseFilterOn(value);
      else if (this.skipSymbol('is')) value = this.parseTestOn(value);
      else if (this.sees('(')) value = node('FunCall', value.lineno, { name: value, args: this.parseArguments() });
      else return value;
    }
  }

  protected parseFilterOn(value: Expression): Expression {
    const { lineno } = this.token;
    return node('Filter', lineno, { name: this.parseDottedName(), args: [{ value }, ...this.parseArguments()] });
  }

  private parseTestOn(value: Expression): Expression {
    const negated = this.skipSymbol('not');
    const { lineno } = this.token;
    const name = this.parseDottedName();
    const rest = this.seesBareArgument() ? [{ value: this.parseSuffixes(this.parseAtom()) }] : this.parseArguments();
    const test = node('Test', lineno, { name, args: [{ value }, ...rest] });
    return negated ? node('Not', lineno, { target: test }) : test;
  }

  /** As the 3 of `n is divisibleby 3`. */
  private seesBareArgument(): boolean {
    const { type, value } = this.token;
    if (type === 'symbol') return !['else', 'or', 'and', 'if'].includes(value);
    return type === 'string' || type === 'int' || type === 'float' || this.sees('[') || this.sees('{');
  }

  private parseDottedName(): string {
    let name = this.parseName();
    while (this.takes('.')) name += `.${this.parseName()}`;
    return name;
  }
}
