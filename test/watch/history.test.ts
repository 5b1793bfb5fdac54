import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { watch, watched } from './watching.ts';

const daily = (columns: string, config = '') => `{{ config(materialized='incremental', day_column='dt'${config}) }}
select ${columns} from {{ source('raw', 'calls') }} where dt = '{{ run_date }}'`;

const calls = {
  'project.yml': 'name: shop\nstart_date: 2024-01-01\nend_date: 2024-01-02\n',
  'feeds/2024-01-01.csv': 'n,phone\n1,13800000001\n',
  'feeds/2024-01-02.csv': 'n,phone\n2,13800000002\n',
  'models/sources.yml': `sources:
  - name: raw
    tables:
      - name: calls
        path: "feeds/{{ run_date }}.csv"
        columns: [{name: n, data_type: int}, {name: phone, data_type: varchar, meta: {pii: phone}}]`,
  'models/log.sql': daily('n'),
};

const dbt = {
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  'profiles.yml': 'shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: shop.duckdb}\n',
};

test('the first build fills missing days, and an edit applies to the latest alone', async () => {
  const project = new TestProject(calls);
  const { watching, first } = await watch(project);
  expect(first.built).toHaveLength(4);
  const round = await watching.save({ 'models/log.sql': daily('n * 10 as n') });
  expect(round).toMatchObject({
    built: ['log 2024-01-02'],
    previews: [{ day: '2024-01-02', rows: 1, sample: [{ n: '20' }] }],
  });

  const fed = await watching.save({
    'feeds/2024-01-01.csv': 'n,phone\n5,1\n',
    'feeds/2024-01-02.csv': 'n,phone\n3,13800000003\n',
  });
  expect(fed.built).toEqual(['log 2024-01-02', 'raw.calls 2024-01-02']);
  expect(fed.previews[0]?.sample).toEqual([{ n: '3', phone: '(hidden)', dt: '2024-01-02' }]);
  await watching.stop();
  expect(await watched(project, 'select n from log order by dt')).toEqual([[1], [30]]);
});

test('a stale day of the past is left for a run, and --date names another day', async () => {
  const project = new TestProject(calls);
  await project.ok('run');
  project.write({ 'feeds/2024-01-01.csv': 'n,phone\n5,1\n', 'models/log.sql': daily('-n as n') });
  const { watching, first } = await watch(project);
  expect(first.built).toEqual(['log 2024-01-02']);
  await watching.stop();
  expect(await watched(project, 'select n from log order by dt')).toEqual([[1], [-2]]);

  const dated = await watch(project, '--date 2024-01-01');
  expect((await dated.watching.save({ 'models/log.sql': daily('n + 100 as n') })).built).toEqual(['log 2024-01-01']);
  await dated.watching.stop();
  expect(await watched(project, 'select n from log order by dt')).toEqual([[101], [2]]);
  expect(await project.values('select n from log order by dt')).toEqual([[1], [2]]);
});

test('no setting that is saved by mistake costs earlier days', async () => {
  const project = new TestProject(calls);
  await project.ok('run');
  const { watching } = await watch(project);
  expect((await watching.save({ 'models/log.sql': daily('0 as n', ', full_refresh=true') })).ok).toBe(true);
  expect((await watching.save({ 'models/log.sql': 'select 0 as n' })).diagnostics).toMatchObject([
    { code: 'kind-changed' },
  ]);
  await watching.stop();
  expect(await project.values('select n from log order by dt')).toEqual([[1], [2]]);
});

test.each([true, false])('a saved typo leaves no column behind (with production: %s)', async (hasProduction) => {
  const kept =
    "{{ config(materialized='snapshot', strategy='changes', unique_key='n') }} select * exclude (dt) from {{ ref('log') }} where dt = '{{ run_date }}'";
  const project = new TestProject({ ...calls, 'models/kept.sql': kept });
  if (hasProduction) await project.ok('run');
  const { watching } = await watch(project);
  for (const name of ['tpyo', 'typo'])
    expect((await watching.save({ 'models/log.sql': daily(`n, 0 as ${name}`) })).ok).toBe(true);
  await watching.stop();
  for (const name of ['log', 'kept']) {
    const columns = await watched(
      project,
      `select column_name from (describe {{ ref('${name}') }}) where column_name like 't%'`,
    );
    expect(columns).toEqual([['typo']]);
    expect(await watched(project, `select n from {{ ref('${name}') }} order by n`)).toEqual([[1], [2]]);
  }
});

test('a leak is refused, and personal columns that are allowed are hidden from the preview', async () => {
  const { watching } = await watch(new TestProject(calls));
  expect(await watching.save({ 'models/log.sql': daily('n, phone') })).toMatchObject({
    failing: ['log'],
    previews: [],
  });
  const allowed = await watching.save({ 'models/log.sql': daily("n, '+86' || phone as dial", ', allow_pii=true') });
  expect(allowed.previews[0]?.sample).toEqual([{ n: '2', dial: '(hidden)', dt: '2024-01-02' }]);
});

test("in a dbt project tests run, and a save adds nothing to a snapshot or to a table that's appended to", async () => {
  const project = new TestProject({
    ...dbt,
    'models/users.sql': "select 1 as id, 'a' as name",
    'models/users.yml': 'models: [{name: users, columns: [{name: name, data_tests: [not_null]}]}]',
    'models/audit.sql': "{{ config(materialized='incremental') }} select * from {{ ref('users') }}",
    'snapshots/kept.sql': `{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
      select * from {{ ref('users') }}{% endsnapshot %}`,
  });
  project.flags = ['--database', project.path('shop.duckdb')];
  await project.ok('build');
  const { watching, first } = await watch(project);
  expect(first.built).toEqual(['audit', 'kept', 'users']);
  const round = await watching.save({ 'models/users.sql': 'select 1 as id, null::varchar as name' });
  expect(round).toMatchObject({ built: [], failing: ['users', 'not_null_users_name'] });
  expect((await watching.save({ 'models/users.sql': "select 1 as id, 'b' as name" })).ok).toBe(true);
  await watching.stop();
  const names = 'select name from kept union all select name from audit order by name';
  expect(await project.values(names)).toEqual([['a'], ['a']]);
  expect((await watched(project, names)).flat()).toEqual(['a', 'a', 'b', 'b']);
});

test('a new database in the project file is built from the start', async () => {
  const settings = (path: string) => `name: shop\ntargets:\n  dev: {type: duckdb, path: ${path}}\n`;
  const project = new TestProject({ 'project.yml': settings('one.db'), 'models/a.sql': 'select 1 as n' });
  const { watching } = await watch(project);
  expect((await watching.save({ 'project.yml': settings('two.db') })).built).toEqual(['a']);
});
