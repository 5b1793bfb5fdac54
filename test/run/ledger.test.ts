import { renameSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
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
import { TestProject } from '../support/project.ts';

const daily = { 'models/daily.sql': `{{ config(${DAILY}) }} select id, value ${TODAY}` };
const ONE_DAY = "where dt = '{{ run_date }}'";
const counting = (settings: string, where = '') =>
  `{{ config(${DAILY}${settings}) }} select count(*) as n from {{ ref('daily') }} ${where}`;

async function built(files = {}) {
  const project = datedProject({ ...daily, ...files });
  await project.ok('run');
  return project;
}

describe('a plain run', () => {
  test('builds every day once, and then only a new one', async () => {
    const project = await built();
    expect(await table(project, 'daily')).toEqual([
      [1, 'a', D1],
      [2, 'b', D2],
      [3, 'c', D3],
    ]);
    expect((await project.ok('run')).stdout).toBe('Everything is up to date.\n');
    project.write({ 'project.yml': projectFile(D4), ...eventFile(D4) });
    expect(await planned(project)).toEqual([`daily ${D4}`, `raw.events ${D4}`]);
  });

  test('follows a corrected file as far as each select or lookback reaches', async () => {
    const project = await built({
      'models/two.sql': counting(', lookback=1', ONE_DAY),
      'models/every.sql': counting(''),
    });
    project.write(eventFile(D1, '1,x', '9,y'));
    expect(await planned(project)).toEqual([
      `daily ${D1}`,
      `every ${D1}`,
      `every ${D2}`,
      `every ${D3}`,
      `raw.events ${D1}`,
      `two ${D1}`,
      `two ${D2}`,
    ]);
    await project.ok('run');
    expect(await table(project, 'every')).toEqual([
      [2, D1],
      [3, D2],
      [4, D3],
    ]);
  });

  test('sees one day through a view', async () => {
    const project = await built({
      'models/staged.sql': "select * from {{ source('raw', 'events') }}",
      'models/daily.sql': `{{ config(${DAILY}) }} select id from {{ ref('staged') }} where dt = '{{ run_date }}'`,
    });
    project.write(eventFile(D2, '7,x'));
    expect(await planned(project)).toEqual([`daily ${D2}`, `raw.events ${D2}`, 'staged']);
  });

  test('notices an edit that keeps size and time, and not a file that was only saved again or archived', async () => {
    const project = await built();
    project.write(eventFile(D1, '1,a'));
    renameSync(project.path(`feeds/events/${D2}.csv`), project.path('archived.csv'));
    utimesSync(project.path(`feeds/events/${D3}.csv`), 1000, 1000);
    expect((await project.ok('run')).stdout).toContain('up to date');
    project.write(eventFile(D3, '3,x'));
    utimesSync(project.path(`feeds/events/${D3}.csv`), 1000, 1000);
    expect(await planned(project)).toEqual([`daily ${D3}`, `raw.events ${D3}`]);
  });

  test('applies new code and a changed seed from the latest day on, until --from restates the past', async () => {
    const rate = (factor: number) =>
      `{{ config(${DAILY}) }} select id * rate * ${factor} as n from {{ ref('rates') }}, (select * ${TODAY})`;
    const project = await built({ 'seeds/rates.csv': 'rate\n1\n', 'models/daily.sql': rate(1) });
    await project.write({ 'seeds/rates.csv': 'rate\n10\n' }).ok('run');
    await project.write({ 'models/daily.sql': rate(2) }).ok('run');
    expect(await table(project, 'daily', 'n')).toEqual([[1], [2], [60]]);
    expect((await states(project)).daily).toEqual(['older code', 'older code', 'built']);
    await project.ok(`run --select daily --from ${D1}`);
    expect(await table(project, 'daily', 'n')).toEqual([[20], [40], [60]]);
  });

  test('builds a dropped table again', async () => {
    const project = await built({
      'macros/drop.sql': "{% macro drop() %}{% do run_query('drop table ' ~ ref('daily')) %}{% endmacro %}",
    });
    await project.ok('run-operation drop');
    expect(await planned(project)).toEqual([`daily ${D1}`, `daily ${D2}`, `daily ${D3}`]);
  });

  test('leaves old days alone when start_date moves forward', async () => {
    const project = await built({ 'models/daily.sql': `{{ config(${DAILY}) }} select {{ is_first_day() }} as first` });
    project.write({ 'project.yml': projectFile().replace(D1, D2) });
    expect(await planned(project)).toEqual([]);
  });

  test('updates only the comments when only a description changed', async () => {
    const project = await built();
    project.write({
      'models/docs.yml': `models: [{name: daily, description: "It's 每日", columns: [{name: ID, description: The key}]}]`,
    });
    expect(await planned(project)).toEqual([]);
    await project.ok('run');
    expect(
      await project.values(
        "select comment from duckdb_tables() where table_name = 'daily' union all select comment from duckdb_columns() where comment is not null",
      ),
    ).toEqual([["It's 每日"], ['The key']]);
  });

  test('always rebuilds a table over data that wh does not load', async () => {
    const project = new TestProject({
      'data.csv': 'id\n1\n',
      'models/copy.sql': "{{ config(materialized='table') }} select * from read_csv('data.csv')",
    });
    await project.ok('run');
    await project.write({ 'data.csv': 'id\n2\n' }).ok('run');
    expect(await table(project, 'copy')).toEqual([[2]]);
  });
});

describe('named days', () => {
  test('are recomputed, and a day whose files are archived keeps its rows', async () => {
    const project = await built();
    project.write({ [`feeds/events/${D2}.csv`]: null });
    const { stdout } = await project.ok('run --date 20220609');
    expect(stdout).toMatch(/raw.events is kept.*its files are gone/);
    expect(stdout).toMatch(/ok +2022-06-09 +daily/);
    await project.ok('run --full-refresh');
    expect(await table(project, 'daily', 'id')).toEqual([[1], [2], [3]]);
  });

  test('bring along the parents that were never built, and say so', async () => {
    const project = datedProject({ ...daily, 'models/size.sql': counting('', ONE_DAY) });
    expect((await project.ok(`run --select size --date ${D2}`)).stdout).toMatch(/2 parents first.*raw.events, daily/);
    expect((await states(project)).daily).toEqual(['missing', 'built', 'missing']);
  });

  test('do not take a table of the latest day back', async () => {
    const project = await built({ 'models/latest.sql': `{{ config(materialized='table') }} select id ${TODAY}` });
    await project.ok(`run --date ${D1}`);
    expect(await table(project, 'latest')).toEqual([[3]]);
  });

  test.each([
    ['--date 2022-02-30', /day that exists/],
    ['--date 2022-06-01', /before the project's first day/],
    [`--from ${D3} --to ${D1}`, /is after the last/],
    [`--date ${D1} --from ${D1}`, /cannot be used with/],
    [`--from ${D1} --to 9022-01-01`, /more than the 36600 days/],
    ['--date 2999-06-09', /is after today/],
    ['--reload', /needs them named/],
  ])('%s is refused', async (flags, message) => {
    const { code, stderr } = await datedProject(daily).wh(`run ${flags}`);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe('a failed day', () => {
  test('skips its descendants and nothing else, and retry resumes it alone', async () => {
    const project = datedProject({
      ...daily,
      'models/every.sql': counting(", lookback='all'"),
      'models/other.sql': 'select 1 as one',
      [`feeds/events/${D2}.csv`]: null,
    });
    const { code, output } = await project.wh('run');
    expect([code, output]).toEqual([1, expect.stringContaining(`feeds/events/${D2}.csv`)]);
    expect(await states(project)).toEqual({
      'raw.events': ['built', 'failed', 'built'],
      daily: ['built', 'missing', 'built'],
      every: ['built', 'missing', 'missing'],
      other: ['built'],
    });
    project.write({ ...eventFile(D2, '2,b'), 'project.yml': projectFile(D4) });
    expect(await planned(project, 'retry')).toEqual([`daily ${D2}`, `every ${D2}`, `every ${D3}`, `raw.events ${D2}`]);
    await project.ok('retry');
    expect(await table(project, 'every', 'n')).toEqual([[1], [2], [3]]);
    expect((await project.ok('retry')).stdout).toContain('nothing to retry');
  });

  test('that was a slip of the finger does not haunt later runs', async () => {
    const project = await built();
    expect((await project.wh('run --date 2023-06-09')).code).toBe(1);
    await project.ok('run');
    expect(await planned(project, 'retry')).toEqual([]);
  });
});

test('a model that stops keeping days is refused until a full refresh', async () => {
  const project = await built();
  project.write({ 'models/daily.sql': `{{ config(materialized='table') }} select id ${TODAY}` });
  expect((await project.wh('run')).stderr).toMatch(/would lose its history/);
  expect(await table(project, 'daily', 'id')).toEqual([[1], [2], [3]]);
  await project.ok('run --select daily --full-refresh');
  expect(await table(project, 'daily')).toEqual([[3]]);
});

test('clean --orphans drops what wh built for a deleted model, after confirmation, and nothing else', async () => {
  const project = await built({
    'models/history.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='id', pre_hook='create table if not exists mine (id int)') }} select id ${TODAY}`,
  });
  project.write({ 'models/history.sql': null });
  const tables = async () =>
    (await project.values('select table_name from information_schema.tables order by 1')).flat();
  expect((await project.ok('status')).stdout).toMatch(/no model owns.*\n +main.history/);
  expect((await project.wh('clean --orphans')).code).toBe(2);
  expect(await tables()).toContain('history');
  await project.ok('clean --orphans --yes');
  expect(await tables()).toEqual(['daily', 'events', 'format', 'ledger', 'mine']);
});
