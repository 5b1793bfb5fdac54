import { expect, test } from 'vitest';
import { asDbt, compile } from './compiled.ts';

test('every kind of node gets the id, path and parents that dbt gives it', async () => {
  const shop = await compile({
    ...asDbt(),
    'seeds/codes/pay.csv': 'id\n1\n',
    'models/marts/orders.sql': "select * from {{ ref('pay') }}, {{ source('raw', 'users') }}",
    'snapshots/all.sql': `{% snapshot by_block %}{{ config(unique_key='id', strategy='check', check_cols='all', target_schema='history') }}
      select * from {{ ref('orders') }}{% endsnapshot %}`,
    'snapshots/all.yml': `snapshots: [{name: by_yaml, relation: "ref('orders')", config: {unique_key: id, strategy: check, check_cols: all}}]`,
    'analyses/look.sql': "select * from {{ ref('by_yaml') }}",
    'tests/no_orders.sql': "select * from {{ ref('orders') }}",
    'models/marts/schema.yml': `
sources: [{name: raw, tables: [{name: users, identifier: Users}]}]
exposures: [{name: board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('orders')", "source('raw', 'users')"]}]
unit_tests: [{name: sums, model: orders, given: [], expect: {rows: []}}]`,
  });
  const summary = shop.ids.map((id) => [id, shop.node(id).fqn.join('.'), ...shop.node(id).parents].join(' '));
  expect(summary).toEqual([
    'analysis.shop.look shop.analysis.look snapshot.shop.by_yaml',
    'exposure.shop.board shop.marts.board model.shop.orders source.shop.raw.users',
    'model.shop.orders shop.marts.orders seed.shop.pay source.shop.raw.users',
    'seed.shop.pay shop.codes.pay',
    'snapshot.shop.by_block shop.all.by_block model.shop.orders',
    'snapshot.shop.by_yaml shop.by_yaml model.shop.orders',
    'source.shop.raw.users shop.marts.raw.users',
    'test.shop.no_orders shop.no_orders model.shop.orders',
    'unit_test.shop.orders.sums shop.marts.orders.sums model.shop.orders',
  ]);
  expect(['by_block', 'by_yaml', 'users'].map((name) => shop.table(name))).toEqual([
    'history.by_block',
    'main.by_yaml',
    'raw.Users',
  ]);
  expect(await shop.sql('by_yaml')).toBe('select * from "warehouse"."main"."orders"');
  expect(shop.node('sums')).toMatchObject({ subject: 'model.shop.orders' });
});

test('a ref without a version means the latest, and each version has its own table', async () => {
  const shop = await compile({
    'models/users_v1.sql': 'select 1',
    'models/users.sql': 'select 2',
    'models/draft.sql': 'select 3',
    'models/reader.sql': "{{ ref('users') }} {{ ref('users', v=1) }} {{ ref('users', version='3') }}",
    'models/users.yml':
      'models: [{name: users, latest_version: 2, versions: [{v: 1}, {v: 2}, {v: 3, defined_in: draft}]}]',
  });
  expect(shop.node('reader').parents).toEqual(['model.shop.users.v2', 'model.shop.users.v1', 'model.shop.users.v3']);
  expect((await shop.sql('reader')).match(/users_v\d/g)).toEqual(['users_v2', 'users_v1', 'users_v3']);
  expect(await shop.sql('model.shop.users.v3')).toBe('select 3');
});

const NAMED = {
  'models/plain.sql': 'select 1',
  'models/moved.sql': "{{ config(schema=' marts ', alias='other') }} select * from {{ this }}",
};

test('the built-in naming rules and the macros that a project builds on agree', async () => {
  const through = ['schema', 'alias', 'database'].map(
    (part) =>
      `{% macro generate_${part}_name(name, node) %}{{ return(dbt.default__generate_${part}_name(name, node)) }}{% endmacro %}`,
  );
  for (const shop of [await compile(NAMED), await compile({ ...NAMED, 'macros/names.sql': through.join('\n') })]) {
    expect(shop.table('plain')).toBe('main.plain');
    expect(await shop.sql('moved')).toBe('select * from "warehouse"."main_marts"."other"');
  }
});

test("a project's naming macros see the node", async () => {
  const shop = await compile({
    ...NAMED,
    'macros/names.sql': `{% macro generate_schema_name(name, node) %} {{ name or node.resource_type }} {% endmacro %}
      {% macro default__generate_alias_name(name, node) %}{{ node.package_name }}_{{ name or node.name }}{% endmacro %}`,
  });
  expect([shop.table('plain'), shop.table('moved')]).toEqual(['model.shop_plain', 'marts.shop_other']);
});

test('a disabled model may be faulty, may share its name, and takes its tests with it', async () => {
  const shop = await compile({
    'models/old/a.sql': "{{ config(enabled=false) }} {{ ref('gone') }} {{ var('unset') }} {{ nothing() }}",
    'models/new/a.sql': 'select 1',
    'models/b.sql': '{{ config(enabled=false) }} select 1',
    'models/b.yml': 'models: [{name: b, columns: [{name: id, data_tests: [unique]}]}]',
    'tests/of_b.sql': "select * from {{ ref('b') }}",
  });
  expect(shop.ids).toEqual(['model.shop.a']);
  expect(shop.workspace.compiler.manifest.disabled).toHaveLength(4);
  expect(shop.warnings).toEqual([]);
});

