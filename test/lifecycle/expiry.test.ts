import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  D1,
  D2,
  D3,
  D4,
  DAILY,
  datedProject,
  eventFile,
  feedSource,
  planned,
  projectFile,
  sourcesFile,
  states,
  table,
  TODAY,
} from '../support/days.ts';
import type { Files, TestProject } from '../support/project.ts';

const EVENTS = "{{ source('raw', 'events') }}";
const keeping = (days?: number) => ({
  'models/sources.yml': sourcesFile(
    feedSource('events', 'id int, value varchar'),
    days ? `\n        config: {keep_days: ${days}}` : '',
  ),
});
const READERS = {
  'models/staged.sql': `select * from ${EVENTS}`,
  'models/totals.sql': `{{ config(${DAILY}) }} select coalesce(sum(id), 0) as n ${TODAY}`,
  'models/pairs.sql': `{{ config(${DAILY}) }} select coalesce(sum(id), 0) as n from {{ ref('staged') }} where dt >= '{{ run_date - 1 }}'`,
};

function fourDays(files: Files = READERS) {
  return datedProject({ 'project.yml': projectFile(D4), ...eventFile(D4, '4,d'), ...keeping(2), ...files });
}

async function numbers(project: TestProject, from: string, column = 'n') {
  return (await project.values(`select ${column} from ${from} order by dt`)).flat();
}

test('old days go once all is built from them, and what was built stays under every kind of rerun', async () => {
  const project = fourDays({
    ...READERS,
    'models/history.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='id') }} select id, value ${TODAY}`,
  });
  expect((await project.ok('run --dry-run')).stdout).toContain(`Would expire raw.events: ${D1} to ${D2}.`);
  expect((await project.ok('run')).stdout).toContain(`Expired raw.events: ${D1} to ${D2}.`);
  project.write(eventFile(D1, '100,a'));
  for (const call of [
    `run --date ${D1}`,
    `run --from ${D1} --discard-history`,
    `run --from ${D1} --reload --exclude source:raw`,
    'run --full-refresh --exclude history',
  ]) {
    await project.ok(call);
    const found = [
      await numbers(project, EVENTS, 'id'),
      await numbers(project, 'totals'),
      await numbers(project, 'pairs'),
    ];
    expect(found, call).toEqual([
      [3, 4],
      [1, 2, 3, 4],
      [1, 3, 5, 7],
    ]);
  }
  await project.ok('run');
  expect((await project.wh('run --full-refresh')).stderr).toMatch(/lose the history of history.*expired/);
  expect(await table(project, 'history', 'id')).toEqual([[1], [2], [3], [4]]);
  expect(await states(project)).toMatchObject({
    'raw.events': ['expired', 'expired', 'built', 'built'],
    totals: Array(4).fill('built'),
  });
  await project.ok('status --check');
});

test('a correction reaches the days that can still be built, and --reload restates the others', async () => {
  const project = fourDays();
  await project.ok('run');
  expect((await project.write(eventFile(D3, '30,c')).ok('run')).stderr).toMatch(
    /pairs is out of date, but kept.*expired/,
  );
  expect(await numbers(project, 'pairs')).toEqual([1, 3, 5, 34]);
  expect((await states(project)).pairs).toEqual(['built', 'built', 'older input', 'built']);
  expect((await project.ok('run')).output).toBe('Everything is up to date.\n');

  await project.ok(`run --from ${D2} --to ${D3} --reload`);
  expect([await numbers(project, 'pairs'), await numbers(project, EVENTS, 'id')]).toEqual([
    [1, 3, 32, 34],
    [30, 4],
  ]);
});

test('a day stays while a reader has yet to be built from it', async () => {
  const failing = `{{ config(${DAILY}) }} select sum(value::int) as n ${TODAY} and id = 2`;
  const project = fourDays({ 'models/totals.sql': failing });
  await project.ok('run --select source:raw');
  expect(await numbers(project, EVENTS, 'id')).toEqual([1, 2, 3, 4]);
  expect((await project.wh('run')).code).toBe(1);
  expect(await numbers(project, EVENTS, 'id')).toEqual([2, 3, 4]);
  await project.write(eventFile(D2, '2,7')).ok('run');
  expect([await numbers(project, 'totals'), await numbers(project, EVENTS, 'id')]).toEqual([
    [null, 7, null, null],
    [3, 4],
  ]);
});

