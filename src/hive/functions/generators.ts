import { refuse } from '../refusal.ts';
import { arrayOf, INT, type HiveType } from '../types/type.ts';
import { cast } from '../values/sql.ts';
import { NULL, textValue, type Value } from '../values/value.ts';
import { arrayValue, elementOf, fieldOf } from './collections.ts';
import { any, constantOf, int, ofKind, text, typed, type HiveFunction } from './define.ts';
import { textAt } from './json.ts';
import { urlPart } from './urls.ts';

/** The columns that a table-generating function makes of one row. */
export interface Generated {
  readonly names: readonly string[];
  /** Arrays of the same length with a row for each element, or, if `isOneRow`, the values themselves. */
  readonly columns: readonly Value[];
  readonly isOneRow?: boolean;
  /** Whether a row is kept even if the arrays are empty. */
  readonly isOuter?: boolean;
}

export type Generator = HiveFunction<Generated>;

const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `${prefix}${at}`);

export function explode(collection: Value): Generated {
  const { sql, type } = collection;
  if (type.kind !== 'map') return { names: ['col'], columns: [collection] };
  const part = (name: string, element: HiveType): Value => ({ sql: `map_${name}(${sql})`, type: arrayOf(element) });
  return { names: ['key', 'value'], columns: [part('keys', type.key), part('values', type.value)] };
}

export function inline(structs: Value): Generated {
  const element = elementOf(structs);
  if (element.kind !== 'struct') refuse('inline takes an array of structs.');
  const names = element.fields.map(({ name }) => name);
  return { names, columns: names.map((name) => fieldOf(structs, name)) };
}

function posexplode(collection: Value): Generated {
  const { names, columns } = explode(collection);
  const positions = { sql: cast(`range(len(${columns[0]?.sql}))`, 'int[]'), type: arrayOf(INT) };
  return { names: ['pos', ...(names.length === 1 ? ['val'] : names)], columns: [positions, ...columns] };
}

const collection = ofKind('array', 'map');

export const GENERATORS: Readonly<Record<string, Generator>> = {
  explode: typed([collection], (_, value) => explode(value)),
  explode_outer: typed([collection], (_, value) => ({ ...explode(value), isOuter: true })),
  inline: typed([ofKind('array')], (_, value) => inline(value)),
  json_tuple: typed({ required: [text, text], rest: text }, (context, json, ...keys) => ({
    names: numbered('c', keys.length),
    isOneRow: true,
    columns: keys.map((key) => textAt(context, json, [{ key: constantOf(key, 'Each key', context) ?? '' }])),
  })),
  parse_url_tuple: typed({ required: [text, text], rest: text }, (context, url, ...parts) => ({
    names: numbered('c', parts.length),
    isOneRow: true,
    columns: parts.map((part) => {
      const name = constantOf(part, 'Each part', context) ?? '';
      return name.startsWith('QUERY:')
        ? urlPart(url, 'QUERY', textValue(name.slice('QUERY:'.length)))
        : urlPart(url, name);
    }),
  })),
  posexplode: typed([collection], (_, value) => posexplode(value)),
  posexplode_outer: typed([collection], (_, value) => ({ ...posexplode(value), isOuter: true })),
  stack: typed({ required: [int, any], rest: any }, (context, count, ...values) => {
    const height = Number(constantOf(count, 'The number of rows', context));
    if (!(height >= 1)) refuse('stack needs at least one row.');
    const names = numbered('col', Math.ceil(values.length / height));
    const column = (at: number): Value =>
      arrayValue(Array.from({ length: height }, (_, row) => values[row * names.length + at] ?? NULL));
    return { names, columns: names.map((_, at) => column(at)) };
  }),
};
