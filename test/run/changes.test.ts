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

const daily = `{{ config(${DAILY}) }} select id, value ${TODAY}`;
const copyOf = (parent: string) =>
  `{{ config(${DAILY}) }} select id from {{ ref('${parent}') }} where dt = '{{ run_date }}'`;

describe('after a parent is renamed', () => {
  async function renamed() {
    const project = datedProject({ 'models/old.sql': daily, 'models/child.sql': copyOf('old') });
    await project.ok('run');
    return project.write({ 'models/old.sql': null, 'models/fresh.sql': daily, 'models/child.sql': copyOf('fresh') });
  }

  test("its child's past is left alone until a correction reaches it", async () => {
    const project = await renamed();
    await project.ok(`run --date ${D3}`);
    await project.ok('run');
    expect((await states(project)).child).toEqual(['older code', 'older code', 'built']);
    await project.write(eventFile(D1, '7,x')).ok('run');
    expect(await table(project, 'child', 'id')).toEqual([[2], [3], [7]]);
  });

  test('a correction that comes in the same run reaches its child', async () => {
    const project = await renamed();
    await project.write(eventFile(D1, '7,x')).ok('run');
    expect(await table(project, 'child', 'id')).toEqual([[2], [3], [7]]);
    expect(await planned(project)).toEqual([]);
  });
});

test('a new ref restates no past day, whichever of the two was built first', async () => {
  const project = datedProject({ 'models/child.sql': daily, 'models/other.sql': daily });
  await project.ok('run');
  await project.ok(`run --select other --from ${D1}`);
  project.write({ 'models/child.sql': copyOf('other') });
  expect(await planned(project)).toEqual([`child ${D3}`]);
  await project.ok('run');
  expect(await planned(project)).toEqual([]);
});

test('a day that was built while is_incremental() was false is built again once it has earlier days', async () => {
  const project = datedProject({
    'models/rows.sql': `{{ config(materialized='incremental') }} select id from {{ source('raw', 'events') }}
      {% if is_incremental() %} where dt = '{{ run_date }}' {% endif %}`,
  });
  await project.ok('run --select source:raw.events');
  await project.ok(`run --date ${D3}`);
  await project.ok('run');
  expect(await table(project, 'rows')).toEqual([[1], [2], [3]]);
  expect(await planned(project)).toEqual([]);
});

test('one run settles a correction and a new day behind a table of the latest day', async () => {
  const project = datedProject({
    'models/latest.sql': `{{ config(materialized='table') }} select id ${TODAY}`,
    'models/child.sql': `{{ config(${DAILY}) }} select id from {{ ref('latest') }}`,
  });
  await project.ok('run');
  project.write({ 'project.yml': projectFile(D4), ...eventFile(D3, '7,x'), ...eventFile(D4, '4,d') });
  await project.ok('run --threads 1');
  expect(await table(project, 'child', 'id')).toEqual([[1], [2], [4], [7]]);
  expect(await planned(project)).toEqual([]);
});

describe('without start_date', () => {
  const endingOn = (day: string) => ({ 'project.yml': `name: shop\nend_date: ${day}\n` });

  test('a day that failed is tried again after the last day has moved on', async () => {
    const project = datedProject({ ...endingOn(D1), 'models/daily.sql': daily, [`feeds/events/${D2}.csv`]: null });
    await project.ok('run');
    expect((await project.write(endingOn(D2)).wh('run')).code).toBe(1);
    await project.write({ ...endingOn(D3), ...eventFile(D2, '2,b') }).ok('run');
    expect(await table(project, 'daily', 'id')).toEqual([[1], [2], [3]]);
  });

  test('retry still takes a failed first day for the first', async () => {
    const project = datedProject({
      ...endingOn(D3),
      'models/daily.sql': `{{ config(${DAILY}) }} select {{ is_first_day() }} as first ${TODAY}`,
      [`feeds/events/${D1}.csv`]: null,
    });
    expect((await project.wh(`run --date ${D1}`)).code).toBe(1);
    await project.write(eventFile(D1, '1,a')).ok('retry');
    expect(await table(project, 'daily')).toEqual([[true, D1]]);
  });
});

test('an undated append is not repeated when a change that failed is undone', async () => {
  const project = new TestProject({
    'seeds/input.csv': 'id\n1\n',
    'models/log.sql': "{{ config(materialized='incremental') }} select * from {{ ref('input') }}",
    'tests/small.sql': "select * from {{ ref('log') }} where id > 5",
  });
  await project.ok('run');
  expect((await project.write({ 'seeds/input.csv': 'id\n9\n' }).wh('run')).code).toBe(1);
  await project.write({ 'seeds/input.csv': 'id\n1\n' }).ok('run');
  expect(await table(project, 'log')).toEqual([[1]]);
  expect(await planned(project, 'retry')).toEqual([]);
});

describe('history that its inputs no longer tell', () => {
  test('is not lost to a full refresh that would load the changed seed first', async () => {
    const project = datedProject({
      'seeds/input.csv': 'id\n1\n',
      'models/history.sql':
        "{{ config(materialized='snapshot', strategy='full', unique_key='id') }} select * from {{ ref('input') }}",
    });
    await project.ok('run');
    await project.ok('run --full-refresh');
    const { code, stderr } = await project.write({ 'seeds/input.csv': 'id\n2\n' }).wh('run --full-refresh');
    expect([code, stderr]).toEqual([2, expect.stringContaining('would lose the history')]);
  });

  test.each([
    ["materialized='snapshot', strategy='check', check_cols='all', unique_key='id'", 'select 1 as id'],
    ["materialized='incremental'", "select * from read_csv('input.csv')"],
    ["materialized='incremental'", "select {{ var('id', 0) }} as id"],
  ])('is not lost when %s, with %s, starts to keep days', async (settings, select) => {
    const project = new TestProject({
      'input.csv': 'id\n1\n',
      'models/kept.sql': `{{ config(${settings}) }} ${select}`,
    });
    await project.ok('run --vars', '{id: 1}');
    await project.ok('run --vars', '{id: 2}');
    const before = await table(project, 'kept');
    project.write({ 'models/kept.sql': `{{ config(${DAILY}) }} select 5 as id` });
    expect((await project.wh('run')).stderr).toContain('would lose its history');
    expect(await table(project, 'kept')).toEqual(before);
  });
});

test('steps whose hooks write to one table all get through', async () => {
  const hooks = ['create table if not exists audit as select 0 as n', 'update audit set n = n + 1'];
  const model = `{{ config(materialized='table', pre_hook=${JSON.stringify(hooks)}) }} select 1 as id`;
  const project = new TestProject(
    Object.fromEntries('a b c d e'.split(' ').map((name) => [`models/${name}.sql`, model])),
  );
  await project.ok('run --threads 4');
  expect(await project.values('select n from audit')).toEqual([[5]]);
});
