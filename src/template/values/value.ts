import type { MaybeAsync } from '../maybe-async.ts';
import type { Site } from '../site.ts';

/** Python's None, bool, int, float, str, list and dict, and everything else. */
export type Value = null | boolean | bigint | number | string | Value[] | Dict | TemplateObject;

/** String keys can be used directly; any other goes through `dictGet` and `dictSet`. */
export type Dict = Map<Value, Value>;

export type Keywords = ReadonlyMap<string, Value>;

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

/** Resolves a name that the template doesn't define itself. Asked at each use. */
export type Globals = (name: string) => Value | undefined;

export interface Arguments {
  readonly args: readonly Value[];
  readonly kwargs: Keywords;
}

export const NO_KEYWORDS: Keywords = new Map();

/** One call of a function by a template. */
export interface Call extends Arguments {
  /** The body of the `{% call %}` block, to pass to `invoke`. */
  readonly caller: Value | undefined;
  /** Where the call is written. Unknown when host code made it. */
  readonly site: Site | undefined;
  /** The outermost call that led here: in the model, where `site` may be in a macro. */
  readonly origin: Site | undefined;
  /** Whether it is written in the template that is being rendered, and not in a macro. */
  readonly isOutermost: boolean;
  /** Calls a macro or function as part of the same render. Continue with `after`, or await it. */
  invoke(callee: Value, args?: readonly Value[], kwargs?: Keywords): MaybeAsync<Value>;
  /** Renders text as a template, as part of the same render. */
  render(text: string, globals: Globals): MaybeAsync<string>;
}

/**
 * The base of every value that isn't plain data. A template sees only what these methods hand
 * it, never a JavaScript property. Returning undefined means "doesn't have that".
 */
export abstract class TemplateObject {
  /** As messages name it. */
  abstract readonly typeName: string;

  /** `object.name`; also tried for `object['name']`. */
  attribute?(name: string): Value | undefined;
  /** The names to suggest for a misspelt attribute. */
  attributeNames?(): Iterable<string>;
  /** `object[key]`; also tried for `object.key`. */
  item?(key: Value): Value | undefined;
  /** Also gives `in`, slices and unpacking. */
  iterate?(): Iterable<Value>;
  length?(): number;
  contains?(member: Value): boolean;
  /** Defined by an object that counts as a mapping, for `is mapping`, `**` and `dict()`. */
  asDict?(): Dict;
  /** Without it, an object equals only itself. */
  equals?(other: Value): boolean;
  /** The same text for objects that are equal, for sets and dict keys. */
  hashKey?(): string;
  /** Negative, zero or positive. */
  compare?(other: Value): number | undefined;
  /** `this operator other`, or `other operator this` when reflected. */
  operate?(operator: Operator, other: Value, reflected: boolean): Value | undefined;
  negate?(): Value;
  /** Defined by an object that counts as a number. */
  toNumber?(): number;
  /** The `int` filter, where going through a float would lose digits. */
  toInt?(): bigint;
  /** The `round` filter. */
  round?(places: number): Value;
  /** `'{:spec}'.format(object)`. */
  format?(spec: string): string;
  /** The plain data that stands for this in `toJs` and JSON. */
  toData?(): Value;
  call?(call: Call): MaybeAsync<Value>;

  /** What `{{ object }}` prints. */
  str(): string {
    return this.repr();
  }

  /** What it prints as inside a list. */
  repr(): string {
    return `<${this.typeName}>`;
  }

  truthy(): boolean {
    return this.length?.() !== 0;
  }
}

export function isDict(value: Value | undefined): value is Dict {
  return value instanceof Map;
}

export function typeName(value: Value): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'float';
  if (typeof value === 'string') return 'str';
  if (Array.isArray(value)) return 'list';
  return isDict(value) ? 'dict' : value.typeName;
}

export function truthy(value: Value | undefined): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value) || Number.isNaN(value);
  if (Array.isArray(value)) return value.length > 0;
  return isDict(value) ? value.size > 0 : value.truthy();
}
