import { expect, test } from 'vitest';
import { D1, D2, DAILY, datedProject, eventFiles, planned, table, TODAY } from '../support/days.ts';
import type { TestProject } from '../support/project.ts';

const feed = eventFiles(['1,a', '2,b'], ['2,B', '3,c'], ['1,x', '2,y']);
const model = (settings: string, select = 'id, value', where = '') => ({
  'models/subject.sql': `{{ config(${settings}) }} select ${select} ${TODAY} ${where}`,
});
const unique = { 'models/tests.yml': 'models: [{name: subject, tests: [{unique_combination: {columns: [dt, id]}}]}]' };
const diff = async (project: TestProject, flags = '') =>
  JSON.parse((await project.ok(`diff subject --output json ${flags}`.trim())).stdout);

test('shows what an edit would change on the last day, and publishes nothing', async () => {
  const project = datedProject({ ...feed, ...model(DAILY), ...unique });
  await project.ok('run');
  const before = await table(project, 'subject');
  expect((await project.ok('diff subject')).stdout).toContain('No differences in 2 rows.');
  project.write(model(DAILY, 'id::bigint as id, upper(value) as value, 1 as extra', 'and id > 1'));
  expect(await diff(project)).toEqual({
    columns: {
      added: [{ name: 'extra', type: 'INTEGER' }],
      removed: [],
      retyped: [{ name: 'id', type: 'BIGINT', was: 'INTEGER' }],
    },
    key: ['id'],
    rows: { before: 2, after: 1, added: 0, removed: 1, changed: 1 },
    changed_by: { value: 1 },
    samples: {
      added: [],
      removed: [{ id: 1, value: 'x' }],
      changed_from: [{ id: 2, value: 'y' }],
      changed_to: [{ id: 2, value: 'Y' }],
    },
  });
  expect((await project.ok('diff subject')).stdout).toMatch(/\+ column extra[^]*- │ +2 │ y\n\+ │ +2 │ Y/);
  expect(await table(project, 'subject')).toEqual(before);
});

test.each([
  [DAILY, { added: 1, removed: 1, changed: 1 }],
  ["materialized='snapshot', strategy='changes', unique_key='id'", { added: 1, removed: 0, changed: 1 }],
  ["materialized='incremental', unique_key='id'", { added: 1, removed: 0, changed: 1 }],
])('compares two days of %s', async (settings, rows) => {
  const project = datedProject({ ...feed, ...model(settings) });
  await project.ok('run');
  expect((await diff(project, `--from ${D1} --to ${D2} --key id`)).rows).toMatchObject(rows);
});

test('tries an edited snapshot without keeping anything of it', async () => {
  const settings = "materialized='snapshot', strategy='changes', unique_key='id'";
  const project = datedProject({ ...feed, ...model(settings) });
  await project.ok('run');
  const before = await table(project, 'subject');
  expect((await diff(project.write(model(settings, "id, value || '!' as value")))).rows).toMatchObject({
    added: 0,
    removed: 0,
    changed: 2,
  });
  expect(await table(project, 'subject')).toEqual(before);
  expect(await planned(project.write(model(settings)))).toEqual([]);
});

test('compares whole rows where there is no key, and names what is wrong with a call', async () => {
  const project = datedProject({ ...feed, ...model("materialized='table'") });
  expect((await project.wh('diff subject')).stderr).toContain('has not been built');
  await project.ok('run');
  expect(await diff(project.write(model("materialized='table'", "id, 'x' as value")))).toMatchObject({
    key: [],
    rows: { added: 1, removed: 1 },
  });
  expect((await project.wh('diff subjct')).stderr).toContain('Did you mean "subject"?');
  expect((await project.wh('diff subject --key idd')).stderr).toContain('Did you mean "id"?');
  expect((await project.wh(`diff subject --from ${D1} --to ${D2}`)).stderr).toContain('does not keep days');
});
