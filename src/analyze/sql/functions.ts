import { textOf, type Expression } from '../../engine/duckdb/scratch-syntax.ts';
import { itemShape } from './shape.ts';
import { rowOf, sameName, spread } from './table.ts';
import { anyOf, blend, CONSTANT, fieldOf, withShape, type Value } from './value.ts';

/** A function's result, from the values of its arguments and how they were written. */
type Rule = (values: readonly Value[], written: readonly Expression[]) => Value;

const counted: Rule = (values) => blend(values, 'indirect');

/** The first argument is the result, and the others only say which row or item. */
const chosen: Rule = ([first = CONSTANT, ...rest]) => anyOf([first, blend(rest, 'indirect')]);

/** Given one argument more than its `usual` number, it gives a list of the best values. */
const best =
  (usual: number): Rule =>
  (values, written) =>
    values.length > usual ? listed([chosen(values, written)], written) : chosen(values, written);

const unshaped =
  (rule: Rule): Rule =>
  (values, written) =>
    withShape(rule(values, written), undefined);

const listed: Rule = (values) => {
  const item = anyOf(values);
  return withShape(item, { kind: 'list', item: item.shape });
};

const unlisted: Rule = ([list = CONSTANT]) => withShape(list, itemShape(list.shape));

const packed: Rule = (values, written) => {
  const names = written.map(({ alias, column_names }) => alias ?? column_names?.at(-1) ?? '');
  return names.includes('') ? blend(values) : rowOf(values.map((value, index) => ({ name: names[index], value })));
};

const extended: Rule = ([struct = CONSTANT, ...values], written) => {
  const added = values.map((value, index) => ({ name: written[index + 1]?.alias ?? '', value }));
  const fields = spread(struct).map((field) => added.find(({ name }) => sameName(name, field.name)) ?? field);
  return rowOf([...fields, ...added.filter((field) => !fields.includes(field))]);
};

const subscripted: Rule = (values, written) => {
  const [container = CONSTANT, ...rest] = values;
  const key = textOf(written[1]);
  if (key !== undefined)
    return key.startsWith('$') || key.startsWith('/') ? jsonPart(values, written) : fieldOf(container, key);
  const isItem = container.shape?.kind === 'list' || written[1]?.class === 'CONSTANT';
  return isItem ? anyOf([unlisted(values, written), blend(rest)]) : blend(values);
};

/** Only a plain path, such as `name` or `$.users[0].name`, is followed. */
export function jsonPart(values: readonly Value[], written: readonly Expression[]): Value {
  const [json = CONSTANT] = values;
  const path = textOf(written[1]) ?? '';
  if (!/^(?:[a-z_]\w*|\$(?:\.\w+|\."\w+"|\[\d+\])*)$/i.test(path)) return blend(values);
  const keys = path.replace(/^\$|\[\d+\]|"/g, '').split('.');
  return withShape(keys.filter(Boolean).reduce(fieldOf, json), undefined);
}

const RULES: readonly (readonly [names: string, rule: Rule])[] = [
  ['count count_if countif approx_count_distinct regr_count grouping_function', counted],
  ['min max', best(1)],
  ['first last any_value arbitrary first_value last_value nth_value lag lead', chosen],
  ['arg_min arg_max argmin argmax min_by max_by arg_min_null arg_max_null', best(2)],
  ['operator_coalesce ifnull list_concat array_concat list_cat', anyOf],
  ['list_distinct array_distinct list_sort array_sort list_reverse_sort list_reverse array_reverse', anyOf],
  ['to_json row_to_json json from_json json_transform from_json_strict json_transform_strict flatten', unshaped(anyOf)],
  ['list array_agg list_value array_value list_pack array_constructor', listed],
  ['unnest unlist', unlisted],
  ['struct_pack', packed],
  ['struct_insert struct_update', extended],
  ['struct_extract array_extract list_extract list_element', subscripted],
  ['->> json_extract json_extract_string json_extract_path json_extract_path_text', jsonPart],
];

let rules: ReadonlyMap<string, Rule> | undefined;

/** A function without a rule is made of all its arguments. Operators go by their type, in lower case. */
export function applyFunction(name: string, values: readonly Value[], written: readonly Expression[]): Value {
  rules ??= new Map(RULES.flatMap(([names, rule]) => names.split(' ').map((each) => [each, rule] as const)));
  return rules.get(name)?.(values, written) ?? blend(values);
}

export function aggregateKind(name: string): 'sum' | 'other' | undefined {
  if (/^(?:sum|avg|mean)$/.test(name)) return 'sum';
  return /^(?:min|max|median|first|last|any_value|list|array_agg|string_agg)$/.test(name) ? 'other' : undefined;
}

export function lambdaKind(name: string): 'transform' | 'filter' | 'reduce' | undefined {
  const verb = /^(?:list_|array_)?(transform|apply|filter|reduce)$/.exec(name)?.[1];
  return verb === 'filter' || verb === 'reduce' ? verb : verb ? 'transform' : undefined;
}
