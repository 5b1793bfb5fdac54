import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { dbtProject } from './project.ts';

describe('debug', () => {
  test('it reports the target and tries it, without making a warehouse or parsing a model', async () => {
    const project = dbtProject({ 'models/broken.sql': '{{ oops' });
    const { stdout } = await project.ok('debug');
    expect(stdout).toMatch(
      /Target: +name dev, type duckdb, path warehouse.duckdb[^]*Connection: works[^]*All checks passed/,
    );
    expect(existsSync(project.path('warehouse.duckdb'))).toBe(false);
    expect((await project.ok('debug --config-dir')).stdout).toBe(`${project.root}\n`);
  });

  test.each([
    [{ 'warehouse.duckdb': 'not a database, but long enough to be looked at' }, /Connection: failed/],
    [{ 'profiles.yml': 'other: {}' }, /Project: +failed[^]*has no profile "shop"/],
    [
      { 'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, settings: {no_such_setting: 1}}}}' },
      /no_such_setting/,
    ],
  ])('it exits 1 and names the cause for %j', async (files, message) => {
    const { code, output } = await dbtProject(files).wh('debug');
    expect([code, output]).toEqual([1, expect.stringMatching(message)]);
  });
});

describe('clone', () => {
  const targets =
    '{dev: {type: duckdb, path: warehouse.duckdb, schema: dev}, prod: {type: duckdb, path: warehouse.duckdb, schema: prod}}';
  const MODELS = {
    'seeds/raw.csv': 'id\n1\n',
    'models/part.sql': "{{ config(materialized='ephemeral') }} from {{ ref('raw') }}",
    'models/orders.sql':
      "{{ config(materialized='table') }} select id, '{{ target.name }}' as built_in from {{ ref('part') }}",
    'snapshots/history.sql': `{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }} from {{ ref('raw') }}{% endsnapshot %}`,
  };
  const inDev = "select table_name, table_type from information_schema.tables where table_schema = 'dev' order by 1";

  async function afterProduction(
    project = dbtProject({ ...MODELS, 'profiles.yml': `shop: {target: dev, outputs: ${targets}}` }),
  ) {
    await project.ok('build --target prod --target-path state');
    return project;
  }

  test("it makes views on the other environment's relations, as dbt-duckdb does", async () => {
    const project = await afterProduction();
    await project.write({ 'models/fresh.sql': 'select 1 as id' }).ok('clone --state state');
    expect(await project.values(inDev)).toEqual([
      ['history', 'VIEW'],
      ['orders', 'VIEW'],
      ['raw', 'VIEW'],
    ]);
    expect(await project.values('select built_in from dev.orders')).toEqual([['prod']]);
    const { args, results } = JSON.parse(project.read('target/run_results.json'));
    expect([args.which, results.length]).toEqual(['clone', 4]);
  });

  test('it keeps what exists, unless --full-refresh is given', async () => {
    const project = await afterProduction();
    await project.ok('build');
    await project.ok('clone --state state');
    expect(await project.values('select built_in from dev.orders')).toEqual([['dev']]);
    await project.ok('clone --state state --full-refresh --select orders');
    expect(await project.values('select built_in from dev.orders')).toEqual([['prod']]);
  });

  test('it never replaces history unasked, nor a relation with a view on itself', async () => {
    const project = await afterProduction();
    await project.ok('build');
    const { code, output } = await project.wh('clone --state state --full-refresh --select history');
    expect([code, output]).toEqual([1, expect.stringContaining('--discard-history')]);
    await project.ok('clone --state state --full-refresh --discard-history --target prod');
    const kinds = "select distinct table_type from information_schema.tables where table_name = 'history'";
    expect(await project.values(kinds)).toEqual([['BASE TABLE']]);
  });

  test('with a ledger, the next run builds what was cloned', async () => {
    const project = await afterProduction(
      new TestProject({ ...MODELS, 'project.yml': `name: shop\ntarget: dev\ntargets: ${targets}` }),
    );
    await project.ok('run --select +orders');
    await project.ok('clone --state state --full-refresh --select orders');
    await project.ok('run --select +orders');
    expect(await project.values('select built_in from dev.orders')).toEqual([['dev']]);
  });

  test('it needs --state', async () => {
    const { code, output } = await dbtProject(MODELS).wh('clone');
    expect([code, output]).toEqual([2, expect.stringContaining('--state')]);
  });
});
