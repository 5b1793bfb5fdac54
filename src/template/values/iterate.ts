import { fault } from '../fault.ts';
import { checkItems } from '../limits.ts';
import { equals, storedKey } from './compare.ts';
import { unmarked } from './markup.ts';
import { refuseUndefined } from './undefined.ts';
import { isDict, TemplateObject, typeName, type Value } from './value.ts';

/** A loop over the positions of a long text would otherwise search all of it at each one. */
let lastLong: { text: string; points: string | readonly string[] } = { text: '', points: '' };

/** Text that can be indexed and measured by code point, as Python does. */
export function codePoints(text: string): string | readonly string[] {
  if (text === lastLong.text) return lastLong.points;
  const points = /[\ud800-\udfff]/.test(text) ? Array.from(text) : text;
  if (text.length > 1000) lastLong = { text, points };
  return points;
}

export function isIterable(value: Value): boolean {
  if (value instanceof TemplateObject) return value.iterate !== undefined;
  return typeof value === 'string' || Array.isArray(value) || isDict(value);
}

export function iterate(value: Value): Iterable<Value> {
  if (Array.isArray(value) || typeof value === 'string') return value;
  if (isDict(value)) return [...value.keys()];
  if (value instanceof TemplateObject && value.iterate) return value.iterate();
  throw fault(`Can't loop over ${typeName(value)}.`);
}

/** Always a new array. */
export function toList(value: Value): Value[] {
  if (Array.isArray(value)) return value.slice();
  const items: Value[] = [];
  for (const item of iterate(value)) checkItems(items.push(item));
  return items;
}

export function lengthOf(value: Value): number | undefined {
  if (typeof value === 'string') return codePoints(value).length;
  if (Array.isArray(value)) return value.length;
  if (isDict(value)) return value.size;
  return value instanceof TemplateObject ? value.length?.() : undefined;
}

export function contains(container: Value, member: Value): boolean {
  if (isDict(container)) return container.has(storedKey(container, member));
  if (container instanceof TemplateObject && container.contains) return container.contains(member);
  const part = unmarked(member);
  if (typeof container === 'string' && typeof part === 'string') return container.includes(part);
  if (typeof container === 'string' || !isIterable(container)) {
    refuseUndefined(member);
    throw fault(`Can't look for ${typeName(member)} in ${typeName(container)}.`);
  }
  let seen = 0;
  for (const item of iterate(container)) {
    if (equals(item, member)) return true;
    checkItems(++seen);
  }
  return false;
}
