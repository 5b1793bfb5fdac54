import { describe, expect, test } from 'vitest';
import {
  D1,
  D2,
  D3,
  D4,
  DAILY,
  datedProject,
  eventFile,
  eventFiles,
  planned,
  projectFile,
  table,
  TODAY,
} from '../support/days.ts';
import type { TestProject } from '../support/project.ts';

const OPEN = '9999-12-31';
const snapshot = (strategy: string, select = 'id, value', settings = "unique_key='id'") => ({
  'models/history.sql': `{{ config(materialized='snapshot', strategy='${strategy}', ${settings}) }} select ${select} ${TODAY}`,
});
const history = (project: TestProject) => project.values("select * from {{ ref('history') }} order by id, start_date");

describe.each(['changes', 'full'])('a snapshot of %s', (strategy) => {
  test.each([[[D1, D2, D3]], [[D3, D1, D2]], [[D2, D3, D1, D2]]])(
    'has three versions of NULL, a, NULL after the days %j',
    async (order) => {
      const project = datedProject({ ...snapshot(strategy), ...eventFiles(['1,'], ['1,a'], ['1,']) });
      for (const day of order) await project.ok(`run --date ${day}`);
      expect(await history(project)).toEqual([
        [1, null, D1, D1],
        [1, 'a', D2, D2],
        [1, null, D3, OPEN],
      ]);
    },
  );

  test('turns a row that changed nothing into a change when the day before is corrected, and back', async () => {
    const project = datedProject({ ...snapshot(strategy), ...eventFiles(['1,a'], ['1,a'], ['1,a']) });
    await project.ok('run');
    await project.write(eventFile(D2, '1,b')).ok('run');
    expect(await history(project)).toEqual([
      [1, 'a', D1, D1],
      [1, 'b', D2, D2],
      [1, 'a', D3, OPEN],
    ]);
    await project.write(eventFile(D2, '1,a')).ok('run');
    expect(await history(project)).toEqual([[1, 'a', D1, OPEN]]);
  });

  test('matches a NULL in a composite key', async () => {
    const project = datedProject({
      ...snapshot(strategy, 'id, null::int as part, value', "unique_key=['id', 'part']"),
      ...eventFiles(['1,a'], ['1,a'], ['1,b']),
    });
    await project.ok('run');
    expect(await history(project)).toEqual([
      [1, null, 'a', D1, D2],
      [1, null, 'b', D3, OPEN],
    ]);
  });

  test('fails a day with two rows for a key, names the key, and changes nothing', async () => {
    const project = datedProject({ ...snapshot(strategy), ...eventFiles(['1,a'], ['1,a'], ['1,a']) });
    await project.ok('run');
    const { code, stderr } = await project.write(eventFile(D2, '1,b', '42,x', '42,y')).wh('run');
    expect([code, stderr]).toEqual([1, expect.stringContaining('id = 42 (2 rows)')]);
    expect(await history(project)).toEqual([[1, 'a', D1, OPEN]]);
  });

  test('adds a column, widens a type, and refuses to round', async () => {
    const project = datedProject({
      ...snapshot(strategy, 'id, 1::int as n'),
      ...eventFiles(['1,a'], ['1,a'], ['1,a']),
    });
    await project.ok(`run --date ${D1}`);
    await project.write(snapshot(strategy, 'id, 1.25 as n, value')).ok(`run --date ${D2}`);
    expect(await project.values("select n, value from {{ ref('history') }} order by start_date")).toEqual([
      [1, null],
      [1.25, 'a'],
    ]);
    const { stderr } = await project.write(snapshot(strategy, 'id, 0.1::double as n, value')).wh(`run --date ${D3}`);
    expect(stderr).toMatch(/Column "n".*DECIMAL.*DOUBLE/);
  });
});

test('a deletion is recorded once, and a key that returns is live again', async () => {
  const project = datedProject({
    ...snapshot('changes', "id, value, value = 'gone' as gone", "unique_key='id', deleted_flag='gone'"),
    ...eventFiles(['1,a'], ['1,gone'], ['1,gone'], ['1,a']),
    'project.yml': projectFile(D4),
  });
  await project.ok('run');
  expect(await history(project)).toEqual([
    [1, 'a', D1, D1],
    [1, 'a', D4, OPEN],
  ]);
});

test('later days downstream are rebuilt only if a rerun changed the history', async () => {
  const project = datedProject({
    ...snapshot('changes'),
    'models/open.sql': `{{ config(${DAILY}) }} select count(*) as n from {{ ref('history') }} where end_date = '${OPEN}'`,
  });
  await project.ok('run');
  await project.ok(`run --date ${D1}`);
  expect(await planned(project)).toEqual([]);
  await project.write(eventFile(D1, '1,a', '9,z')).ok(`run --date ${D1}`);
  expect(await planned(project)).toEqual([`open ${D2}`, `open ${D3}`]);
  await project.ok('run');
  expect(await table(project, 'open', 'n')).toEqual([[2], [3], [4]]);
});

test('what is kept for replay holds no value that the model did not select', async () => {
  const project = datedProject(snapshot('changes', 'id, md5(value) as masked'));
  await project.ok('run');
  expect(
    (
      await project.values(
        "select column_name from duckdb_columns() where schema_name = '_wh' and table_name like '%history%'",
      )
    ).flat(),
  ).toEqual(['id', '_wh_day']);
});

describe('a full refresh', () => {
  test('rebuilds a history whose days are all still there', async () => {
    const project = datedProject(snapshot('full'));
    await project.ok('run');
    await project.write(snapshot('full', 'id, upper(value) as value')).ok('run --select history --full-refresh');
    expect(await table(project, 'history', 'value')).toEqual([['A'], ['B'], ['C']]);
  });

  test('needs a second flag where the inputs no longer tell the past', async () => {
    const project = datedProject({
      'seeds/users.csv': 'id,level\n1,low\n',
      'models/history.sql':
        "{{ config(materialized='snapshot', strategy='full', unique_key='id') }} select * from {{ ref('users') }}",
    });
    await project.ok(`run --to ${D2}`);
    await project.write({ 'seeds/users.csv': 'id,level\n1,high\n' }).ok('run');
    const { code, stderr } = await project.wh('run --full-refresh');
    expect([code, stderr]).toEqual([2, expect.stringContaining('--discard-history')]);
    expect(await history(project)).toEqual([
      [1, 'low', D1, D2],
      [1, 'high', D3, OPEN],
    ]);
    await project.ok('run --full-refresh --discard-history');
    expect(await history(project)).toEqual([[1, 'high', D1, OPEN]]);
  });
});

test('a nested column with a short name is not taken for a table', async () => {
  const nested = 'b c e h n'
    .split(' ')
    .map((name) => `map {'x': 1} as ${name}`)
    .join(', ');
  const project = datedProject({
    ...eventFiles(['1,a'], ['1,b', '2,b'], ['1,c']),
    'models/history.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='id') }} select id, value, ${nested} ${TODAY}`,
  });
  await project.ok('run');
  await project.write(eventFile(D2, '1,x')).ok('run');
  expect(await table(project, 'history', 'id, value, start_date')).toEqual([
    [1, 'a', D1],
    [1, 'c', D3],
    [1, 'x', D2],
  ]);
});
