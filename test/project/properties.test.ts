import { expect, test } from 'vitest';
import { faultsOf, load } from './load.ts';

const read = (yaml: string, files = {}) => load({ ...files, 'models/a.yml': yaml }).packages[0].properties;

test('old and new spellings of a test give the same', () => {
  const { models } = read(`
models:
  - name: old
    columns:
      - name: id
        meta: {pii: phone}
        tests:
          - tools.in_range: {min: 1, severity: warn}
  - name: new
    columns:
      - name: id
        config: {meta: {pii: phone}}
        data_tests:
          - tools.in_range: {arguments: {min: 1}, config: {severity: warn}}
  - name: long
    columns:
      - name: id
        meta: {pii: phone}
        data_tests:
          - {test_name: tools.in_range, min: 1, config: {severity: warn}}`);
  expect(models.size).toBe(3);
  for (const { columns } of models.values()) {
    expect(columns).toMatchObject([
      {
        meta: { pii: 'phone' },
        tests: [{ namespace: 'tools', testName: 'in_range', config: { values: { severity: 'warn' } } }],
      },
    ]);
    expect(columns[0]?.tests[0]?.arguments).toEqual({ min: 1 });
  }
});

test('scalars are read as dbt reads them', () => {
  const { models } = read(
    'models: [{name: a, meta: {v: [y, N, yes, off, 1e3, 010, 2022-06-08, 12345678901234567890]}}]',
  );
  expect(models.get('a')?.layers[0]?.values['meta']).toEqual({
    v: ['y', 'N', true, false, '1e3', 8, '2022-06-08', 12345678901234567890n],
  });
});

test('what needs a node is left for later, and the rest is rendered', () => {
  const [table] = read(`
sources:
  - name: raw
    schema: "{{ target.schema }}_raw"
    delimiter: "{{ env_var('DELIMITER', ';') }}"
    tables:
      - name: users
        description: "{{ doc('users') }}"
        path: "feeds/{{ run_date }}.csv"
        config: {enabled: "{{ (1 > 2) | as_bool }}"}`).sources;
  expect(table).toMatchObject({
    schema: 'main_raw',
    description: "{{ doc('users') }}",
    settings: { delimiter: ';', path: 'feeds/{{ run_date }}.csv' },
    layers: [{ values: { enabled: false } }],
  });
});

test('the semantic layer is read past', () => {
  const yaml = `
semantic_models: [{name: orders, model: ref('orders')}]
metrics: [{name: revenue, filter: "{{ Dimension('order__is_paid') }}"}]
saved_queries: [{name: q}]
models: [{name: a, time_spine: {standard_granularity_column: day}, columns: [{name: day, granularity: day}]}]`;
  expect([...read(yaml).models.keys()]).toEqual(['a']);
});

test('a version inherits from its model', () => {
  const model = read(`
models:
  - name: a
    description: Shared.
    columns: [{name: id}, {name: old}, {name: size, data_type: int}]
    versions:
      - v: 9
      - v: 10
        columns: [{include: all, exclude: [old]}, {name: size, data_type: bigint}]`).models.get('a');
  expect(model?.latestVersion).toBe('10');
  expect(model?.versions).toMatchObject([
    { description: 'Shared.', columns: [{ name: 'id' }, { name: 'old' }, { dataType: 'int' }] },
    { columns: [{ name: 'id' }, { name: 'size', dataType: 'bigint' }] },
  ]);
});

test("the project overrides a package's source", () => {
  const { packages } = load({
    'models/a.yml':
      'sources: [{name: raw, overrides: tools, schema: ours, tables: [{name: users, identifier: people}]}]',
    'dbt_packages/tools/dbt_project.yml': 'name: tools',
    'dbt_packages/tools/models/a.yml': 'sources: [{name: raw, unheard_of: 1, tables: [{name: users}, {name: orders}]}]',
  });
  expect(packages[1]?.properties.sources).toMatchObject([
    { schema: 'ours', identifier: 'people' },
    { schema: 'ours', identifier: 'orders' },
  ]);
});

test.each([
  ['models:\n  - name: a\n    descripton: x', /:3 Unknown setting "descripton" Did you mean "description"/],
  ['models:\n  - name: a\n    materialized: table', /:3 .*under "config:"/],
  ['models:\n  - name: a\n  - name: a', /:3 The model "a" is also described at models\/a.yml:2/],
  ['models:\n  - name: a\n  - description: x', /:3 "name" is missing/],
  ['models:\n  - name: a\n    data_tests:\n      - accepted_values:\n        values: [1]', /:4 .*Indent "values"/],
  ['models:\n  - name: a\n    latest_version: 3\n    versions: [{v: 1}]', /:3 "a" has no version 3/],
  ['base: &base\n  colums: []\nmodels:\n  - name: a', /:1 Unknown setting "base"/],
  ['anchors:\n  - &base\n    colums: []\nmodels:\n  - {<<: *base, name: a}', /:3 Unknown setting "colums"/],
  ['sources:\n  - name: a\n    tables:\n      - {name: b, connection: x, load: new}', /:4 .*created_at/],
  ['sources:\n  - name: a\n    tables:\n      - {name: b, path: a.csv, format: cvs}', /:4 .*Did you mean "csv"/],
  ['version: 2\nmodels:\u00A0[]\nseeds: []', /only looks like a plain one/],
  ['```yaml\nmodels: []\n```', /backticks/],
  ['sources:\n  - name: a\n    config: {path: a.csv}', /:3 .*outside "config:"/],
  ['models: []\n---\nseeds: []', /Remove the "---"/],
  ['- a\n- b', /:1 .*not a list/],
])('refuses %j', (yaml, message) => {
  expect(faultsOf({ 'models/a.yml': yaml })).toEqual([expect.stringMatching(message)]);
});

test('an alias bomb is refused at its line, and a thousand plain aliases are not', () => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `  - &l${level + 1} [${Array(9).fill(`*l${level}`).join(', ')}]`,
  );
  const bomb = ['anchors:', '  - &l0 [a]', ...levels].join('\n');
  expect(faultsOf({ 'models/a.yml': bomb })).toEqual([expect.stringMatching(/^models\/a.yml:9 Aliases expand/)]);
  expect(faultsOf({ 'models/a.yml': 'anchors: &a [*a]' })).toEqual([expect.stringMatching(/Aliases expand/)]);
  const models = Array.from({ length: 1000 }, (_, index) => `  - {<<: *shared, name: m${index}}`);
  expect(read(['anchors: [&shared {description: x}]', 'models:', ...models].join('\n')).models.size).toBe(1000);
});
