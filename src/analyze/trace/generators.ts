import type { Expression } from '../../sql/index.ts';
import { byName, itemOfList, literalText } from './functions.ts';
import { gap, spread, type TracedTable } from './table.ts';
import { anyOf, blend, computed, CONSTANT, converted, structField, type TracedValue } from './value.ts';

/** The columns of a function that gives rows. `width` is the number of aliases that the query has for them, or 0. */
export type GeneratorRule = (
  values: readonly TracedValue[],
  written: readonly Expression[],
  width: number,
) => TracedTable;

/** A list gives one column and a map two. Where nothing tells which it is, its fields can't be kept apart. */
const exploded: GeneratorRule = ([collection = CONSTANT], _, width) => {
  const isList = width === 0 ? collection.shape?.kind === 'list' : width === 1;
  return isList ? [{ name: 'col', value: itemOfList(collection) }] : [gap(blend([collection]))];
};

const explodedWithPosition: GeneratorRule = (values, written, width) => [
  { name: 'pos', value: blend(values, 'indirect') },
  ...exploded(values, written, Math.max(0, width - 1)),
];

const inlined: GeneratorRule = ([list = CONSTANT]) => spread(itemOfList(list));

const jsonKeys: GeneratorRule = ([json = CONSTANT, ...keys], [, ...written]) =>
  keys.map((value, index) => {
    const key = literalText(written[index]);
    return {
      name: `c${index}`,
      value: key === undefined ? blend([json, value]) : converted(structField(json, key), true),
    };
  });

/** `stack(2, a, b, c, d)` gives the rows (a, b) and (c, d). */
const stacked: GeneratorRule = ([, ...cells], [rows]) => {
  const width = rows?.kind === 'literal' ? Math.ceil(cells.length / Number(rows.value)) : NaN;
  if (!Number.isFinite(width)) return [gap(blend(cells))];
  return Array.from({ length: width }, (_, position) => ({
    name: `col${position}`,
    value: computed(anyOf(cells.filter((_cell, index) => index % width === position))),
  }));
};

export const SPARK_GENERATORS = byName<GeneratorRule>([
  ['explode explode_outer', exploded],
  ['posexplode posexplode_outer', explodedWithPosition],
  ['inline inline_outer', inlined],
  ['json_tuple', jsonKeys],
  ['stack', stacked],
]);
