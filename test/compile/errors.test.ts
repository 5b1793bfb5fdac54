import { expect, test } from 'vitest';
import type { Files } from '../support/project.ts';
import { asDbt, compile, faultsOf } from './compiled.ts';

test('faults of every kind are reported together, each once and at its line', async () => {
  const faults = await faultsOf(
    compile({
      'models/orders.sql': 'select 1',
      'models/a.sql': "select *\nfrom {{ ref('order') }}",
      'models/b.sql': 'select\n  {{ mask_nam("x") }}',
      'models/c.sql': 'select {% if %}',
      'models/d.sql': "{{ config(\n  tags='x',\n  materialised='table'\n) }}",
      'models/e.sql': "select {{ var('unset') }} from {{ ref('c') }}",
      'models/f.sql': "{{ config(materialized='tabel') }}",
      'models/schema.yml': 'models:\n  - name: orders\n    data_tests: [uniqe]\n    description: "{{ doc(\'none\') }}"',
    }),
  );
  expect(faults.sort()).toEqual([
    'missing-var at models/e.sql:1:11',
    'template-syntax at models/c.sql:1:14',
    'undefined-value at models/b.sql:2:6 Did you mean "mask_name"?',
    'unknown-doc at models/schema.yml:4:5',
    'unknown-materialization at models/f.sql:1:11 Did you mean "table"?',
    'unknown-ref at models/a.sql:2:9 Did you mean "orders"?',
    'unknown-setting at models/d.sql:3:3 Did you mean "materialized"?',
    'unknown-test at models/schema.yml:3:18 Did you mean "unique"?',
  ]);
});

const GROUPED = 'groups: [{name: finance, owner: {name: Finance}}]\n';

test.each<[string, Files]>([
  ['duplicate-node at models/b/a.sql:1:1', { 'models/a.sql': '', 'models/b/a.sql': '' }],
  ['duplicate-node at models/a.sql:1:1', { 'models/a.sql': '', 'seeds/a.csv': 'id' }],
  ['duplicate-relation at models/b.sql:1:11', { 'models/a.sql': '', 'models/b.sql': "{{ config(alias='A') }}" }],
  [
    'duplicate-macro at macros/b.sql:1:1',
    { 'macros/a.sql': '{% macro m() %}{% endmacro %}', 'macros/b.sql': '{% macro m() %}{% endmacro %}' },
  ],
  [
    'disabled-ref at models/b.sql:1:4',
    { 'models/a.sql': '{{ config(enabled=false) }}', 'models/b.sql': "{{ ref('a') }}" },
  ],
  [
    'unknown-source at models/a.sql:1:4 Did you mean "raw.users"?',
    {
      'models/a.sql': "{{ source('raw', 'user') }}",
      'models/s.yml': 'sources: [{name: raw, tables: [{name: users}]}]',
    },
  ],
  [
    'unknown-ref at models/a.sql:2:4',
    { 'models/a.sql': '\n{{ m() }}', 'macros/m.sql': "{% macro m() %}{{ ref('missing') }}{% endmacro %}" },
  ],
  [
    'unknown-ref at models/a.sql:1:26',
    { 'models/a.sql': "{{ config(tags=[]) }}{{  ref('b', v=2) }}", 'models/b.sql': '' },
  ],
  ['undefined-value at models/a.sql:1:24', { 'models/a.sql': '{% if is_first_day() %}{{ zzzzzzzzzzz }}{% endif %}' }],
  [
    'template-syntax at macros/m.sql:1:19',
    { 'models/a.sql': '{{ m() }}', 'macros/m.sql': '{% macro m() %}{{ }}{% endmacro %}' },
  ],
  ['template-syntax at models/a.sql:1:11', { 'models/a.sql': '{{ config(post_hook="{{ this") }}' }],
  [
    'setting-of-the-day at models/a.sql:1:11',
    { 'models/a.sql': `{{ config(post_hook="delete from log where dt = '" ~ run_date ~ "'") }}` },
  ],
  ['missing-version at models/a.yml:1:31', { 'models/a.yml': 'models: [{name: a, versions: [{v: 1}]}]' }],
  [
    'unknown-group at models/a.sql:1:11 Did you mean "finance"?',
    { 'models/a.sql': "{{ config(group='finanse') }}", 'models/g.yml': GROUPED },
  ],
  [
    'private-model at models/b.sql:1:4',
    {
      'models/a.sql': "{{ config(group='finance', access='private') }}",
      'models/b.sql': "{{ ref('a') }}",
      'models/g.yml': GROUPED,
    },
  ],
  [
    'unknown-fixture at models/a.yml:1:56',
    {
      'models/a.sql': '',
      'models/a.yml': 'unit_tests: [{name: u, model: a, expect: {format: csv, fixture: absent}, given: []}]',
    },
  ],
  [
    'invalid-setting at models/a.sql:1:11',
    {
      'models/a.sql':
        "{{ config(on_schema_change='ignore', materialized='incremental', contract={'enforced': true}) }}",
    },
  ],
  ['inapplicable-setting at tests/t.sql:1:11', { 'tests/t.sql': "{{ config(where='true') }}" }],
  [
    'template-error at models/a.yml:1:34',
    { 'models/a.sql': '', 'models/a.yml': 'models: [{name: a, data_tests: [{row_count: {least: 1}}]}]' },
  ],
])('%s', async (expected, files) => {
  expect(await faultsOf(compile(files))).toEqual([expected]);
});

