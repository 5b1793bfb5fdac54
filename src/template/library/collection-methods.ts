import { fault } from '../fault.ts';
import { checkItems } from '../limits.ts';
import { after, mapInTurn } from '../maybe-async.ts';
import { DictView, pairsOf, Tuple, ValueSet } from '../values/collections.ts';
import { compare, equals, storedKey } from '../values/compare.ts';
import { dictGet, dictSet, updateDict } from '../values/dict.ts';
import { Methods } from '../values/functions.ts';
import { iterate } from '../values/iterate.ts';
import { repr } from '../values/repr.ts';
import { absolute } from '../values/scaled.ts';
import type { Dict, Value } from '../values/value.ts';

/** Stable in both directions, as Python's sort is. */
export function sortedByKeys(items: readonly Value[], keys: readonly Value[], reverse = false): Value[] {
  const order = items.map((_, index) => index);
  order.sort((a, b) => compare(keys[a] ?? null, keys[b] ?? null) * (reverse ? -1 : 1));
  return order.map((index) => items[index] ?? null);
}

/** The result of a method that only changes its receiver. */
function none(_done: unknown): null {
  return null;
}

function indexOf(items: readonly Value[], wanted: Value, start = 0, end?: number): number {
  const index = items.slice(start, end).findIndex((item) => equals(item, wanted));
  if (index < 0) throw fault(`${repr(wanted)} isn't in the list.`);
  return index + items.slice(0, start).length;
}

function countOf(items: readonly Value[], wanted: Value): bigint {
  return BigInt(items.filter((item) => equals(item, wanted)).length);
}

function extend(list: Value[], items: readonly Value[]): null {
  checkItems(list.length + items.length);
  for (const item of items.slice()) list.push(item);
  return null;
}

const INDEX = ['value', 'start?: int', 'stop?: int'] as const;

export const listMethods = new Methods<Value[]>()
  .add('append', ['item'], (list, item) => none(checkItems(list.push(item))))
  .add('extend', ['iterable: list'], extend)
  .add('insert', ['index: int', 'item'], (list, index, item) => none(list.splice(index, 0, item)))
  .add('remove', ['value'], (list, value) => none(list.splice(indexOf(list, value), 1)))
  .add('pop', ['index?: int'], (list, index = -1) => {
    if (list.at(index) === undefined) throw fault(`Can't pop item ${index} of a list of ${list.length}.`);
    return list.splice(index, 1)[0] ?? null;
  })
  .add('clear', [], (list) => none(list.splice(0)))
  .add('copy', [], (list) => list.slice())
  .add('reverse', [], (list) => none(list.reverse()))
  .add('sort', ['key?', 'reverse?: bool'], (list, key, reverse, call) =>
    after(key ? mapInTurn(list, (item) => call.invoke(key, [item])) : list, (keys) => {
      for (const [index, item] of sortedByKeys(list, keys, reverse).entries()) list[index] = item;
      return null;
    }),
  )
  .add('index', INDEX, (list, value, start, stop) => BigInt(indexOf(list, value, start, stop)))
  .add('count', ['value'], countOf);

export const tupleMethods = new Methods<Tuple>()
  .add('index', INDEX, ({ items }, value, start, stop) => BigInt(indexOf(items, value, start, stop)))
  .add('count', ['value'], ({ items }, value) => countOf(items, value));

function getOr(dict: Dict, key: Value, fallback: Value = null): Value {
  const item = dictGet(dict, key);
  return item === undefined ? fallback : item;
}

export const dictMethods = new Methods<Dict>()
  .add('get', ['key', 'default?'], getOr)
  .add('keys', [], (dict) => new DictView('dict_keys', [...dict.keys()]))
  .add('values', [], (dict) => new DictView('dict_values', [...dict.values()]))
  .add('items', [], (dict) => new DictView('dict_items', pairsOf(dict)))
  .add('update', ['*sources', '**kwargs'], (dict, [source], kwargs) => none(updateDict(dict, source, kwargs)))
  .add('setdefault', ['key', 'default?'], (dict, key, fallback) => {
    const item = getOr(dict, key, fallback);
    dictSet(dict, key, item);
    return item;
  })
  .add('pop', ['key', 'default?'], (dict, key, fallback) => {
    const item = getOr(dict, key, fallback);
    if (!dict.delete(storedKey(dict, key)) && fallback === undefined) throw fault(`This dict has no key ${repr(key)}.`);
    return item;
  })
  .add('popitem', [], (dict) => {
    const last = [...dict].at(-1);
    if (!last) throw fault("Can't pop from an empty dict.");
    dict.delete(last[0]);
    return new Tuple(last);
  })
  .add('clear', [], (dict) => none(dict.clear()))
  .add('copy', [], (dict) => new Map(dict))
  .add('fromkeys', ['keys: list', 'value?'], (_, keys, value) => dictFromKeys(keys, value));

export function dictFromKeys(keys: readonly Value[], value: Value = null): Dict {
  const dict: Dict = new Map();
  for (const key of keys) dictSet(dict, key, value);
  return dict;
}

function setOf(items: Value): ValueSet {
  return new ValueSet(iterate(items));
}

type Combine = (set: ValueSet, other: ValueSet) => ValueSet;

const union: Combine = (set, other) => new ValueSet([...set.iterate(), ...other.iterate()]);

export const setMethods = new Methods<ValueSet>()
  .add('add', ['item'], (set, item) => none(set.add(item)))
  .add('discard', ['item'], (set, item) => none(set.delete(item)))
  .add('remove', ['item'], (set, item) => {
    if (!set.delete(item)) throw fault(`${repr(item)} isn't in the set.`);
    return null;
  })
  .add('pop', [], (set) => {
    const [first] = set.iterate();
    if (first === undefined) throw fault("Can't pop from an empty set.");
    set.delete(first);
    return first;
  })
  .add('clear', [], (set) => refill(set, new ValueSet()))
  .add('copy', [], setOf)
  .add('issubset', ['other'], (set, other) => set.isSubsetOf(setOf(other)))
  .add('issuperset', ['other'], (set, other) => setOf(other).isSubsetOf(set))
  .add('isdisjoint', ['other'], (set, other) => set.without(setOf(other)).length() === set.length());

function refill(set: ValueSet, contents: ValueSet): null {
  for (const item of set.without(contents).iterate()) set.delete(item);
  for (const item of contents.iterate()) set.add(item);
  return null;
}

function addSetOperation(name: string, inPlace: string, combine: Combine): void {
  const apply = (set: ValueSet, others: Value[]): ValueSet => others.map(setOf).reduce(combine, setOf(set));
  setMethods.add(name, ['*others'], apply).add(inPlace, ['*others'], (set, others) => refill(set, apply(set, others)));
}

addSetOperation('union', 'update', union);
addSetOperation('difference', 'difference_update', (set, other) => set.without(other));
addSetOperation('intersection', 'intersection_update', (set, other) => set.without(set.without(other)));
addSetOperation('symmetric_difference', 'symmetric_difference_update', (set, other) =>
  union(set.without(other), other.without(set)),
);

export const intMethods = new Methods<bigint>()
  .add('bit_length', [], (value) => BigInt(value === 0n ? 0 : absolute(value).toString(2).length))
  .add('bit_count', [], (value) => BigInt(absolute(value).toString(2).replaceAll('0', '').length))
  .add('is_integer', [], () => true);

export const floatMethods = new Methods<number>().add('is_integer', [], (value) => Number.isInteger(value));