test('a model that is added later begins where its inputs do', async () => {
  const project = fourDays({});
  await project.ok('run');
  await project
    .write({ ...READERS, 'models/to_date.sql': `{{ config(${DAILY}) }} select sum(n) as n from {{ ref('totals') }}` })
    .ok('run');
  expect([
    await numbers(project, 'totals'),
    await numbers(project, 'pairs'),
    await numbers(project, 'to_date'),
  ]).toEqual([[3, 4], [7], [3, 7]]);
  expect((await states(project)).pairs).toEqual(['expired', 'expired', 'expired', 'built']);
  expect(await planned(project)).toEqual([]);

  project.write({ ...keeping(), 'models/all.sql': `{{ config(${DAILY}) }} select count(*) as n from ${EVENTS}` });
  expect((await project.wh('run')).stderr).toContain(
    "all can't be built, because it reads days of raw.events that have expired",
  );
});

test('on a model the setting is no change of code, and an external one loses its folders', async () => {
  const models = (more: string) => ({
    'models/running.sql': `{{ config(${DAILY}${more}) }} select sum(id) {% if is_incremental() %} + (select n from {{ this }} where dt = '{{ run_date - 1 }}') {% endif %} as n ${TODAY}`,
    'models/files.sql': `{{ config(materialized='external', day_column='dt', location='out'${more}) }} select id as n ${TODAY}`,
  });
  const project = fourDays({ ...keeping(), ...models('') });
  await project.ok('run');
  expect(await planned(project.write(models(', keep_days=2')))).toEqual([]);
  for (const call of ['run', 'run', 'run --full-refresh']) {
    await project.ok(call);
    expect([await numbers(project, 'running'), await numbers(project, 'files')], call).toEqual([
      [6, 10],
      [3, 4],
    ]);
    expect(readdirSync(project.path('out'))).toEqual([`dt=${D3}`, `dt=${D4}`]);
  }
});

test('a model that needs more days than its parent keeps is refused before anything is built', async () => {
  const counting = (config: string, where: string) =>
    `{{ config(${config}) }} select count(*) as n from {{ ref('staged') }} ${where}`;
  const project = fourDays({
    ...READERS,
    'models/week.sql': counting(DAILY, "where dt > '{{ run_date - 7 }}'"),
    'models/month.sql': counting("materialized='table'", "where dt >= date_trunc('month', date '{{ run_date }}')"),
    'models/ever.sql': counting("materialized='table'", ''),
  });
  for (const command of ['compile', 'check', 'run']) {
    const { code, stderr } = await project.wh(command);
    expect(code, command).not.toBe(0);
    expect(
      stderr
        .match(/\w+ reads .* of raw.events, which keeps only 2/g)
        ?.map((text) => text.split(' of ')[0])
        .sort(),
    ).toEqual(['ever reads every day', 'month reads 31 days', 'week reads 7 days']);
  }
  expect(await project.values('from duckdb_tables()')).toEqual([]);
});

test.each([
  [
    { 'models/m.sql': "{{ config(materialized='table', keep_days=3) }} select 1" },
    'It needs a model with a day_column',
  ],
  [{ 'models/m.sql': `{{ config(${DAILY}, keep_days=0) }} select 1` }, 'at least one day'],
  [
    { 'models/more.yml': 'sources: [{name: s, tables: [{name: t, path: t.csv, config: {keep_days: 3}}]}]' },
    "doesn't load day by day",
  ],
])('keep_days where it means nothing is refused', async (files, said) => {
  expect((await fourDays(files).wh('compile')).stderr).toContain(said);
});

test('a correction that an expired day would have passed on is told of', async () => {
  const project = datedProject({
    'models/staged.sql': `{{ config(${DAILY}, keep_days=1) }} select id ${TODAY}`,
    'models/totals.sql': `{{ config(${DAILY}) }} select sum(id) as n from {{ ref('staged') }} where dt = '{{ run_date }}'`,
  });
  await project.ok('run');
  const { stdout, stderr } = await project.write(eventFile(D1, '5,a')).ok('run');
  expect(stdout + stderr).toMatch(/totals is out of date, but kept/);
  await project.ok('run');
  expect((await states(project)).totals).toEqual(['older input', 'built', 'built']);
  await project.ok(`run --date ${D1} --reload`);
  expect(await table(project, 'totals', 'n')).toEqual([[2], [3], [5]]);
});
