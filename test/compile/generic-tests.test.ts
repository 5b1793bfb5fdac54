import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { asDbt, compile } from './compiled.ts';

const IDS = [
  'test.shop.accepted_values_orders_status__placed__it_s_shipped__1_5__True__completed_____returned_to_the_sender.b62e55dc74',
  'test.shop.has_id.a65be0f6a5',
  'test.shop.relationships_orders_status__id__source_raw_users_.c04fdcbe4c',
  'test.shop.source_not_null_raw_users_id.ef1126e96d',
  'test.shop.unique_orders__Order_Id_.b541332632',
];

test('tests have the names, ids and aliases that dbt gives them', async () => {
  const shop = await compile({
    ...asDbt(),
    'models/orders.sql': 'select 1',
    'models/schema.yml': `
sources: [{name: raw, tables: [{name: users, columns: [{name: id, data_tests: [not_null]}]}]}]
models:
  - name: orders
    columns:
      - {name: Order Id, quote: true, data_tests: [unique, {not_null: {name: has_id}}]}
      - name: status
        data_tests:
          - accepted_values: {arguments: {values: [placed, "it's shipped", 1.5, true, completed, 已退货, returned_to_the_sender]}}
          - relationships: {arguments: {to: "source('raw', 'users')", field: id}, config: {where: "id > 0"}}`,
  });
  expect(shop.ids.filter((id) => id.startsWith('test.'))).toEqual(IDS);
  expect(shop.table(IDS[0]!)).toBe('main_dbt_test__audit.accepted_values_orders_004c6782e40da9266ed433bd63d23708');
});

test("a wh project keeps every letter in a test's name, and a long name still gets a file", async () => {
  const values = Array.from({ length: 100 }, (_, index) => `value${index}`).join(', ');
  const project = new TestProject({
    'models/a.sql': 'select 1',
    'models/a.yml': `models: [{name: a, columns: [{name: 年龄, data_tests: [unique, {accepted_values: {values: [${values}]}}]}]}]`,
  });
  await project.ok('compile');
  expect(readdirSync(project.path('target/compiled/shop/models/a.yml'))).toEqual([
    expect.stringMatching(/^accepted_values_a_\w{32}\.sql$/),
    'unique_a_年龄.sql',
  ]);
});

test.each([
  ['not_null: {column_name: id}', { kind: 'row' }],
  ['expression: {expression: a < b}', { kind: 'row' }],
  [`relationships: {column_name: id, to: "ref('b')", field: id}`, { kind: 'row' }],
  [`not_null: {column_name: id, config: {where: "dt = '{{ run_date }}'"}}`, { kind: 'row' }],
  ['unique: {column_name: id}', { kind: 'group', columns: ['id'] }],
  [`unique_combination: {columns: [dt, '"Order Id"']}`, { kind: 'group', columns: ['dt', 'Order Id'] }],
  ['unique: {column_name: lower(id)}', { kind: 'table' }],
  ['row_count: {min: 1}', { kind: 'day' }],
  [`relationships: {column_name: boss, to: "ref('a')", field: id}`, { kind: 'table' }],
  [`not_null: {column_name: id, config: {error_if: '> 10'}}`, { kind: 'table' }],
  [`not_null: {column_name: id, config: {where: 'dt = (select max(dt) from a)'}}`, { kind: 'table' }],
  ['accepted_values: {column_name: id, values: [1]}', { kind: 'table' }],
  ['own: {}', { kind: 'table' }],
])('%s needs to see %j', async (declaration, scope) => {
  const shop = await compile({
    'models/a.sql': '',
    'models/b.sql': '',
    'macros/own.sql':
      '{% test own(model) %}{% endtest %}{% macro default__test_accepted_values(a, b, c, d) %}{% endmacro %}',
    'models/a.yml': `models: [{name: a, data_tests: [{${declaration}}]}]`,
  });
  expect(shop.workspace.graph.order.find(({ kind }) => kind === 'test')).toMatchObject({ scope });
});

test("a test's arguments are templates, its YAML outranks its macro, and it can be given a batch", async () => {
  const shop = await compile(
    {
      'models/a.sql': '',
      'models/b.sql': '',
      'tests/generic/own.sql': `{% test own(model, other, limits) %}{{ config(severity='warn', limit=5) }}
        {{ model }} | {{ other.name }} | {{ limits }}{% endtest %}`,
      'models/a.yml': `
models:
  - name: a
    data_tests:
      - own:
          name: mine
          arguments: {other: "ref('b')", limits: ["{{ var('most') }}", "{{ 'x' ~ 1 }}"]}
          config: {limit: "{{ var('most') }}", where: "dt = '{{ run_date }}' -- today"}`,
    },
    { vars: 'most: 7' },
  );
  expect(shop.node('mine')).toMatchObject({
    config: { severity: 'warn', limit: 7 },
    reads: { runDate: true },
    parents: ['model.shop.b', 'model.shop.a'],
  });
  expect(await shop.sql('mine', { subject: 'batch' })).toBe(
    "(select * from batch where dt = '2024-03-01' -- today ) | b | [7, 'x1']",
  );
});

test("each of the library's tests counts exactly the rows at fault", async () => {
  const cases = {
    'unique: {column_name: id': 1,
    'not_null: {column_name: id': 2,
    'not_null: {column_name: id, config: {where: n = 4}': 1,
    [`accepted_values: {column_name: word, values: ["it's"]`]: 1,
    'accepted_values: {column_name: n, values: [1, 2], quote: false': 2,
    [`relationships: {column_name: n, to: "ref('a')", field: id`]: 3,
    'unique_combination: {columns: [id, word]': 2,
    'expression: {expression: n > id': 1,
    [`expression: {column_name: n, expression: '>= 3'`]: 2,
    'row_count: {min: 4, max: 4': 0,
    'row_count: {max: 3': 1,
  };
  const project = new TestProject({
    'models/a.sql': "from (values (1, 1, 'it''s'), (1, 2, 'it''s'), (null, 3, 'x'), (null, 4, 'x')) as t(id, n, word)",
  });
  await project.ok('run');
  const tests = Object.keys(cases).map((declaration, index) => `{${declaration}, name: t${index}}}`);
  project.write({ 'models/a.yml': `models: [{name: a, data_tests: [${tests.join(', ')}]}]` });
  await project.wh('test');
  const { results } = JSON.parse(project.read('target/run_results.json')) as {
    results: { unique_id: string; failures: number }[];
  };
  const failures = tests.map(
    (_, index) => results.find((result) => result.unique_id.includes(`.t${index}.`))?.failures,
  );
  expect(failures).toEqual(Object.values(cases));
});
