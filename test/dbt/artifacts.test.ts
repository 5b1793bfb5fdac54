import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, TestProject } from '../support/project.ts';
import { dbtProject } from './project.ts';

const SHOP = {
  'seeds/raw.csv': 'id\n1\n1\n',
  'models/marts/orders.sql': "{{ config(materialized='table') }} select * from {{ ref('raw') }}",
  'models/report.sql': "select * from {{ ref('orders') }}",
  'models/schema.yml': 'models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]',
};

test('a build leaves results, a manifest and compiled SQL that agree', async () => {
  const project = dbtProject(SHOP, 'on-run-end: select 1');
  expect((await project.wh('build')).code).toBe(1);
  const { metadata, results, args } = JSON.parse(project.read('target/run_results.json'));
  const manifest = JSON.parse(project.read('target/manifest.json'));

  expect(metadata.dbt_schema_version).toBe('https://schemas.getdbt.com/dbt/run-results/v6.json');
  expect(metadata.invocation_id).toBe(manifest.metadata.invocation_id);
  expect(args.which).toBe('build');
  expect(results).toMatchObject([
    { unique_id: 'seed.shop.raw', status: 'success', adapter_response: { rows_affected: 2 } },
    { unique_id: 'model.shop.orders', status: 'error', relation_name: '"warehouse"."main"."orders"' },
    { unique_id: 'test.shop.unique_orders_id.1360ecc70e', status: 'fail', failures: 1 },
    { unique_id: 'model.shop.report', status: 'skipped' },
    { unique_id: 'operation.shop.shop-on-run-end-0', status: 'success' },
  ]);
  for (const { unique_id } of results) expect(manifest.nodes).toHaveProperty([unique_id]);

  const orders = manifest.nodes['model.shop.orders'];
  expect(orders.depends_on.nodes).toEqual(['seed.shop.raw']);
  expect(manifest.child_map['model.shop.orders']).toContain('model.shop.report');
  expect(orders.compiled_code).toContain('from "warehouse"."main"."raw"');
  expect(project.read(orders.compiled_path)).toBe(orders.compiled_code);
  expect(orders.compiled_path).toBe('target/compiled/shop/models/marts/orders.sql');
});

test('compiled_path follows --target-path', async () => {
  const project = dbtProject({ 'models/a.sql': 'select 1 as id' });
  await project.ok('compile --target-path out/ci');
  const { compiled_path: path } = JSON.parse(project.read('out/ci/manifest.json')).nodes['model.shop.a'];
  expect([path, project.read(path)]).toEqual(['out/ci/compiled/shop/models/a.sql', 'select 1 as id']);
});

test("no entry of the manifest has a key that dbt's strict readers would refuse", async () => {
  const project = TestProject.copyOf(join(repository, 'test/fixtures/dbt-context/project'));
  await project.ok('parse');
  const manifest = JSON.parse(project.read('target/manifest.json'));
  // dbt's `graph` has the same entries as its manifest.
  const recorded = JSON.parse(readFileSync(join(repository, 'test/fixtures/dbt-context/recorded.json'), 'utf8'));
  const sections = ['nodes', 'sources', 'exposures', 'groups', 'metrics', 'semantic_models', 'saved_queries'];
  const entries = sections.flatMap((section) => Object.entries<object>(manifest[section]));
  expect(entries.length).toBeGreaterThan(30);
  const foreign = entries.flatMap(([id, entry]) =>
    Object.keys(entry).flatMap((key) => (key in recorded[`graph.${id}`] ? [] : `${id}.${key}`)),
  );
  expect(foreign).toEqual([]);
  expect(manifest.macros['macro.shop.cents']).toMatchObject({
    depends_on: { macros: ['macro.shop.hundred'] },
    arguments: [{ name: 'column', type: 'string' }],
  });
});

test('docs generate writes a catalog of what is built', async () => {
  const project = dbtProject(
    {
      ...SHOP,
      'models/schema.yml': `
models: [{name: orders, description: Sold., columns: [{name: id, description: Its key.}]}]
sources: [{name: main, tables: [{name: loaded, identifier: raw}, {name: absent}]}]`,
    },
    'models: {+persist_docs: {relation: true, columns: true}}',
  );
  await project.ok('build --exclude report');
  await project.ok('docs generate');
  const { metadata, nodes, sources, errors } = JSON.parse(project.read('target/catalog.json'));
  expect(metadata.dbt_schema_version).toBe('https://schemas.getdbt.com/dbt/catalog/v1.json');
  expect([Object.keys(nodes), Object.keys(sources), errors]).toEqual([
    ['seed.shop.raw', 'model.shop.orders'],
    ['source.shop.main.loaded'],
    null,
  ]);
  expect(nodes['model.shop.orders']).toMatchObject({
    metadata: { type: 'BASE TABLE', database: 'warehouse', schema: 'main', name: 'orders', comment: 'Sold.' },
    columns: { id: { name: 'id', type: 'INTEGER', index: 1, comment: 'Its key.' } },
  });
});

test("a described column that a model no longer has doesn't make the site incomplete", async () => {
  const project = dbtProject({
    'models/m.sql': 'select 1 as id',
    'models/m.yml': 'models: [{name: m, columns: [{name: gone, description: Dropped.}]}]',
  });
  expect((await project.ok('docs generate')).stderr).not.toContain('incomplete-site');
});

test('a secret reaches no artifact, even where JSON would escape it', async () => {
  const project = dbtProject({
    'models/works.sql': "select '{{ env_var('DBT_ENV_SECRET_KEY') }}' as secret",
    'models/fails.sql': "{{ config(materialized='table') }} select '{{ env_var('DBT_ENV_SECRET_KEY') }}'::int as n",
  });
  project.env['DBT_ENV_SECRET_KEY'] = 'hun"ter\\2xyzzy';
  const { code, output } = await project.wh('run');
  expect(code).toBe(1);
  const files = readdirSync(project.path('target'), { recursive: true, withFileTypes: true });
  const texts = files
    .filter((file) => file.isFile())
    .map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'));
  expect([output, ...texts].join('\n')).not.toContain('xyzzy');
  expect(JSON.parse(project.read('target/run_results.json')).results).toHaveLength(2);
});

test("retry takes what the last run left, with that run's vars", async () => {
  const project = dbtProject({
    'models/fine.sql': "{{ config(materialized='incremental') }} select 1 as id",
    'models/broken.sql': 'select oops',
    'models/below.sql': "select {{ var('n') }} as n from {{ ref('broken') }}",
  });
  expect((await project.wh('run --vars', '{n: 7}')).code).toBe(1);
  await project.write({ 'models/broken.sql': 'select 1 as id' }).ok('retry');
  expect(await project.values('select n from below, fine')).toEqual([[7]]);
});

test.each([undefined, '{"results": ', '[]'])('retry explains run results of %s', async (text) => {
  const project = dbtProject(text === undefined ? SHOP : { ...SHOP, 'target/run_results.json': text });
  const { code, output } = await project.wh('retry');
  expect(code).toBe(2);
  expect(output).toMatch(/run_results\.json[^]*Run one of those first/);
});
