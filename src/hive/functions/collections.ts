import { refuse } from '../refusal.ts';
import { commonType } from '../types/common.ts';
import { duckdbType } from '../types/duckdb.ts';
import {
  arrayOf,
  BOOLEAN,
  INT,
  isInteger,
  isNested,
  mapOf,
  STRING,
  typeName,
  VOID,
  type HiveType,
} from '../types/type.ts';
import { comparable, sortKey } from '../values/compare.ts';
import { convert } from '../values/convert.ts';
import { cast, filterList, mapList, quoteName, quoteText, share, when } from '../values/sql.ts';
import { numberValue, type Value } from '../values/value.ts';
import { any, constantOf, int, ofKind, result, text, typed, type Functions, type HiveFunction } from './define.ts';

const array = ofKind('array');
const map = ofKind('map');

export function elementOf({ type }: Value): HiveType {
  return type.kind === 'array' ? type.element : VOID;
}

/** With nothing to go by, Hive takes strings. */
function memberType(members: readonly Value[]): HiveType {
  const type = commonType(members.map((member) => member.type));
  return type.kind === 'void' ? STRING : type;
}

export function arrayValue(items: readonly Value[]): Value {
  const element = memberType(items);
  const type = arrayOf(element);
  const list = `[${items.map((item) => convert(item, element).sql).join(', ')}]`;
  return { sql: items.length === 0 ? cast(list, duckdbType(type)) : list, type };
}

/** A key that comes again keeps its first place and takes its last value. DuckDB would refuse it, or a NULL key. */
export function mapFromEntries(entries: string, keep: 'first' | 'last' = 'last'): string {
  return share([entries], (list) =>
    share([mapList(list, (entry) => `${entry}.key`)], (keys) => {
      const kept = (key: string): string =>
        keep === 'last' ? `-list_position(list_reverse(${keys}), ${key})` : `list_position(${keys}, ${key})`;
      const firsts = filterList(keys, (key, at) => `${key} is not null and list_position(${keys}, ${key}) = ${at}`);
      const distinct = mapList(firsts, (key) => `${list}[${kept(key)}]`);
      return `map_from_entries(${when(`list_unique(${keys}) = len(${keys})`, list, distinct)})`;
    }),
  );
}

const mapValue = typed({ rest: any }, (_, ...args): Value => {
  if (args.length % 2 === 1) refuse('map takes keys and values in pairs.');
  const [keys, values] = [
    arrayValue(args.filter((_item, at) => at % 2 === 0)),
    arrayValue(args.filter((_item, at) => at % 2 === 1)),
  ];
  const type = mapOf(elementOf(keys), elementOf(values));
  const constants = new Set(
    args.filter((key, at) => at % 2 === 0 && key.constant).map((key) => convert(key, elementOf(keys)).constant),
  );
  if (constants.size === args.length / 2 && !constants.has(undefined))
    return { sql: `map(${keys.sql}, ${values.sql})`, type };
  const entries = mapList(`list_zip(${keys.sql}, ${values.sql})`, (pair) => `{key: ${pair}[1], value: ${pair}[2]}`);
  return { sql: mapFromEntries(entries), type };
});

function structValue(fields: readonly (readonly [name: string, value: Value])[]): Value {
  const named = fields.map(([name, value]) => ({
    name: name.toLowerCase(),
    value: value.type.kind === 'void' ? convert(value, STRING) : value,
  }));
  if (new Set(named.map(({ name }) => name)).size < named.length) refuse('A struct has two fields of the same name.');
  return {
    sql: `{${named.map(({ name, value }) => `${quoteName(name)}: ${value.sql}`).join(', ')}}`,
    // A NULL field stays without a type, so that the struct can still go with any other.
    type: { kind: 'struct', fields: fields.map(([name, { type }]) => ({ name: name.toLowerCase(), type })) },
  };
}

export function positionalStruct(values: readonly Value[]): Value {
  return structValue(values.map((value, at) => [`col${at + 1}`, value]));
}

/** A struct's field, or that field of every struct in an array. */
export function fieldOf(value: Value, name: string): Value {
  const { sql, type } = value;
  if (type.kind === 'array' && type.element.kind === 'struct') {
    const inner = (struct: string): Value => fieldOf({ sql: struct, type: type.element }, name);
    return { sql: mapList(sql, (struct) => inner(struct).sql), type: arrayOf(inner('').type) };
  }
  const field = type.kind === 'struct' ? type.fields.find((each) => each.name === name.toLowerCase()) : undefined;
  if (!field) refuse(`There is no field ${name} in ${typeName(type)}.`);
  return { sql: `struct_extract(${sql}, ${quoteText(field.name)})`, type: field.type };
}

/** `array[0]` or `map[key]`, and NULL if there is none. */
export function subscript(collection: Value, index: Value): Value {
  const { sql, type } = collection;
  if (type.kind === 'map') return { sql: `${sql}[${convert(index, type.key).sql}]`, type: type.value };
  if (type.kind !== 'array') refuse(`Only an array or a map takes [ ], and this is ${typeName(type)}.`);
  if (!isInteger(index.type) && index.type.kind !== 'void')
    refuse(`An array's index is an integer, and this is ${typeName(index.type)}.`);
  const position =
    index.constant && Number(index.constant) >= 0
      ? String(Number(index.constant) + 1)
      : share([convert(index, INT).sql], (at) => when(`${at} >= 0`, `${at}::bigint + 1`));
  return { sql: `${sql}[${position}]`, type: type.element };
}

