import { didYouMean } from '../../diagnostics/suggest.ts';
import { fault } from '../fault.ts';
import { atIndex, Tuple, ValueSet } from '../values/collections.ts';
import { numeric } from '../values/compare.ts';
import { dictGet } from '../values/dict.ts';
import { codePoints, toList } from '../values/iterate.ts';
import { Markup } from '../values/markup.ts';
import { repr, str } from '../values/repr.ts';
import { refuseUndefined, Undefined } from '../values/undefined.ts';
import { isDict, TemplateObject, typeName, type Value } from '../values/value.ts';
import { dictMethods, floatMethods, intMethods, listMethods, setMethods, tupleMethods } from './collection-methods.ts';
import { formatFields } from './format-fields.ts';
import { stringMethods } from './string-methods.ts';

// These two read attributes and items of their arguments, so they are added where that is defined.
stringMethods
  .add('format', ['*args', '**kwargs'], (text, args, kwargs) => formatFields(text, args, kwargs, getItem))
  .add('format_map', ['mapping: dict'], (text, mapping) => formatFields(text, [], mapping, getItem));

/** `target.name`: as in Jinja, an attribute if there is one, and otherwise an item. */
export function getAttribute(target: Value, name: string): Value {
  const attribute = attributeOf(target, name);
  return attribute === undefined ? orMissing(itemOf(target, name), target, name) : attribute;
}

/** `target[key]`: an item if there is one, and otherwise an attribute. */
export function getItem(target: Value, key: Value): Value {
  const item = itemOf(target, key);
  return orMissing(item === undefined && typeof key === 'string' ? attributeOf(target, key) : item, target, key);
}

/** Follows a path such as `address.lines.0`, as the filters that take an `attribute` do. */
export function getPath(target: Value, path: Value = null, fallback: Value = null): Value {
  if (path === null) return target;
  const keys =
    typeof path === 'string' ? path.split('.').map((key) => (/^\d+$/.test(key) ? BigInt(key) : key)) : [path];
  return keys.reduce<Value>((value, key) => {
    const item = getItem(value, key);
    return item instanceof Undefined && fallback !== null ? fallback : item;
  }, target);
}

export function attributeOf(target: Value, name: string): Value | undefined {
  if (target instanceof Markup) return attributeOf(target.text, name);
  if (name === 'real' && numeric(target) !== undefined) return numeric(target);
  const own = target instanceof TemplateObject ? target.attribute?.(name) : undefined;
  return own === undefined ? methodsOf(target)?.bind(target as never, name) : own;
}

interface MethodTable {
  bind(self: never, name: string): Value | undefined;
  names(): Iterable<string>;
}

function methodsOf(target: Value): MethodTable | undefined {
  if (typeof target === 'string') return stringMethods;
  if (Array.isArray(target)) return listMethods;
  if (isDict(target)) return dictMethods;
  if (target instanceof Tuple) return tupleMethods;
  if (target instanceof ValueSet) return setMethods;
  if (typeof target === 'bigint') return intMethods;
  return typeof target === 'number' ? floatMethods : undefined;
}

function itemOf(target: Value, key: Value): Value | undefined {
  if (isDict(target)) return Array.isArray(key) || isDict(key) ? undefined : dictGet(target, key);
  if (Array.isArray(target)) return atIndex(target, key);
  if (typeof target === 'string' || target instanceof Markup) return atIndex(codePoints(str(target)), key);
  return target instanceof TemplateObject ? target.item?.(key) : undefined;
}

export function orMissing(found: Value | undefined, target: Value, key: Value): Value {
  if (found !== undefined) return found;
  refuseUndefined(target);
  if (typeof key !== 'string')
    return new Undefined('item', () => ({ message: `This ${typeName(target)} has no item ${repr(key)}.` }));
  return new Undefined(key, () => ({
    message: `${target === null ? 'None' : `This ${typeName(target)}`} has no attribute "${key}".`,
    hint: didYouMean(key, namesOf(target)),
  }));
}

function namesOf(target: Value): string[] {
  const own = isDict(target) ? target.keys() : target instanceof TemplateObject ? target.attributeNames?.() : undefined;
  return [...(own ?? []), ...(methodsOf(target)?.names() ?? [])].filter((name) => typeof name === 'string');
}

/** `target[start:stop:step]`. */
export function getSlice(target: Value, bounds: readonly Value[]): Value {
  refuseUndefined(target, ...bounds);
  if (typeof target === 'string' || target instanceof Markup) return slice(Array.from(str(target)), bounds).join('');
  if (target instanceof Tuple) return new Tuple(slice(target.items, bounds));
  if (Array.isArray(target) || (target instanceof TemplateObject && target.item)) return slice(toList(target), bounds);
  throw fault(`Can't slice ${typeName(target)}.`, 'Make a list of it first, with `| list`.');
}

function slice<T>(items: readonly T[], bounds: readonly Value[]): T[] {
  const [start, stop, step = 1] = bounds.map(toBound);
  if (step === 0) throw fault("The step of a slice can't be zero.");
  // Counted from the other end, a backward slice is a forward one.
  const mirror = (bound: number | undefined): number | undefined => (bound === undefined ? undefined : -1 - bound);
  const part = step > 0 ? items.slice(start, stop) : items.toReversed().slice(mirror(start), mirror(stop));
  return Math.abs(step) === 1 ? part : part.filter((_, index) => index % step === 0);
}

function toBound(bound: Value): number | undefined {
  if (bound === null) return undefined;
  if (typeof numeric(bound) === 'bigint') return Number(bound);
  throw fault(`The bounds of a slice must be int, not ${typeName(bound)}.`);
}
