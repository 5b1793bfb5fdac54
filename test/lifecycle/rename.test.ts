import { expect, test } from 'vitest';
import {
  D1,
  D2,
  D3,
  D4,
  DAILY,
  datedProject,
  eventFile,
  planned,
  projectFile,
  states,
  table,
  TODAY,
} from '../support/days.ts';
import { type Files, TestProject } from '../support/project.ts';

const SNAPSHOT = "materialized='snapshot', strategy='changes', unique_key='id'";

/** A model of each kind under `prefix`, and a reader of each kind. */
function models(prefix: string, before?: string): Files {
  const selects = {
    daily: [
      `${DAILY}, indexes=[{'columns': ['id']}]`,
      `select id, {% if is_incremental() %} (select count(*) from {{ this }}) {% else %} 0::bigint {% endif %} as n ${TODAY}`,
    ],
    history: [SNAPSHOT, `select 1 as id, value ${TODAY}`],
    merged: ["materialized='incremental', unique_key='id'", `select 1 as id, value ${TODAY}`],
    view: ["materialized='view'", `select * from {{ ref('${prefix}_daily') }}`],
    files: ["materialized='external', day_column='dt', location='out/files'", `select id ${TODAY}`],
  };
  const own = Object.entries(selects).flatMap(([name, [settings, select]]) => [
    [
      `models/${prefix}_${name}.sql`,
      `{{ config(${before ? `renamed_from='${before}_${name}', ` : ''}${settings}) }} ${select}`,
    ],
    ...(before ? [[`models/${before}_${name}.sql`, null]] : []),
  ]);
  return {
    ...Object.fromEntries(own),
    'models/seen.sql': `select * from {{ ref('${prefix}_view') }}`,
    'models/total.sql': "{{ config(materialized='table') }} select count(*) as n from {{ ref('seen') }}",
    'models/by_day.sql': `{{ config(${DAILY}) }} select max(value) as value from {{ ref('seen') }}, {{ ref('${prefix}_history') }}`,
  };
}

async function tablesOf(project: TestProject) {
  return (
    await project.values("select table_schema || '.' || table_name from information_schema.tables order by 1")
  ).flat();
}

test('renamed_from carries tables, side tables and days over, and nothing is built', async () => {
  const project = datedProject(models('old'));
  await project.ok('run');
  const before = await tablesOf(project);
  project.write(models('new', 'old'));

  expect(await planned(project)).toEqual([]);
  expect((await project.ok('clean --orphans --yes')).stdout).toContain('no orphans');
  expect(new Set(Object.values(await states(project)).flat())).toEqual(new Set(['built']));
  expect((await project.ok('run')).stdout).toMatch(
    /new_daily got the table and the history of old_daily[^]*up to date/,
  );
  expect(await tablesOf(project)).toEqual(before.map((name) => String(name).replace('old_', 'new_')).sort());
  expect(await table(project, 'seen', 'id, n')).toEqual([
    [1, 0],
    [2, 1],
    [3, 2],
  ]);
  expect(await project.values('select table_name from duckdb_indexes()')).toEqual([['new_daily']]);

  // The setting is needed only once, and a correction reaches all that read the old names.
  project.write({ ...models('new'), ...eventFile(D2, '2,z') });
  await project.ok('run');
  const clean = datedProject({ ...models('new'), ...eventFile(D2, '2,z') });
  await clean.ok('run');
  for (const name of ['new_daily', 'new_history', 'new_merged', 'new_files', 'total', 'by_day'])
    expect(await table(project, name), name).toEqual(await table(clean, name));
  expect(new Set(Object.values(await states(project)).flat())).toEqual(new Set(['built']));
});

