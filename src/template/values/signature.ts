import { didYouMean } from '../../diagnostics/suggest.ts';
import { fault } from '../fault.ts';
import { numeric } from './compare.ts';
import { asDict } from './dict.ts';
import { isIterable, toList } from './iterate.ts';
import { Markup } from './markup.ts';
import { refuseUndefined } from './undefined.ts';
import { TemplateObject, truthy, typeName, type Arguments, type Dict, type Value } from './value.ts';

interface Types {
  str: string;
  int: number;
  float: number;
  bool: boolean;
  list: readonly Value[];
  dict: Dict;
}

type BoundOne<P> = P extends `**${string}`
  ? Map<string, Value>
  : P extends `*${string}`
    ? Value[]
    : P extends `${string}?: ${infer T extends keyof Types}`
      ? Types[T] | undefined
      : P extends `${string}: ${infer T extends keyof Types}`
        ? Types[T]
        : P extends `${string}?`
          ? Value | undefined
          : Value;

export type Bound<P extends readonly string[]> = { -readonly [K in keyof P]: BoundOne<P[K]> };

const CONVERTERS: { readonly [T in keyof Types]: (value: Value) => Types[T] | undefined } = {
  str: (value) => (typeof value === 'string' ? value : value instanceof Markup ? value.text : undefined),
  int: (value) => (typeof numeric(value) === 'bigint' ? Number(value) : undefined),
  float: (value) => {
    if (value instanceof TemplateObject) return value.toNumber?.();
    return numeric(value) === undefined ? undefined : Number(value);
  },
  bool: truthy,
  list: (value) => (Array.isArray(value) ? value : isIterable(value) ? toList(value) : undefined),
  dict: asDict,
};

interface Parameter {
  readonly name: string;
  readonly stars: string;
  readonly optional: boolean;
  readonly type: keyof Types | undefined;
}

const signatures = new Map<string, Signature>();

/**
 * Binds arguments as Python does, to parameters written as `name`, `name?` (optional), `*rest` or
 * `**keywords`. A type, as in `name: str`, is checked and converted; an optional typed parameter
 * reads None as absent. Parameters after `*rest` are given only by keyword.
 */
export class Signature {
  private readonly names: readonly string[];

  private constructor(private readonly parameters: readonly Parameter[]) {
    this.names = parameters.filter(({ stars }) => stars === '').map(({ name }) => name);
  }

  static of(parameters: readonly string[]): Signature {
    const key = parameters.join();
    let signature = signatures.get(key);
    if (!signature) signatures.set(key, (signature = new Signature(parameters.map(parseParameter))));
    return signature;
  }

  bind(callee: string, { args, kwargs }: Arguments): unknown[] {
    if (kwargs.size > 0) this.checkKeywords(callee, kwargs.keys());
    let used = 0;
    const bound = this.parameters.map((parameter) => {
      if (parameter.stars === '**') return new Map([...kwargs].filter(([name]) => !this.names.includes(name)));
      if (parameter.stars === '*') {
        const rest = args.slice(used);
        used = args.length;
        return rest;
      }
      const byName = kwargs.get(parameter.name);
      if (used >= args.length) return convert(callee, parameter, byName);
      if (byName !== undefined) throw givenTwice(callee, parameter.name);
      return convert(callee, parameter, args[used++]);
    });
    if (used < args.length) throw tooManyArguments(callee, this.names, args.length);
    return bound;
  }

  private checkKeywords(callee: string, keywords: Iterable<string>): void {
    if (this.parameters.at(-1)?.stars === '**') return;
    for (const name of keywords) if (!this.names.includes(name)) throw unknownKeyword(callee, this.names, name);
  }
}

function parseParameter(text: string): Parameter {
  const parts = /^(\*{0,2})(\w+)(\??)(?:: (str|int|float|bool|list|dict))?$/.exec(text);
  if (!parts) throw new Error(`Malformed parameter "${text}"`);
  const [, stars = '', name = '', mark, type] = parts;
  return { name, stars, optional: mark === '?', type: type as keyof Types | undefined };
}

function convert(callee: string, { name, optional, type }: Parameter, value: Value | undefined): unknown {
  if (value === undefined && !optional) throw fault(`${callee}() needs the argument "${name}".`);
  if (value === undefined || type === undefined) return value;
  if (value === null && optional) return undefined;
  const converted = CONVERTERS[type](value);
  if (converted !== undefined) return converted;
  refuseUndefined(value);
  throw fault(`The argument "${name}" of ${callee}() must be ${type}, not ${typeName(value)}.`);
}

export function givenTwice(callee: string, name: string): Error {
  return fault(`${callee}() got two values for "${name}".`);
}

export function tooManyArguments(callee: string, names: readonly string[], given: number): Error {
  const most = names.length === 1 ? '1 argument' : `${names.length} arguments`;
  return fault(`${callee}() takes at most ${most}, but got ${given}.`, `Call it as ${callee}(${names.join(', ')}).`);
}

export function unknownKeyword(callee: string, names: readonly string[], name: string): Error {
  const hint = didYouMean(name, names) ?? `Call it as ${callee}(${names.join(', ')}).`;
  return fault(`${callee}() has no parameter "${name}".`, hint);
}
