import { existsSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { repository, TestProject } from '../support/project.ts';
import { generate, shop } from './support.ts';

test('a project that was never built has typed columns, lineage and compiled SQL', async () => {
  const project = new TestProject(shop);
  const { data, node } = await generate(project);
  expect(data.nodes.map(({ label, layer }) => [label, layer])).toEqual([
    ['raw.orders', 'sources'],
    ['orders', 'detail'],
    ['revenue', 'report'],
  ]);
  expect(node('orders').description).toContain('One row for each **order**.');
  expect(node('orders').compiled).toContain("where dt = '2024-02-02'");
  expect(node('raw.orders').columns[1]).toMatchObject({ name: 'phone', privacy: 'personal' });
  expect(node('revenue').columns).toEqual([
    { name: 'contact', type: 'VARCHAR', privacy: 'masked', from: [{ node: 'model.shop.orders', column: 'contact' }] },
    { name: '销售额', type: 'DECIMAL(38,2)', from: [{ node: 'model.shop.orders', column: 'amount' }] },
  ]);
  expect(node('orders').days).toEqual([{ from: '2024-01-30', to: '2024-02-02', state: 'missing' }]);
  expect(node('orders').tests).toEqual([{ name: 'not_null', column: 'id', detail: '', warnsOnly: false }]);
  expect(data.notice).toBe('Nothing is built yet.');
  expect(data.lastRun).toBeUndefined();
  expect(existsSync(project.path('shop.duckdb'))).toBe(false);
});

test('days are built, failed, stale or missing', async () => {
  const project = new TestProject(shop).write({ 'feeds/2024-02-01.csv': 'id,phone,amount\n,13800000002,1\n' });
  expect((await project.wh('run --to 2024-02-01')).code).toBe(1);
  project.write({ 'feeds/2024-01-30.csv': 'id,phone,amount\n1,13800000000,99\n' });
  await project.ok('run --date 2024-01-30 -s source:raw.orders');
  const { node } = await generate(project);
  expect(node('orders').days.map(({ from, to, state }) => `${from} ${to} ${state}`)).toEqual([
    '2024-01-30 2024-01-30 stale',
    '2024-01-31 2024-01-31 built',
    '2024-02-01 2024-02-01 failed',
    '2024-02-02 2024-02-02 missing',
  ]);
  expect(node('orders').state).toBe('failed');
  expect(node('orders').tests[0]?.result).toMatchObject({ status: 'fail', failures: 1, day: '2024-02-01' });
});

test('the timeline has a step for each day, and test results outlast later runs', async () => {
  const project = new TestProject(shop);
  await project.ok('run');
  const first = (await generate(project)).data.lastRun!;
  expect(
    first.steps
      .filter(({ label }) => label === 'orders')
      .map(({ day }) => day!)
      .sort(),
  ).toEqual(['2024-01-30', '2024-01-31', '2024-02-01', '2024-02-02']);

  await project.ok('run -s revenue --date 2024-02-02');
  const { data, node } = await generate(project);
  expect(new Set(data.lastRun!.steps.map((step) => step.node))).toEqual(new Set(['model.shop.revenue']));
  expect(node('orders').tests[0]?.result?.status).toBe('pass');
  expect(node('revenue').tests[0]).toMatchObject({
    warnsOnly: true,
    detail: 'values: nobody',
    result: { status: 'warn' },
  });

  project.flags = ['--database', project.path('other.duckdb')];
  expect((await generate(project)).data.lastRun).toBeUndefined();
});

test('a warehouse that another process holds is left out, and the site says so', async () => {
  const project = new TestProject(shop);
  project.flags = ['--database', project.path('held.duckdb')];
  const hold = `require('@duckdb/node-api').DuckDBInstance.create(process.argv[1]).then((db) => { globalThis.db = db; console.log('open'); process.stdin.resume(); })`;
  const holder = spawn(process.execPath, ['-e', hold, project.path('held.duckdb')], { cwd: repository });
  try {
    await once(holder.stdout, 'data');
    const { data, node, stderr } = await generate(project);
    expect(data.notice).toMatch(/in use/);
    expect(stderr).toContain(data.notice);
    expect(node('orders').state).toBeUndefined();
    expect(node('orders').columns).toHaveLength(4);
  } finally {
    holder.kill();
  }
});

test('no secret and no row is in the page, and a secret that is a common word leaves the app whole', async () => {
  const project = new TestProject({
    'models/sources.yml': `
sources:
  - name: crm
    connection: mysql://me:hunter2@127.0.0.1:1/crm
    tables: [{name: users, columns: [{name: id, data_type: int}]}]
`,
    'models/broken.sql': "{{ config(materialized='table') }} select ('ali' || 'ce')::int as n",
    'models/keyed.sql': "select 'pa\"ss<word' as token, 'function' as other",
    'project.yml': `name: shop
target: dev
targets:
  dev:
    type: duckdb
    path: shop.duckdb
    secrets: [{type: http, bearer_token: "{{ env_var('DBT_ENV_SECRET_A') }}"}, {type: http, name: b, bearer_token: "{{ env_var('DBT_ENV_SECRET_B') }}"}]
  plain: {type: duckdb, path: shop.duckdb}
`,
  });
  project.env = { DBT_ENV_SECRET_A: 'pa"ss<word', DBT_ENV_SECRET_B: 'function' };
  expect((await project.wh('run -s broken -t plain')).output).toContain('alice');
  await project.ok('parse');
  project.flags = ['-t', 'plain'];
  const { page, data, node } = await generate(project);
  expect(node('keyed').compiled).toBe("select '*****' as token, '*****' as other");
  expect(data.lastRun?.steps[0]?.status).toBe('error');
  expect(JSON.stringify(data)).not.toMatch(/hunter2|alice/);
  expect(page).toContain('function ');
});

test("a dbt project's overview, exposures, hidden models and outside tables", async () => {
  const project = new TestProject({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': 'shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: outside.duckdb}\n',
    'models/overview.md': '{% docs __overview__ %}# Welcome{% enddocs %}',
    'models/users.sql': "select * from {{ source('main', 'people') }}",
    'models/internal.sql': "{{ config(docs={'show': false}) }} select 'private' as note",
    'models/asks.sql': "{% if execute %}{% do run_query('select * from nowhere') %}{% endif %} select 1 as n",
    'models/all.yml': `
sources: [{name: main, tables: [{name: people}]}]
exposures: [{name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('users')"]}]
`,
  });
  project.flags = ['--database', project.path('outside.duckdb')];
  const database = await DuckDBInstance.create(project.path('outside.duckdb'));
  const connection = await database.connect();
  await connection.run('create table people (id bigint)');
  connection.closeSync();
  database.closeSync();

  const { data, node, page } = await generate(project);
  expect(data.overview).toBe('# Welcome');
  expect(node('board')).toMatchObject({ layer: 'exposures', parents: ['model.shop.users'] });
  expect(node('board').facts).toContainEqual(['Owner', 'Finance']);
  expect(node('users').columns).toMatchObject([{ name: 'id', type: 'BIGINT' }]);
  expect(node('internal').hidden).toBe(true);
  expect(page).not.toContain("'private'");
  expect(node('asks').problem).toContain('nowhere');
});

test('a documented field of a struct has its own lineage', async () => {
  const { node } = await generate(
    new TestProject({
      'models/people.sql': "select {'city': 'Rome', 'zip': '00100'} as address, 1 as id",
      'models/people.yml': 'models: [{name: people, columns: [{name: address.city, description: Where.}]}]',
      'models/places.sql': "select address.city, address.zip from {{ ref('people') }}",
    }),
  );
  const lineage = (label: string) =>
    node(label).columns.map(({ name, from }) => [name, ...from.map(({ column }) => column)]);
  expect(lineage('people')).toEqual([['address'], ['address.city', 'address'], ['id']]);
  expect(lineage('places')).toEqual([
    ['city', 'address.city'],
    ['zip', 'address'],
  ]);
});
