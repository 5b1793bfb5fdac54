import type { Expression } from '../../sql/index.ts';
import { itemShape } from './shape.ts';
import { rowOf, sameName, spread } from './table.ts';
import {
  anyOf,
  blend,
  computed,
  CONSTANT,
  converted,
  firstOf,
  structField,
  withShape,
  type TracedValue,
} from './value.ts';

/** A function's result, from the values of its arguments and how they were written. */
export type FunctionRule = (values: readonly TracedValue[], written: readonly Expression[]) => TracedValue;

/** The text of a string literal. */
export function literalText(expression: Expression | undefined): string | undefined {
  return expression?.kind === 'literal' && expression.type === 'string' ? expression.value : undefined;
}

const counted: FunctionRule = (values) => blend(values, 'indirect');

const either: FunctionRule = (values) => computed(anyOf(values));

/** The first argument is the result, and the others only say which row or item. */
const chosen: FunctionRule = ([first = CONSTANT, ...rest]) => computed(anyOf([first, blend(rest, 'indirect')]));

/** `lag(value, offset, default)`. A named argument may be the default wherever it stands. */
const shifted: FunctionRule = (values, written) => {
  const defaults = values.filter((_, index) => index > 1 || written[index]?.kind === 'named');
  return computed(anyOf([chosen(values, written), ...defaults]));
};

/** Given one argument more than its `usual` number, it gives a list of the best values. */
const best =
  (usual: number): FunctionRule =>
  (values, written) =>
    values.length > usual ? listOfAny([chosen(values, written)]) : chosen(values, written);

const reshaped: FunctionRule = (values, written) => withShape(either(values, written), undefined);

export function listOfAny(values: readonly TracedValue[]): TracedValue {
  const item = computed(anyOf(values));
  return withShape(item, { kind: 'list', item: item.shape });
}

export function itemOfList(list: TracedValue): TracedValue {
  return withShape(computed(list), itemShape(list.shape));
}

export const packed: FunctionRule = (values, written) => {
  const names = written.map((field) =>
    field.kind === 'named' ? field.name.text : field.kind === 'column' ? field.path.at(-1)?.text : undefined,
  );
  return structOf(names, values);
};

/** Spark's `named_struct('a', x, 'b', y)`. */
const packedInPairs: FunctionRule = (values, written) => {
  const names = written.filter((_, index) => index % 2 === 0).map(literalText);
  if (!names.every(Boolean)) return blend(values);
  return structOf(
    names,
    values.filter((_, index) => index % 2 === 1),
  );
};

function structOf(names: readonly (string | undefined)[], values: readonly TracedValue[]): TracedValue {
  return names.every(Boolean) ? rowOf(values.map((value, index) => ({ name: names[index], value }))) : blend(values);
}

const extended: FunctionRule = ([struct = CONSTANT, ...values], [, ...written]) => {
  const added = values.map((value, index) => {
    const field = written[index];
    return { name: field?.kind === 'named' ? field.name.text : '', value };
  });
  const fields = spread(struct).map((field) => added.find(({ name }) => sameName(name, field.name)) ?? field);
  return computed(rowOf([...fields, ...added.filter((field) => !fields.includes(field))]));
};

export const subscripted: FunctionRule = (values, written) => {
  const [container = CONSTANT, ...rest] = values;
  const key = literalText(written[1]);
  if (key !== undefined) return /^[$/]/.test(key) ? jsonPart(values, written) : structField(container, key);
  const isItem = container.shape?.kind === 'list' || isNumber(written[1]);
  return isItem ? anyOf([itemOfList(container), blend(rest)]) : blend(values);
};

function isNumber(index: Expression | undefined): boolean {
  return index?.kind === 'unary' ? isNumber(index.operand) : index?.kind === 'literal';
}

/** Only a plain path, such as `name` or `$.users[0].name`, is followed. */
export const jsonPart: FunctionRule = (values, written) => {
  const [json = CONSTANT] = values;
  const path = literalText(written[1]) ?? '';
  if (!/^(?:[a-z_]\w*|\$(?:\.\w+|\."\w+"|\[\d+\]|\['\w+'\])*)$/i.test(path)) return blend(values);
  const keys = path.replace(/^\$|\[\d+\]/g, '').match(/\w+/g) ?? [];
  const part = converted(keys.reduce(structField, json), true);
  return /\[\d/.test(path) ? computed(part) : part;
};

const joined: FunctionRule = (values, written) =>
  values.every(({ shape }) => shape?.kind === 'list') ? either(values, written) : blend(values);

/** From lists of names with spaces between them. */
export function byName<Rule>(rules: readonly (readonly [names: string, rule: Rule])[]): ReadonlyMap<string, Rule> {
  return new Map(rules.flatMap(([names, rule]) => names.split(' ').map((name) => [name, rule] as const)));
}

const SHARED: readonly (readonly [string, FunctionRule])[] = [
  ['count count_if approx_count_distinct regr_count grouping grouping_id', counted],
  ['min max', best(1)],
  ['first last any_value first_value last_value nth_value', chosen],
  ['lag lead', shifted],
  ['min_by max_by', best(2)],
  ['coalesce ifnull', firstOf],
  ['array_distinct array_sort', either],
  ['concat', joined],
  ['to_json from_json flatten', reshaped],
  ['array_agg', listOfAny],
];

export const DUCKDB_FUNCTIONS = byName<FunctionRule>([
  ...SHARED,
  ['countif', counted],
  ['arbitrary', chosen],
  ['arg_min arg_max argmin argmax arg_min_null arg_max_null', best(2)],
  ['list_concat array_concat list_cat list_distinct list_sort list_reverse_sort list_reverse array_reverse', either],
  ['row_to_json json json_transform from_json_strict json_transform_strict', reshaped],
  ['list list_value array_value list_pack', listOfAny],
  ['unnest unlist', ([list = CONSTANT]) => itemOfList(list)],
  ['struct_pack', packed],
  ['struct_insert struct_update', extended],
  ['struct_extract array_extract list_extract list_element', subscripted],
  ['json_extract json_extract_string json_extract_path json_extract_path_text', jsonPart],
]);

export const SPARK_FUNCTIONS = byName<FunctionRule>([
  ...SHARED,
  ['nvl', firstOf],
  ['sort_array array_union array_compact', either],
  ['array collect_list collect_set', listOfAny],
  ['struct', packed],
  ['named_struct', packedInPairs],
  ['element_at try_element_at get', subscripted],
  ['get_json_object', jsonPart],
]);

export function aggregateKind(name: string): 'sum' | 'other' | undefined {
  if (/^(?:sum|avg|mean)$/.test(name)) return 'sum';
  return /^(?:min|max|median|first|last|any_value|list|array_agg|string_agg|listagg|collect_list|collect_set)$/.test(
    name,
  )
    ? 'other'
    : undefined;
}
