// What a Python model asks of `dbt`, read from its text. As in dbt, the arguments have to be literals, so no Python is needed.
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate, type SourceFile } from '../../diagnostics/location.ts';
import { str, type Site, type Value } from '../../template/index.ts';
import type { Context } from '../context/context.ts';

const STRING = String.raw`[a-zA-Z]{0,2}(?:"""(?:\\[^]|[^\\])*?"""|'{3}(?:\\[^]|[^\\])*?'{3}|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')`;
const TOKEN = new RegExp(String.raw`#.*|(${STRING})|-?\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?|[\p{L}\p{N}_]+|[^\s\\]`, 'gu');

interface Token {
  readonly text: string;
  readonly offset: number;
  readonly isString: boolean;
}

function tokensOf(code: string, start = 0): Token[] {
  return [...code.matchAll(TOKEN)].flatMap(({ 0: text, 1: string, index }): Token[] => {
    if (text.startsWith('#')) return [];
    const token = { text, offset: start + index, isString: string !== undefined };
    // The braces of an f-string hold code.
    const fields = token.isString && /^r?f/i.test(text) ? [...text.matchAll(/(?<=\{)[^{}]*\bdbt\.[^{}]*/g)] : [];
    return [token, ...fields.flatMap((field) => tokensOf(field[0], token.offset + field.index))];
  });
}

/** The contents of every string in the code. */
export function stringsIn(code: string): string[] {
  return tokensOf(code).flatMap(({ text, isString }) => (isString ? stringValue(text) : []));
}

const ESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  t: '\t',
  r: '\r',
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
};

function stringValue(text: string): string {
  const [, prefix = '', , body = ''] = /^([a-z]*)("{3}|'{3}|"|')([^]*)\2$/i.exec(text) ?? [];
  return /r/i.test(prefix) ? body : body.replaceAll(/\\([^])/g, (whole, letter: string) => ESCAPES[letter] ?? whole);
}

/** Makes the model's calls of `dbt.config`, `dbt.ref` and `dbt.source`, as a template would while it is parsed. */
export function declarePythonModel(file: SourceFile, { phase, usage }: Context): void {
  const tokens = tokensOf(file.text);
  const spells = (at: number, ...texts: string[]): boolean =>
    texts.every((text, index) => tokens[at + index]?.text === text);
  for (const [at, { text, offset }] of tokens.entries()) {
    if (text !== 'dbt' || !spells(at + 1, '.') || spells(at - 1, '.')) continue;
    const name = tokens[at + 2]?.text ?? '';
    if (name === 'run_date' || name === 'is_incremental') usage.names.add(name);
    if (!['config', 'ref', 'source'].includes(name) || !spells(at + 3, '(')) continue;
    const site: Site = { source: file, offset };
    const { args, kwargs } = new Literals(file, tokens, at + 4).arguments();
    const [first = '', second] = args.map(str);
    if (name === 'config') phase.configure(args[0] instanceof Map ? args[0] : kwargs, site);
    else if (name === 'source') phase.refer({ sourceName: first, name: second ?? '', site });
    else {
      const version = kwargs.get('version') ?? kwargs.get('v') ?? null;
      const packageName = second === undefined ? undefined : first;
      phase.refer({ name: second ?? first, packageName, version: version === null ? undefined : str(version), site });
    }
  }
}

const CONSTANTS = new Map<string, Value>([
  ['True', true],
  ['False', false],
  ['None', null],
]);

class Literals {
  constructor(
    private readonly file: SourceFile,
    private readonly tokens: readonly Token[],
    private at: number,
  ) {}

  /** Up to the closing bracket. */
  arguments(): { args: Value[]; kwargs: Map<Value, Value> } {
    const [args, kwargs]: [Value[], Map<Value, Value>] = [[], new Map()];
    this.each(')', () => {
      if (this.tokens[this.at + 1]?.text !== '=') return void args.push(this.value());
      const name = this.tokens[this.at]?.text ?? '';
      this.at += 2;
      kwargs.set(name, this.value());
    });
    return { args, kwargs };
  }

  private value(): Value {
    const { text = '', isString = false } = this.tokens[this.at] ?? {};
    if (isString && !/^r?f/i.test(text)) {
      this.at++;
      // Strings side by side are one.
      return stringValue(text) + (this.tokens[this.at]?.isString ? str(this.value()) : '');
    }
    if (this.takes('[')) return this.items(']');
    if (this.takes('(')) {
      const items = this.items(')');
      return items.length === 1 && this.tokens[this.at - 2]?.text !== ',' ? (items[0] ?? null) : items;
    }
    if (this.takes('{')) return this.entries();
    if (!CONSTANTS.has(text) && !/^-?\d/.test(text)) throw this.notLiteral();
    this.at++;
    const digits = text.replaceAll('_', '');
    return CONSTANTS.has(text)
      ? (CONSTANTS.get(text) ?? null)
      : /^-?\d+$/.test(digits)
        ? BigInt(digits)
        : Number(digits);
  }

  private items(closing: string): Value[] {
    const items: Value[] = [];
    this.each(closing, () => items.push(this.value()));
    return items;
  }

  private entries(): Value {
    const dict = new Map<Value, Value>();
    this.each('}', () => {
      const key = this.value();
      if (!this.takes(':')) throw this.notLiteral();
      dict.set(key, this.value());
    });
    return dict;
  }

  private each(closing: string, read: () => unknown): void {
    while (!this.takes(closing)) {
      read();
      if (!this.takes(',') && this.tokens[this.at]?.text !== closing) throw this.notLiteral();
    }
  }

  private takes(text: string): boolean {
    const isNext = this.tokens[this.at]?.text === text;
    if (isNext) this.at++;
    return isNext;
  }

  private notLiteral(): WhError {
    return new WhError({
      code: 'not-a-literal',
      message:
        'dbt.config(), dbt.ref() and dbt.source() take only literal values, since they are read without running Python.',
      hint: "Write the value out, as in dbt.ref('orders').",
      location: locate(this.file, this.tokens[this.at]?.offset ?? this.file.text.length - 1),
    });
  }
}