test('a private model can be read in its group, and tested', async () => {
  const shop = await compile({
    'models/a.sql': "{{ config(group='finance', access='private') }}",
    'models/b.sql': "{{ config(group='finance') }} {{ ref('a') }}",
    'models/g.yml': `${GROUPED}models: [{name: b, columns: [{name: id, data_tests: [{relationships: {to: "ref('a')", field: id}}]}]}]`,
  });
  expect(shop.ids).toHaveLength(3);
});

test('a dbt project fails no earlier than it does in dbt', async () => {
  const shop = await compile({
    ...asDbt(),
    'models/a.sql': "select {{ var('unset') }}",
    'models/b.sql': 'select {{ nothing }} 1, {{ absent() }}',
    'models/a.yml': 'models: [{name: gone}, {name: a, data_tests: [unheard_of]}]',
    'tests/t.sql': "select * from {{ ref('gone') }}",
  });
  expect(shop.warnings).toEqual(['unused-properties', 'unknown-ref']);
  expect(await faultsOf(shop.render('a'))).toEqual(['missing-var at models/a.sql:1:11']);
  expect(await faultsOf(shop.render('b'))).toEqual(['undefined-value at models/b.sql:1:28']);
  expect(await faultsOf(shop.render('unheard_of_a_'))).toEqual(['unknown-test at models/a.yml:1:47']);
});

test('a ref that only a query leads to has to be declared', async () => {
  const hidden = "{% if execute %}{{ ref('b') }}{% endif %}";
  const shop = await compile({
    'models/a.sql': hidden,
    'models/b.sql': '',
    'models/c.sql': `-- depends_on: {{ ref('b') }}\n${hidden}`,
  });
  await expect(shop.render('a')).rejects.toMatchObject({
    diagnostics: [{ code: 'hidden-ref', hint: expect.stringContaining("-- depends_on: {{ ref('b') }}") }],
  });
  expect(await shop.sql('c')).toContain('"b"');
});

test('a runaway macro is met once, however many models call it', async () => {
  const models = Object.fromEntries(
    ['a', 'b', 'c'].map((name) => [`models/${name}.sql`, '{% macro r() %}{{ r() }}{% endmacro %}{{ r() }}']),
  );
  expect(await faultsOf(compile(models))).toEqual(['template-limit at models/a.sql:1:19']);
});

test('an empty model is named as one', async () => {
  const shop = await compile({ 'models/a.sql': '-- to do\n' });
  expect(await faultsOf(shop.render('a'))).toEqual(['empty-select at models/a.sql:1:1']);
});

test('replacing a macro that wh never calls is a warning, unless the project calls it', async () => {
  const override =
    '{% macro duckdb__get_merge_sql() %}{% endmacro %}{% materialization seed, default %}{% endmaterialization %}';
  expect((await compile({ 'macros/m.sql': override })).warnings).toEqual(['unused-override', 'unused-override']);
  const called = await compile({ 'macros/m.sql': `${override}{% macro mine() %}{{ get_merge_sql() }}{% endmacro %}` });
  expect(called.warnings).toEqual(['unused-override']);
});

test('reading a model that is being retired is a warning', async () => {
  const shop = await compile({
    'models/a.sql': '',
    'models/b.sql': "{{ ref('a') }}",
    'models/a.yml': 'models: [{name: a, deprecation_date: 2001-01-01}]',
  });
  expect(shop.workspace.compiler.manifest.warnings).toMatchObject([{ message: '"a" was retired on 2001-01-01.' }]);
});

test('the line that is suggested for a hidden ref names its version', async () => {
  const shop = await compile({
    'models/a.sql': "select 1 {% if execute %}{{ ref('b', v=1) }}{% endif %}",
    'models/b_v1.sql': 'select 1',
    'models/b_v2.sql': 'select 2',
    'models/b.yml': 'models: [{name: b, versions: [{v: 1}, {v: 2}]}]',
  });
  await expect(shop.render('a')).rejects.toMatchObject({
    diagnostics: [{ code: 'hidden-ref', hint: expect.stringContaining("{{ ref('b', version='1') }}") }],
  });
});

test('an unknown formatter of an external location is refused', async () => {
  const sources =
    'sources: [{name: raw, meta: {external_location: "{name}.csv", formatter: new}, tables: [{name: t}]}]';
  expect(await faultsOf(compile({ 'models/s.yml': sources }))).toEqual([
    expect.stringContaining('invalid-setting at models/s.yml:1'),
  ]);
});

test.each(['quoting={"identifier": false}', 'freshness={"filter": "true"}'])(
  'a model refuses %s, which only a source can use',
  async (setting) => {
    const model = `{{ config(${setting}) }} select 1`;
    expect(await faultsOf(compile({ 'models/a.sql': model }))).toEqual(['inapplicable-setting at models/a.sql:1:11']);
    expect((await compile({ ...asDbt(), 'models/a.sql': model })).ids).toEqual(['model.shop.a']);
  },
);
