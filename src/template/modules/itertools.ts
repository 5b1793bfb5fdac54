import { fault } from '../fault.ts';
import { checkItems } from '../limits.ts';
import { after, mapInTurn, type MaybeAsync } from '../maybe-async.ts';
import { Stream, Tuple } from '../values/collections.ts';
import { hostFunction, HostObject } from '../values/functions.ts';
import { iterate, toList } from '../values/iterate.ts';
import { operate } from '../values/operators.ts';
import { truthy, type Call, type Value } from '../values/value.ts';

function* count(start: Value, step: Value): Iterable<Value> {
  for (let value = start; ; value = operate('+', value, step)) yield value;
}

function* cycle(items: readonly Value[], times: number): Iterable<Value> {
  for (let pass = 0; pass < times && items.length > 0; pass++) yield* items;
}

function* chain(sources: Iterable<Value>): Iterable<Value> {
  for (const source of sources) yield* iterate(source);
}

function* compress(data: Value, selectors: Value): Iterable<Value> {
  const choices = iterate(selectors)[Symbol.iterator]();
  let seen = 0;
  for (const item of iterate(data)) {
    const choice = choices.next();
    if (choice.done) return;
    checkItems(++seen);
    if (truthy(choice.value)) yield item;
  }
}

function* islice(items: Value, start: number, stop: number, step: number): Iterable<Value> {
  if (start < 0 || stop < 0 || step < 1) throw fault("The bounds of islice() can't be negative, nor its step zero.");
  checkItems(start + step);
  let index = 0;
  for (const item of stop > 0 ? iterate(items) : []) {
    if (index >= start && (index - start) % step === 0) yield item;
    if (++index >= stop) return;
  }
}

function zipLongest(sources: readonly Value[], fill: Value = null): Tuple[] {
  const lists = sources.map(toList);
  const length = Math.max(0, ...lists.map((list) => list.length));
  return Array.from(
    { length },
    (_, index) => new Tuple(lists.map((list) => (index < list.length ? (list[index] ?? null) : fill))),
  );
}

/** Every tuple with one item of each pool, among those whose positions `mayFollow` the ones before. */
function* choose(
  pools: readonly (readonly Value[])[],
  mayFollow: (position: number, before: readonly number[]) => boolean,
): Iterable<Value> {
  let tried = 0;
  function* extend(chosen: readonly number[]): Iterable<Value> {
    checkItems(++tried);
    const pool = pools[chosen.length];
    if (!pool) yield new Tuple(chosen.map((position, index) => pools[index]?.[position] ?? null));
    else for (const position of pool.keys()) if (mayFollow(position, chosen)) yield* extend([...chosen, position]);
  }
  yield* extend([]);
}

function repeated<T>(item: T, times: number): T[] {
  checkItems(times);
  return Array.from({ length: times }, () => item);
}

function accumulate(items: readonly Value[], add: Value | undefined, call: Call): MaybeAsync<Value[]> {
  const totals = items.slice(0, 1);
  const next = (item: Value): MaybeAsync<Value> =>
    add ? call.invoke(add, [totals.at(-1) ?? null, item]) : operate('+', totals.at(-1) ?? null, item);
  return mapInTurn(items, next, totals);
}

const stream = (items: Iterable<Value>): Stream => new Stream(items);

export const itertoolsModule = new HostObject('module', {
  count: hostFunction('count', ['start?', 'step?'], (start, step) => stream(count(start ?? 0n, step ?? 1n))),
  cycle: hostFunction('cycle', ['iterable: list'], (items) => stream(cycle(items, Infinity))),
  repeat: hostFunction('repeat', ['object', 'times?: int'], (item, times) => stream(cycle([item], times ?? Infinity))),
  accumulate: hostFunction('accumulate', ['iterable: list', 'func?', 'initial?'], (items, add, initial, call) =>
    after(accumulate(initial === undefined || initial === null ? items : [initial, ...items], add, call), stream),
  ),
  chain: hostFunction('chain', ['*iterables'], (sources) => stream(chain(sources)), {
    from_iterable: hostFunction('from_iterable', ['iterable: list'], (sources) => stream(chain(sources))),
  }),
  compress: hostFunction('compress', ['data', 'selectors'], (data, selectors) => stream(compress(data, selectors))),
  islice: hostFunction(
    'islice',
    ['iterable', 'start?: int', 'stop?: int', 'step?: int'],
    (items, first, stop, step, { args }) =>
      stream(
        args.length > 2
          ? islice(items, first ?? 0, stop ?? Infinity, step ?? 1)
          : islice(items, 0, first ?? Infinity, 1),
      ),
  ),
  starmap: hostFunction('starmap', ['function', 'iterable: list'], (callee, rows, call) =>
    after(
      mapInTurn(rows, (row) => call.invoke(callee, toList(row))),
      stream,
    ),
  ),
  tee: hostFunction(
    'tee',
    ['iterable: list', 'n?: int'],
    (items, copies) => new Tuple(repeated(items, copies ?? 2).map(stream)),
  ),
  zip_longest: hostFunction('zip_longest', ['*iterables', 'fillvalue?'], (sources, fill) =>
    stream(zipLongest(sources, fill)),
  ),
  product: hostFunction('product', ['*iterables', 'repeat?: int'], (sources, times) =>
    stream(choose(repeated(sources.map(toList), times ?? 1).flat(), () => true)),
  ),
  permutations: hostFunction('permutations', ['iterable: list', 'r?: int'], (items, size) =>
    stream(choose(repeated(items, size ?? items.length), (position, before) => !before.includes(position))),
  ),
  combinations: hostFunction('combinations', ['iterable: list', 'r: int'], (items, size) =>
    stream(
      choose(
        repeated(items, size),
        (position, before) => position > (before.at(-1) ?? -1) && position + size - before.length <= items.length,
      ),
    ),
  ),
  combinations_with_replacement: hostFunction(
    'combinations_with_replacement',
    ['iterable: list', 'r: int'],
    (items, size) => stream(choose(repeated(items, size), (position, before) => position >= (before.at(-1) ?? 0))),
  ),
});