function sorted(list: Value, key: (element: Value) => string, isAscending: boolean): Value {
  const order = isAscending ? "'asc', 'nulls first'" : "'desc', 'nulls last'";
  const type = elementOf(list);
  if (!isNested(type)) return { sql: `list_sort(${list.unordered ?? list.sql}, ${order})`, type: list.type };
  return result(
    list.type,
    [list],
    (all) => `list_select(${all}, list_grade_up(${mapList(all, (sql) => key({ sql, type }))}, ${order}))`,
  );
}

/** Each value once, in the order in which they first come. */
export function distinctInOrder(sql: string): string {
  return share([sql], (list) =>
    share([`list_distinct(${list})`], (values) => {
      const few = mapList(values, (value) => `list_position(${list}, ${value})`);
      // Looking each one up would take quadratic time, so many are found by sorting.
      const many = share([`list_grade_up(${list})`], (order) => {
        const runs = `list_zip(list_select(${list}, ${order}), list_prepend(null, list_select(${list}, ${order})), ${order}, true)`;
        return mapList(
          filterList(runs, (run) => `${run}[1] is distinct from ${run}[2] and ${run}[1] is not null`),
          (run) => `${run}[3]`,
        );
      });
      const nulls = `if(list_count(${list}) < len(${list}), [list_position(${list}, null)], [])`;
      return `list_select(${list}, list_sort(list_concat(${when(`len(${values}) <= 200`, few, many)}, ${nulls})))`;
    }),
  );
}

/** Spark's functions of two arrays as sets. */
function setFunction(members: (a: string, b: string) => string): HiveFunction {
  return typed([array, array], (_, left, right) => {
    const type = commonType([left.type, right.type]);
    return result(type, [convert(left, type), convert(right, type)], (a, b) =>
      when(`${a} is not null and ${b} is not null`, distinctInOrder(members(a, b))),
    );
  });
}

const size = typed([ofKind('array', 'map', 'void')], (_, { sql, unordered, type }) =>
  type.kind === 'void'
    ? numberValue('-1', INT)
    : {
        sql: cast(`coalesce(${type.kind === 'map' ? 'cardinality' : 'len'}(${unordered ?? sql})::bigint, -1)`, 'int'),
        type: INT,
      },
);

function mapParts(part: 'key' | 'value'): HiveFunction {
  return typed([map], (_, { sql, type }) => ({
    sql: `coalesce(map_${part}s(${sql}), [])`,
    type: arrayOf(type.kind === 'map' ? type[part] : VOID),
  }));
}

export const COLLECTION_FUNCTIONS: Functions = {
  array: typed({ rest: any }, (_, ...items) => arrayValue(items)),
  array_contains: typed([array, any], ({ timeZone }, list, sought) => {
    const [{ type }, value] = comparable({ sql: 'null', type: elementOf(list) }, sought, timeZone);
    const elements = convert({ sql: list.unordered ?? list.sql, type: list.type }, arrayOf(type));
    return { sql: `coalesce(list_contains(${elements.sql}, ${value.sql}), false)`, type: BOOLEAN };
  }),
  array_distinct: typed([array], (_, list) => ({ sql: distinctInOrder(list.sql), type: list.type })),
  array_except: setFunction((a, b) => filterList(a, (item) => `list_position(${b}, ${item}) is null`)),
  array_intersect: setFunction((a, b) => filterList(a, (item) => `list_position(${b}, ${item}) is not null`)),
  array_join: typed([array, text], (context, list, separator) => {
    constantOf(separator, 'The separator', context);
    return result(
      STRING,
      [convert(list, arrayOf(STRING))],
      (all) => `array_to_string(${filterList(all, (item) => `${item} is not null`)}, ${separator.sql})`,
    );
  }),
  array_max: typed([array], (_, list) => ({ sql: `list_max(${list.sql})`, type: elementOf(list) })),
  array_min: typed([array], (_, list) => ({ sql: `list_min(${list.sql})`, type: elementOf(list) })),
  array_union: setFunction((a, b) => `list_concat(${a}, ${b})`),
  cardinality: size,
  element_at: typed([ofKind('array', 'map'), any], (context, collection, key) =>
    collection.type.kind === 'map'
      ? subscript(collection, key)
      : { sql: `${collection.sql}[${int(key, context).sql}]`, type: elementOf(collection) },
  ),
  index: typed([any, any], (_, collection, index) => subscript(collection, index)),
  map: mapValue,
  map_keys: mapParts('key'),
  map_values: mapParts('value'),
  named_struct: typed({ required: [any, any], rest: any }, (context, ...args) => {
    if (args.length % 2 === 1) refuse('named_struct takes names and values in pairs.');
    return structValue(
      args.flatMap((value, at) =>
        at % 2 === 1 ? [[constantOf(args[at - 1] ?? value, 'Each name', context) ?? '', value] as const] : [],
      ),
    );
  }),
  size,
  sort_array: typed({ required: [array], optional: [any] }, (context, list, ascending) =>
    sorted(list, sortKey, !ascending || constantOf(ascending, 'The order', context) === 'true'),
  ),
  sort_array_by: typed({ required: [array, text], rest: text }, (context, list, ...args) => {
    const names = args.map((name) => constantOf(name, 'Each field', context) ?? '');
    const direction = /^(?:asc|desc)$/i.test(names.at(-1) ?? '') ? names.pop() : 'asc';
    return sorted(
      list,
      (struct) => sortKey(positionalStruct(names.map((name) => fieldOf(struct, name)))),
      direction?.toLowerCase() === 'asc',
    );
  }),
  struct: typed({ required: [any], rest: any }, (_, ...values) => positionalStruct(values)),
};
