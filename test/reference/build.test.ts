import { beforeAll, describe, expect, test } from 'vitest';
import { expectFinalRows, referenceProject, TABLES } from './warehouse.ts';

describe('one plain run', () => {
  const project = referenceProject();
  beforeAll(() => project.ok('run'));

  test('gives every row of the 30 tables', async () => {
    expect(TABLES).toHaveLength(30);
    await expectFinalRows(project);
  });

  test.each(['test', 'check'])('passes wh %s without a warning', async (command) => {
    expect((await project.ok(command)).output).not.toMatch(/warn/i);
  });

  test('leaves nothing to do', async () => {
    expect((await project.ok('run')).output).not.toMatch(/^ok /m);
  });

  test('lets one label be rerun alone', async () => {
    const updates = () =>
      project.values("select distinct dt, label, update_time from {{ ref('feature_log') }} order by all");
    const before = (await updates()).map(String);
    await project.ok('run --select feature.behavior+ --date 2022-06-10');
    const changed = (await updates()).filter((row) => !before.includes(String(row)));
    expect(changed).toEqual([['2022-06-10', 'behavior', expect.any(String)]]);
    await expectFinalRows(project);
  });

  test('keeps every row when the first day is rerun', async () => {
    await project.ok('run --date 2022-06-08');
    await expectFinalRows(project);
  });
});

test('dim+ builds on an empty database, on a machine in another time zone', async () => {
  const project = referenceProject();
  project.env = { TZ: 'America/Los_Angeles' };
  const first = await project.spawn('run --select dim+').ended;
  expect(first.code, first.output).toBe(0);
  await expectFinalRows(
    project,
    TABLES.filter((table) => /^(dim|feature)_/.test(table)),
  );

  const rest = await project.spawn('run').ended;
  expect(rest.code, rest.output).toBe(0);
  await expectFinalRows(project);
});

test("a user's unmasked phone number can't reach the dim layer", async () => {
  const project = referenceProject();
  const model = 'models/dim/dim_user_zip.sql';
  project.write({
    [model]: project.read(model).replace("{{ mask_phone('data.phone_num', valid_phone) }}", 'data.phone_num'),
  });
  expect(await project.wh('check')).toMatchObject({
    code: 1,
    output: expect.stringMatching(/dim_user_zip.*phone_num|phone_num.*dim_user_zip/),
  });
});

test("a user's earlier phone number, name and address are personal too", async () => {
  const project = referenceProject();
  const select = "select old.phone_num, old.name, old.email, old.gender from {{ source('gmall', 'user_info') }}";
  const { output } = await project.write({ 'models/dim/earlier.sql': select }).wh('check --select earlier');
  const leaks = [...output.matchAll(/personal data \((\w+)\)/g)].map(([, kind]) => kind);
  expect(leaks).toEqual(['phone', 'name', 'email']);
});
