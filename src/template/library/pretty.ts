import { joinWithinLimit, visiting } from '../limits.ts';
import { Tuple } from '../values/collections.ts';
import { compare } from '../values/compare.ts';
import { repr } from '../values/repr.ts';
import { isDict, type Value } from '../values/value.ts';

const WIDTH = 80;

/** Python's `pprint.pformat`: keys in order, and an item a line where the whole doesn't fit. */
export function pretty(value: Value): string {
  return layOut(withSortedKeys(value), 0, 0);
}

function withSortedKeys(value: Value): Value {
  if (Array.isArray(value)) return visiting(() => value.map(withSortedKeys));
  if (!isDict(value)) return value;
  const entries = [...value].sort(([a], [b]) => compare(a, b));
  return visiting(() => new Map(entries.map(([key, item]) => [key, withSortedKeys(item)])));
}

/** `closers` is the room to leave for what follows on the last line. */
function layOut(value: Value, column: number, closers: number): string {
  const flat = repr(value);
  const entries = column + flat.length + closers > WIDTH ? labelled(value) : [];
  if (entries.length === 0) return flat;
  const end = value instanceof Tuple && entries.length === 1 ? ',)' : flat.slice(-1);
  const lines = joinWithinLimit(
    entries.entries(),
    `,\n${' '.repeat(column + 1)}`,
    ([index, [label, item]]) =>
      label + layOut(item, column + 1 + label.length, index === entries.length - 1 ? closers + end.length : 1),
  );
  return flat.slice(0, 1) + lines + end;
}

function labelled(value: Value): [label: string, item: Value][] {
  if (isDict(value)) return Array.from(value, ([key, item]) => [`${repr(key)}: `, item]);
  const items = value instanceof Tuple ? value.items : Array.isArray(value) ? value : [];
  return items.map((item) => ['', item]);
}
