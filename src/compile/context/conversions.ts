import { hash } from 'node:crypto';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { parseYamlValue, yamlText } from '../../project/yaml-values.ts';
import {
  hostFunction,
  iterate,
  jsonDumps,
  jsonLoads,
  toList,
  Tuple,
  ValueSet,
  type Value,
} from '../../template/index.ts';
import { isStrict } from '../setup.ts';
import type { RenderScope } from './scope.ts';

/** dbt's converters give their `default` for what they can't convert. */
function orElse(fallback: Value | undefined, convert: () => Value): Value {
  try {
    return convert();
  } catch (error) {
    if (error instanceof WhError) return fallback ?? null;
    throw error;
  }
}

function zip(iterables: readonly Value[]): Value {
  const lists = iterables.map((iterable) => toList(iterable));
  const length = lists.length === 0 ? 0 : Math.min(...lists.map((list) => list.length));
  return Array.from({ length }, (_, index) => new Tuple(lists.map((list) => list[index] ?? null)));
}

export const CONVERSIONS: Readonly<Record<string, (scope: RenderScope) => Value>> = {
  fromjson: () =>
    hostFunction('fromjson', ['string: str', 'default?'], (text, fallback) => orElse(fallback, () => jsonLoads(text))),
  tojson: () =>
    hostFunction('tojson', ['value', 'default?', 'sort_keys?: bool'], (value, fallback, sortKeys = false) =>
      orElse(fallback, () => jsonDumps(value, { sortKeys })),
    ),
  fromyaml: ({ setup, phase }) =>
    hostFunction('fromyaml', ['value: str', 'default?'], (text, fallback) =>
      orElse(fallback, () => parseYamlValue({ path: 'fromyaml', text }, !isStrict(setup, phase.packageName))),
    ),
  toyaml: () =>
    hostFunction('toyaml', ['value', 'default?', 'sort_keys?: bool'], (value, _fallback, sortKeys = false) =>
      yamlText(value, sortKeys),
    ),
  set: () =>
    hostFunction('set', ['value?', 'default?'], (value = [], fallback) =>
      orElse(fallback, () => new ValueSet(iterate(value))),
    ),
  set_strict: () => hostFunction('set_strict', ['value'], (value) => new ValueSet(iterate(value))),
  zip: () =>
    hostFunction('zip', ['*args', 'default?'], (iterables, fallback) => orElse(fallback, () => zip(iterables))),
  zip_strict: () => hostFunction('zip_strict', ['*args'], zip),
  local_md5: () => hostFunction('local_md5', ['value: str'], (text) => hash('md5', text)),
  diff_of_two_dicts: () =>
    hostFunction('diff_of_two_dicts', ['dict_a: dict', 'dict_b: dict'], (first, second) => {
      const folded = (value: Value): Value => (typeof value === 'string' ? value.toLowerCase() : value);
      const known = new Map([...second].map(([key, items]) => [folded(key), toList(items).map(folded)]));
      const rest = [...first].map(([key, items]): [Value, Value[]] => [
        key,
        toList(items).filter((item) => !known.get(folded(key))?.includes(folded(item))),
      ]);
      return new Map(rest.filter(([, items]) => items.length > 0));
    }),
};