test('a model can change its schema and its code as it is renamed, and the change applies from the latest day', async () => {
  const project = datedProject({
    'models/old.sql': `{{ config(${DAILY}) }} select id ${TODAY}`,
    'models/docs.yml': 'models: [{name: old, columns: [{name: id, description: The key}]}]',
  });
  await project.ok('run');
  project.write({
    'models/old.sql': null,
    'models/docs.yml': null,
    'models/new.sql': `{{ config(${DAILY}, schema='mart', renamed_from='old') }} select id * 10 as id ${TODAY}`,
  });
  await project.ok('run');
  expect(await table(project, 'new', 'id')).toEqual([[1], [2], [30]]);
  expect(await tablesOf(project)).not.toContain('main.old');
  expect(
    await project.values("select comment from duckdb_columns() where table_name = 'new' and column_name = 'id'"),
  ).toEqual([['The key']]);
});

test("wh suggests the setting, keeps the orphan's history, and carries it over even after the new name was built", async () => {
  const select = `select count(*) as n from read_csv('live.csv')`;
  const project = datedProject({
    'live.csv': 'n\n1\n',
    'models/old.sql': `{{ config(${DAILY}) }} ${select}`,
    'models/view.sql': 'select 1 as n',
  });
  await project.ok('run');
  project.write({
    'live.csv': 'n\n1\n2\n',
    'models/old.sql': null,
    'models/view.sql': null,
    'models/new.sql': `{{ config(${DAILY}) }} -- Moved.\n${select}`,
  });
  expect((await project.ok('run')).stderr).toContain("add renamed_from='old'");
  expect((await project.ok('status')).stderr).toContain("add renamed_from='old'");

  const { code, stderr } = await project.wh('clean --orphans --yes');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/main.old is not dropped[^]*--discard-history/)]);
  expect(await tablesOf(project)).not.toContain('main.view');

  project.write({ 'models/new.sql': `{{ config(${DAILY}, renamed_from='old') }} ${select}` });
  await project.ok('run');
  expect(await table(project, 'new')).toEqual([
    [1, D1],
    [1, D2],
    [2, D3],
  ]);
});

test('a rename that would lose rows or share a table is refused, and a slip in the name is told', async () => {
  const live = (more = '') => `{{ config(${DAILY}${more}) }} from read_csv('live.csv')`;
  const project = datedProject({ 'live.csv': 'n\n1\n', 'models/old.sql': live() });
  await project.ok('run');
  project.write({ 'models/new.sql': live(", renamed_from='old'") });
  expect((await project.wh('run')).stderr).toMatch(/models\/new.sql:1:.*old claims that table too/);

  project.write({
    'models/old.sql': null,
    'models/new.sql': live(", renamed_from='odl'"),
    'project.yml': projectFile(D4),
    ...eventFile(D4),
  });
  expect((await project.ok('run')).stderr).toContain('Did you mean "old"?');
  project.write({ 'models/new.sql': live(", renamed_from='old'") });
  expect((await project.wh('run')).stderr).toContain("its own table has rows that can't be built again");

  project.write({ 'models/new.sql': live() });
  await project.ok('clean --orphans --yes --discard-history');
  expect(await tablesOf(project)).not.toContain('main.old');
});

test('a dbt project, which keeps no ledger, has the table moved by its name', async () => {
  const model = (more: string, id: number) => `{{ config(materialized='incremental'${more}) }} select ${id} as id`;
  const project = new TestProject({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}',
    'models/old.sql': model('', 1),
  });
  await project.ok('run');
  await project.write({ 'models/old.sql': null, 'models/new.sql': model(", renamed_from='old'", 2) }).ok('run');
  expect(await table(project, 'new')).toEqual([[1], [2]]);
  expect(await tablesOf(project)).toEqual(['main.new']);
});

test('a model is renamed with an index that its hook made', async () => {
  const model = (more = '') =>
    `{{ config(${more}${DAILY}, post_hook='create index if not exists by_id on {{ this }} (id)') }} select id ${TODAY}`;
  const project = datedProject({ 'models/old.sql': model() });
  await project.ok('run');
  project.write({ 'models/old.sql': null, 'models/fresh.sql': model("renamed_from='old', ") });
  await project.ok('run');
  expect(await table(project, 'fresh', 'id')).toEqual([[1], [2], [3]]);
  expect(await project.values('select table_name from duckdb_indexes()')).toEqual([['fresh']]);
});