test('descriptions use docs blocks and vars', async () => {
  const shop = await compile(
    {
      'models/a.sql': 'select 1',
      'models/docs.md': '# Ignored\n{% docs id %}\nThe key. {% raw %}{{ kept }}{% endraw %}\n{% enddocs %}',
      'models/a.yml': `models: [{name: a, description: "Of {{ var('shop') }}", columns: [{name: id, description: "{{ doc('id') }}"}]}]`,
    },
    { vars: 'shop: Leeds' },
  );
  expect(shop.node('a')).toMatchObject({ description: 'Of Leeds', columns: [{ description: 'The key. {{ kept }}' }] });
});

const PACKAGE = {
  'packages.yml': 'packages: [{local: tools}]',
  'dbt_packages/tools/dbt_project.yml': 'name: tools\nvars: {unit: cents}',
  'dbt_packages/tools/models/rates.sql': "select '{{ var('unit') }}', {{ label() }}",
  'dbt_packages/tools/macros/label.sql': `{% macro label() %}{{ return(adapter.dispatch('label', 'tools')()) }}{% endmacro %}
    {% macro default__label() %}'theirs'{% endmacro %}
    {% macro loose() %}a{{ unset }}{% endmacro %}
    {% macro broken() %}{{ exceptions.raise_compiler_error('No.') }}{% endmacro %}`,
};

test('a project reads, describes and overrides a package', async () => {
  const shop = await compile({
    ...PACKAGE,
    'models/a.sql': "{{ ref('rates') }} {{ tools.label() }}",
    'models/a.yml': 'models: [{name: rates, description: Ours., columns: [{name: id, data_tests: [unique]}]}]',
    'macros/label.sql': "{% macro duckdb__label() %}'ours'{% endmacro %}",
  });
  expect(await shop.sql('rates')).toBe("select 'cents', 'ours'");
  expect(await shop.sql('a')).toBe(`"warehouse"."main"."rates" 'ours'`);
  expect(shop.node('rates').description).toBe('Ours.');
  expect(shop.node('unique_rates_id').parents).toEqual(['model.tools.rates']);
});

test("a package's tests follow a model that the project has replaced", async () => {
  const shop = await compile({
    ...PACKAGE,
    'project.yml': 'name: shop\nmodels: {tools: {rates: {+enabled: false}}}',
    'dbt_packages/tools/models/rates.yml': 'models: [{name: rates, columns: [{name: id, data_tests: [not_null]}]}]',
    'models/rates.sql': "{{ config(alias='ours') }}",
  });
  expect(await shop.sql('not_null_rates_id')).toContain('"ours"');
});

test("a package's macro may print an undefined name", async () => {
  expect(await (await compile({ ...PACKAGE, 'models/a.sql': '{{ tools.loose() }}' })).sql('a')).toBe('a');
});

test("an error inside a package is shown at the user's call", async () => {
  await expect(compile({ ...PACKAGE, 'models/a.sql': '\n{{ tools.broken() }}' })).rejects.toMatchObject({
    diagnostics: [{ message: 'No.', location: { file: 'models/a.sql', line: 2 } }],
  });
});

test('what wh or the engine lacks is refused only when it is rendered', async () => {
  const shop = await compile(
    {
      'project.yml': 'name: shop\ntargets: {cluster: {type: spark, host: 127.0.0.1, schema: dev}}',
      'models/a.sql': 'select 1',
      'models/file.sql': "{{ config(materialized='external') }} select 1",
      'models/snake.py': 'def model(dbt, session):\n    # dbt.ref("old")\n    return dbt.ref("a")',
      'models/feeds.yml': 'sources: [{name: feeds, tables: [{name: loaded, path: a.csv}, {name: theirs}]}]',
    },
    { target: 'cluster' },
  );
  expect(shop.node('snake').parents).toEqual(['model.shop.a']);
  await expect(shop.render('snake')).rejects.toThrow('Python model');
  await expect(shop.render('file')).rejects.toThrow('external models, which a spark target lacks');
  expect([shop.table('loaded'), shop.table('theirs')]).toEqual(['dev_feeds.loaded', 'feeds.theirs']);
});

test("a source's quoting may come from its folder, and its own wins", async () => {
  const shop = await compile({
    'project.yml': 'name: shop\nsources: {shop: {+quoting: {database: false, schema: false, identifier: false}}}',
    'models/s.yml': 'sources: [{name: raw, tables: [{name: t, quoting: {identifier: true}}]}]',
    'models/a.sql': "from {{ source('raw', 't') }}",
  });
  expect(await shop.sql('a')).toBe('from warehouse.raw."t"');
});

test('sql_convert_columns_in_relation makes a column of each row', async () => {
  const columns = "sql_convert_columns_in_relation([['a', 'int'], ['b', 'decimal', none, 4, 1]])";
  const shop = await compile({ 'models/a.sql': `select {{ ${columns} | join(', ', attribute='data_type') }}` });
  expect(await shop.sql('a')).toBe('select int, decimal(4,1)');
});
