import { dependOn, UNSTORABLE } from '../../cache/index.ts';
import { fault } from '../fault.ts';
import { checkItems, joinWithinLimit } from '../limits.ts';
import { pairsOf, Stream, Tuple, ValueSet } from '../values/collections.ts';
import { compare, equals } from '../values/compare.ts';
import { asDict } from '../values/dict.ts';
import { Methods } from '../values/functions.ts';
import { iterate, lengthOf, toList } from '../values/iterate.ts';
import { unmarked } from '../values/markup.ts';
import { operate } from '../values/operators.ts';
import { str } from '../values/repr.ts';
import { refuseUndefined, Undefined } from '../values/undefined.ts';
import { truthy, typeName, type Arguments, type Keywords, type Value } from '../values/value.ts';
import { getPath } from './access.ts';
import { sortedByKeys } from './collection-methods.ts';
import { reverseText } from './string-methods.ts';
import { applyTest } from './tests.ts';

/** What an item is sorted or grouped by. Jinja ignores case unless told otherwise. */
function keyOf(item: Value, attribute: Value | undefined, caseSensitive: boolean | undefined, fallback?: Value): Value {
  const key = unmarked(getPath(item, attribute, fallback));
  return typeof key === 'string' && !caseSensitive ? key.toLowerCase() : key;
}

function orEmpty(item: Value | undefined, filter: string): Value {
  return item === undefined
    ? new Undefined(filter, () => ({ message: `The sequence is empty, so it has no ${filter} item.` }))
    : item;
}

function length(value: Value): bigint {
  const count = lengthOf(value);
  if (count !== undefined) return BigInt(count);
  throw fault(
    `A value of type ${typeName(value)} has no length.`,
    value instanceof Stream ? 'Write `| list | length`.' : undefined,
  );
}

function sort(value: Value, reverse?: boolean, caseSensitive?: boolean, attribute?: Value): Value[] {
  const items = toList(value);
  const paths = typeof attribute === 'string' ? attribute.split(',') : [attribute];
  return sortedByKeys(
    items,
    items.map((item) => paths.map((path) => keyOf(item, path, caseSensitive))),
    reverse,
  );
}

function entries(value: Value): Tuple[] {
  const dict = asDict(value);
  if (dict) return pairsOf(dict);
  refuseUndefined(value);
  throw fault(`Expected a mapping, but got ${typeName(value)}.`);
}

function extreme(value: Value, sign: 1 | -1, caseSensitive?: boolean, attribute?: Value): Value {
  const key = (item: Value): Value => keyOf(item, attribute, caseSensitive);
  let best: Value | undefined;
  for (const item of toList(value)) if (best === undefined || compare(key(item), key(best)) * sign > 0) best = item;
  return orEmpty(best, sign > 0 ? 'largest' : 'smallest');
}

function groupBy(value: Value, attribute: Value, fallback?: Value, caseSensitive?: boolean): Tuple[] {
  const key = (item: Value): Value => keyOf(item, attribute, caseSensitive, fallback);
  const items = toList(value);
  const groups: Value[][] = [];
  for (const item of sortedByKeys(items, items.map(key))) {
    const group = groups.at(-1);
    if (group && equals(key(group[0] ?? null), key(item))) group.push(item);
    else groups.push([item]);
  }
  return groups.map((group) => new Tuple([getPath(group[0] ?? null, attribute, fallback), group], ['grouper', 'list']));
}

