import { fault } from '../fault.ts';
import { storedKey } from './compare.ts';
import { iterate, toList } from './iterate.ts';
import { isDict, TemplateObject, type Dict, type Keywords, type Value } from './value.ts';

export function dictGet(dict: Dict, key: Value): Value | undefined {
  return dict.get(storedKey(dict, key));
}

export function dictSet(dict: Dict, key: Value, item: Value): void {
  dict.set(storedKey(dict, key), item);
}

/** The entries of a dict, or of an object that counts as a mapping. */
export function asDict(value: Value): Dict | undefined {
  if (isDict(value)) return value;
  return value instanceof TemplateObject ? value.asDict?.() : undefined;
}

/** Python's `dict.update`: from a mapping or from pairs, then from keywords. */
export function updateDict(dict: Dict, source: Value | undefined, keywords: Keywords): Dict {
  if (source !== undefined) {
    for (const [key, item] of asDict(source) ?? Array.from(iterate(source), toPair)) dictSet(dict, key, item);
  }
  for (const [key, item] of keywords) dict.set(key, item);
  return dict;
}

function toPair(value: Value): [Value, Value] {
  const [key, item, extra] = toList(value);
  if (key === undefined || item === undefined || extra !== undefined) {
    throw fault('A dict is built from a mapping or from pairs of key and value.');
  }
  return [key, item];
}
