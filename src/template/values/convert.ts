import { fault } from '../fault.ts';
import { visiting } from '../limits.ts';
import { ValueSet } from './collections.ts';
import { str } from './repr.ts';
import { Undefined } from './undefined.ts';
import { isDict, TemplateObject, type Value } from './value.ts';

/** Stands in plain data for a value whose type plain data would lose, such as the float `1.0` or a date. */
export class TypedScalar {
  constructor(
    readonly value: Value,
    /** The nearest plain data: the number 1, or the date's text. */
    readonly plain: number | string,
  ) {}

  /** Without a tag of its own, a YAML key that is such a scalar would be spelt `[object Object]`. */
  get [Symbol.toStringTag](): string {
    return 'TypedScalar';
  }

  toJSON(): number | string {
    return this.plain;
  }

  toString(): string {
    return String(this.plain);
  }
}

/** A deep copy of plain data as template values. Whole numbers become ints. */
export function fromJs(data: unknown): Value {
  if (data === undefined || data === null) return null;
  if (typeof data === 'number') return Number.isSafeInteger(data) ? BigInt(data) : data;
  if (typeof data === 'string' || typeof data === 'boolean' || typeof data === 'bigint') return data;
  if (typeof data !== 'object' || data instanceof Date) {
    const kind = data instanceof Date ? 'Date' : typeof data;
    throw fault(`A template can't be given a JavaScript ${kind}.`, 'Pass text, numbers, booleans, arrays and objects.');
  }
  if (data instanceof TemplateObject) return data;
  if (data instanceof TypedScalar) return data.value;
  if (Array.isArray(data)) return data.map(fromJs);
  if (data instanceof Set) return new ValueSet(Array.from(data, fromJs));
  const entries: Iterable<[unknown, unknown]> = data instanceof Map ? data : Object.entries(data);
  const dict = new Map<Value, Value>();
  for (const [key, item] of entries) dict.set(fromJs(key), fromJs(item));
  return dict;
}

/** A deep copy as plain data that `fromJs` turns back. An int too large for a number stays a bigint. */
export function toJs(value: Value): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? new TypedScalar(value, value) : value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (Array.isArray(value)) return visiting(() => value.map(toJs));
  if (isDict(value))
    return visiting(() => Object.fromEntries(Array.from(value, ([key, item]) => [str(key), toJs(item)])));
  if (value instanceof Undefined) return undefined;
  if (!(value instanceof TemplateObject)) return value;
  const data = plainData(value);
  return data === undefined ? value.str() : toJs(data);
}

export function plainData(object: TemplateObject): Value | undefined {
  return object.toData ? object.toData() : object.asDict?.();
}