function* batch(value: Value, size: number, fill: Value = null): Iterable<Value> {
  if (size < 1) throw fault('The size of a batch must be at least 1.');
  const items = toList(value);
  while (fill !== null && items.length % size !== 0) checkItems(items.push(fill));
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

function* slices(value: Value, count: number, fill: Value = null): Iterable<Value> {
  if (count < 1) throw fault('The number of slices must be at least 1.');
  const items = toList(value);
  const longer = items.length % count;
  const startOf = (index: number): number => index * Math.floor(items.length / count) + Math.min(index, longer);
  for (let index = 0; index < count; index++) {
    const part = items.slice(startOf(index), startOf(index + 1));
    yield fill !== null && index >= longer ? [...part, fill] : part;
  }
}

function* keep(items: Value, isKept: (item: Value) => boolean): Iterable<Value> {
  let dropped = 0;
  for (const item of truthy(items) ? iterate(items) : []) {
    if (isKept(item)) yield item;
    else checkItems(++dropped);
  }
}

function select(
  items: Value,
  wanted: boolean,
  attribute: Value,
  [test, ...args]: readonly Value[],
  kwargs: Keywords,
): Stream {
  const passes = (value: Value): boolean =>
    test === undefined ? truthy(value) : applyTest(str(test), value, { args, kwargs });
  return new Stream(keep(items, (item) => passes(getPath(item, attribute)) === wanted));
}

const BY_KEY = ['case_sensitive?: bool', 'attribute?'] as const;
const TEST = ['*args', '**kwargs'] as const;

export const sequenceFilters = new Methods<Value, Arguments, Value>()
  .add('list', [], toList)
  .add(['length', 'count'], [], length)
  .add('first', [], (value) => orEmpty(iterate(value)[Symbol.iterator]().next().value as Value | undefined, 'first'))
  .add('last', [], (value) => orEmpty(toList(value).at(-1), 'last'))
  .add('random', [], (value) => {
    dependOn(UNSTORABLE);
    const items = toList(value);
    return orEmpty(items[Math.floor(Math.random() * items.length)], 'random');
  })
  .add('reverse', [], (value) => {
    if (typeof value === 'string') return reverseText(value);
    return value instanceof Stream ? toList(value).reverse() : new Stream(toList(value).reverse());
  })
  .add('join', ['d?', 'attribute?'], (value, separator = '', attribute) =>
    joinWithinLimit(toList(value), str(separator), (item) => str(getPath(item, attribute))),
  )
  .add('sum', ['attribute?', 'start?'], (value, attribute, start = 0n) =>
    toList(value).reduce((total, item) => operate('+', total, getPath(item, attribute)), start),
  )
  .add('sort', ['reverse?: bool', ...BY_KEY], sort)
  .add(
    'dictsort',
    ['case_sensitive?: bool', 'by?: str', 'reverse?: bool'],
    (value, caseSensitive, by = 'key', reverse) => {
      if (by !== 'key' && by !== 'value') throw fault('dictsort sorts by "key" or by "value".');
      return sort(entries(value), reverse, caseSensitive, by === 'key' ? 0n : 1n);
    },
  )
  .add('items', [], (value) => new Stream(value instanceof Undefined ? [] : entries(value)))
  .add('min', BY_KEY, (value, caseSensitive, attribute) => extreme(value, -1, caseSensitive, attribute))
  .add('max', BY_KEY, (value, caseSensitive, attribute) => extreme(value, 1, caseSensitive, attribute))
  .add('unique', BY_KEY, (value, caseSensitive, attribute) => {
    const seen = new ValueSet();
    return new Stream(keep(value, (item) => seen.add(keyOf(item, attribute, caseSensitive))));
  })
  .add('groupby', ['attribute', 'default?', 'case_sensitive?: bool'], groupBy)
  .add('batch', ['linecount: int', 'fill_with?'], (value, size, fill) => new Stream(batch(value, size, fill)))
  .add('slice', ['slices: int', 'fill_with?'], (value, count, fill) => new Stream(slices(value, count, fill)))
  .add('select', TEST, (items, args, kwargs) => select(items, true, null, args, kwargs))
  .add('reject', TEST, (items, args, kwargs) => select(items, false, null, args, kwargs))
  .add('selectattr', ['attribute', ...TEST], (items, path, args, kwargs) => select(items, true, path, args, kwargs))
  .add('rejectattr', ['attribute', ...TEST], (items, path, args, kwargs) => select(items, false, path, args, kwargs));
