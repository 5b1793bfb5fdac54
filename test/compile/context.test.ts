import { beforeAll, expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';

const project = new TestProject({
  'project.yml':
    'name: shop\ntimezone: Asia/Shanghai\nstart_date: 2024-02-29\nend_date: 2024-03-01\nvars: {sizes: [1], twice: "{{ 2 * 21 }}", nothing: null}',
  'models/items.sql': `{{ config(materialized='table', tags=['stock'], meta={'owner': 'sales'}) }}
    from (values (1, 'pen', 1.50::decimal(5,2), date '2024-01-31'), (2, null, 20, null)) as t(id, name, price, sold)`,
  'models/own.sql': `{{ config(schema='s', meta={'k': 1}) }}
    select '{{ this.schema }} {{ this.name }} {{ model.unique_id }} {{ config.get('materialized') }} {{ config.meta_get('k') }} {{ model.config.alias is defined }}' as text`,
});
project.env = { GREETING: 'hello', WH_ENV_SECRET_KEY: 'hunter2' };

beforeAll(() => project.ok('run'));

const ITEMS = "run_query('from ' ~ ref('items'))";

test.each([
  ['{{ run_date }} {{ run_date - 1 }} {{ 31 + run_date }}', '2024-03-01 2024-02-29 2024-04-01'],
  [
    `{{ (run_date - 1).format("'dt='yyyyMMdd") }} {{ run_date.strftime('%j') }} {{ run_date.year }}`,
    'dt=20240229 061 2024',
  ],
  [
    '{{ run_date.replace(day=31) + 1 }} {{ (run_date - modules.datetime.timedelta(days=7)).format("MM/dd") }}',
    '2024-04-01 02/23',
  ],
  [
    "{{ 'dt=' ~ run_date }} {{ run_date > '2024-02-29' }} {{ run_date == '2024-03-01' }} {{ run_date in ['2024-03-01'] }}",
    'dt=2024-03-01 True True True',
  ],
  [
    "{{ run_date.replace('-', '') }} {{ run_date | replace('-', '/') }} {{ '2024-03-02' > run_date }}",
    '20240301 2024/03/01 True',
  ],
  [
    "{% set c = graph.nodes['model.shop.items'].config %}{{ c.contract.enforced }} {{ c.alias }} {{ c.grants }}",
    'False None {}',
  ],
  [
    "{{ run_query('select 1 as a, 2 as a').column_names }} {{ fromyaml('[yes, 1.5]') }} {{ toyaml({'a': [1]}) }}",
    "('a', 'a_2') [True, 1.5] a:\n- 1",
  ],
  [
    '{{ is_first_day() }} {{ project_timezone }} {{ project_name }} {{ target.type }} {{ execute }}',
    'False Asia/Shanghai shop duckdb True',
  ],
  [
    "{{ var('twice') }} {{ var('unset', 'else') }} {{ var('nothing', 1) }} {{ var.has_var('sizes') }}",
    '42 else None True',
  ],
  [
    "{{ env_var('GREETING') }} {{ env_var('UNSET_ONE', 'else') }} {{ env_var('WH_ENV_SECRET_KEY') }}",
    'hello else *****',
  ],
  [
    "{{ ref('items').include(database=false) }} {{ ref('items').quote(schema=false).without_identifier() }}",
    '"main"."items" "warehouse".main',
  ],
  ["{{ api.Relation.create(schema='a', identifier='b\"c') }}", '"a"."b""c"'],
  [
    `{% set t = ${ITEMS} %}{{ t.columns[0].values() }} {{ t.rows[0].price }} {{ t[1]['name'] }} {{ t | length }}`,
    '(1, 2) 1.50 None 2',
  ],
  [`{{ ${ITEMS}.rows[0].sold.isoformat() }} {{ ${ITEMS}.column_names | join(',') }}`, '2024-01-31 id,name,price,sold'],
  [
    "{% call statement('s', fetch_result=true) %}select 7{% endcall %}{{ load_result('s').data }} {{ load_result('t') }}",
    '[(7,)] None',
  ],
  [
    "{% for c in adapter.get_columns_in_relation(ref('items')) %}{{ c.name }}:{{ c.dtype }}:{{ c.is_string() }} {% endfor %}",
    'id:INTEGER:False name:VARCHAR:True price:DECIMAL(12,2):False sold:DATE:False',
  ],
  [
    "{{ adapter.get_relation(none, 'main', 'items').is_table }} {{ adapter.get_relation(none, 'main', 'no') }}",
    'True None',
  ],
  [
    "{{ adapter.list_relations(none, 'main_s') | map(attribute='type') | list }} {{ adapter.check_schema_exists(none, 'main_s') }}",
    "['view'] True",
  ],
  [
    "{% for n in graph.nodes.values() if 'stock' in n.tags %}{{ n.name }} {{ n.meta.owner }}{% endfor %}",
    'items sales',
  ],
  [
    `{{ tojson({'a': [1, none]}) }} {{ fromjson('[1.0]') }} {{ fromjson('{', 'bad') }} {{ fromyaml('a: 1').a }}`,
    '{"a": [1, null]} [1.0] bad 1',
  ],
  [
    "{{ zip([1, 2], 'ab') }} {{ set([1, 1]) | list }} {{ local_md5('a')[:4] }} {{ flags.WHICH }}",
    "[(1, 'a'), (2, 'b')] [1] 0cc1 compile",
  ],
  [
    "{{ context['type_' ~ 'int']() }} {{ wh.type_int() }} {{ dbt.type_int() }} {{ render('{{ 1 + 1 }}') }}",
    'integer integer integer 2',
  ],
])('%s', async (template, expected) => {
  expect((await project.ok('compile --quiet --inline', template)).stdout.trim()).toBe(expected);
});

test('a model sees itself and its settings', async () => {
  expect(await project.values("from {{ ref('own') }}")).toEqual([['main_s own model.shop.own view 1 False']]);
});

test.each([
  ["{{ run_date.format('yyyymmdd') }}", '"mm" in the date pattern'],
  ["{{ exceptions.raise_compiler_error('Not today.') }}", 'Not today.'],
  ["{{ adapter.dispatch('absent')() }}", 'duckdb__absent or default__absent'],
  ["{{ env_var('UNSET_ONE') }}", "UNSET_ONE isn't set"],
  ['{{ ref(1) }}', 'ref() takes the name'],
  ["{{ ref('items').constructor.name }}", 'constructor'],
])('%s is refused', async (template, message) => {
  expect(await project.wh('compile --inline', template)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("dbt's cross-database macros give dbt's results", async () => {
  const cases = {
    [`dateadd('month', 1, "date '2024-01-31'")`]: '2024-02-29 00:00:00',
    [`dateadd('quarter', '1 - 2', "date '2024-01-01'")`]: '2023-10-01 00:00:00',
    [`datediff("'2024-03-02'", "'2024-03-03'", 'week')`]: '1',
    [`datediff("'2024-03-03'", "'2024-03-09'", 'week')`]: '0',
    [`datediff("'2023-12-31'", "'2024-01-01'", 'year')`]: '1',
    [`last_day("date '2024-02-10'", 'quarter')`]: '2024-03-31',
    [`date(2024, 3, 1)`]: '2024-03-01',
    [`split_part("'a|b'", "'|'", -1)`]: 'b',
    [`split_part("'a|b'", "'|'", 3)`]: null,
    [`concat(["'a'", 1])`]: 'a1',
    [`hash(1)`]: 'c4ca4238a0b923820dcc509a6f75849b',
    [`position("'b'", "'ab'")`]: '2',
    [`right("'abc'", 2)`]: 'bc',
    [`replace("'ab'", "'a'", "'c'")`]: 'cb',
    [`string_literal(escape_single_quotes("it's"))`]: "it's",
    [`safe_cast("'x'", type_int())`]: null,
    [`cast(1, type_numeric())`]: '1.000000',
    [`array_concat(array_append(array_construct([]), 1), array_construct([2]))`]: '[1, 2]',
    [`listagg("'a'", "'-'", 'order by 1 + 1', 1)`]: 'a',
  };
  const [row] = await project.values(
    `select ${Object.keys(cases)
      .map((call, index) => `(select {{ dbt.${call} }})::text as c${index}`)
      .join(', ')}`,
  );
  expect(row).toEqual(Object.values(cases));
  expect(
    await project.values(
      `select count(*) from ({{ dbt.date_spine('day', "date '2024-02-27'", "date '2024-03-01'") }})`,
    ),
  ).toEqual([[3]]);
});
