import { describe, expect, test } from 'vitest';
import { TestProject, type Files } from '../support/project.ts';
import { ALLOWED, DAILY, PHONE, table, usersSource } from './support.ts';

const PATH = 'in/{{ run_date }}.csv';
const until = (day: number) => ({ 'project.yml': `name: shop\nstart_date: 2024-03-01\nend_date: 2024-03-0${day}\n` });
const staged = (items: string, config = DAILY) => ({
  'models/staged.sql': `${config} select ${items} from {{ source('s', 'users') }} where dt = '{{ run_date }}'`,
});
const EXPORT = {
  'models/export.sql': "{{ config(materialized='external', location='export.csv') }} select * from {{ ref('staged') }}",
};
const MASKED = "id, {{ mask_phone('phone') }} as phone";

/** Built for the first day with `files`, and then moved on to the second. */
async function afterFirstDay(files: Files) {
  const project = new TestProject({
    ...until(1),
    ...usersSource(PATH),
    'in/2024-03-01.csv': `id,phone\n1,${PHONE}\n`,
    'in/2024-03-02.csv': 'id,phone\n2,13900000002\n',
    ...files,
  });
  await project.ok('run');
  return project.write({ ...until(2), ...usersSource(PATH) });
}

async function expectRefused(project: TestProject, column: string, call = 'run') {
  const { code, output } = await project.wh(call);
  expect([code, output]).toEqual([
    1,
    expect.stringContaining(`export outputs unmasked personal data (phone) in the column "${column}"`),
  ]);
  expect(output).toContain('staged still holds it in rows that earlier code stored.');
  expect(() => project.read('export.csv')).toThrow('ENOENT');
  return output;
}

describe('what earlier code stored is not passed on', () => {
  const UNMARKED = usersSource(PATH, {});
  const SNAPSHOT = "{{ config(materialized='snapshot', strategy='changes', unique_key='id') }}";
  const BATCHES = "{{ config(materialized='incremental', incremental_strategy='append') }}";

  test.each<[string, Files, Files, string]>([
    ['a column that was dropped', staged('id, phone', DAILY + ALLOWED), staged('id'), 'phone'],
    ['a column that is masked now', staged('id, phone', DAILY + ALLOWED), staged(MASKED), 'phone'],
    ['one that is constant now', staged('id, md5(phone) as x', DAILY + ALLOWED), staged("id, '' as x"), 'x'],
    ['the versions of a snapshot', staged('id, phone', SNAPSHOT + ALLOWED), staged(MASKED, SNAPSHOT), 'phone'],
    ['earlier batches', staged('id, phone', BATCHES + ALLOWED), staged(MASKED, BATCHES), 'phone'],
    ['marked and masked at once', { ...UNMARKED, ...staged('id, trim(phone) as phone') }, staged(MASKED), 'phone'],
    ['marked and dropped at once', { ...UNMARKED, ...staged('id, phone as contact') }, staged('id'), 'contact'],
  ])('%s', async (_, before, after, column) => {
    const project = (await afterFirstDay(before)).write({ ...after, ...EXPORT });
    expect(await expectRefused(project, column)).toContain(`staged still holds unmasked personal data in "${column}"`);
    await expectRefused(project, column);

    await project.ok('run --select staged+ --full-refresh');
    expect(project.read('export.csv')).not.toContain(PHONE);
  });

  test('a table that has not been built again since it got its mask', async () => {
    const project = await afterFirstDay({ 'models/staged.sql': ALLOWED + table('select id, phone from USERS') });
    project.write({ ...until(1), 'models/staged.sql': table(`select ${MASKED} from USERS`), ...EXPORT });
    await expectRefused(project, 'phone', 'run --select export');
    await project.ok('run');
    expect(project.read('export.csv')).toContain('138*');
  });

  test('a model that no longer reads any personal data', async () => {
    const project = await afterFirstDay(staged('id, phone', DAILY + ALLOWED));
    await expectRefused(project.write({ 'models/staged.sql': `${DAILY} select 1 as id`, ...EXPORT }), 'phone');
  });

  test('the rows of a failed test, and of a diff', async () => {
    const project = (await afterFirstDay(staged('id, phone', DAILY + ALLOWED))).write(staged(MASKED));
    await project.ok('run');
    project.write({ 'tests/rows.sql': "from {{ ref('staged') }}" });
    for (const call of ['test', 'diff staged --date 2024-03-01']) {
      const { output } = await project.wh(call);
      expect(output).toContain('(hidden)');
      expect(output).not.toContain(PHONE);
    }
  });
});

describe('nothing is refused for', () => {
  test('a child that names its columns, or one that follows the restated days in the same run', async () => {
    const project = await afterFirstDay(staged('id, phone', DAILY + ALLOWED));
    await project.write({ ...staged('id'), 'models/named.sql': "select id from {{ ref('staged') }}" }).ok('run');
    const { output } = await project.write(EXPORT).ok('run --from 2024-03-01');
    expect(output).not.toContain('personal');
    expect(project.read('export.csv')).not.toContain(PHONE);
  });

  test('a harmless column that was dropped', async () => {
    const project = await afterFirstDay(staged('id, id * 2 as twice'));
    expect((await project.write({ ...staged('id'), ...EXPORT }).ok('run')).output).not.toContain('personal');
  });

  test('a column that was masked before it was marked, even after a slip that was refused', async () => {
    const project = await afterFirstDay({ ...usersSource(PATH, {}), ...staged(MASKED) });
    expect((await project.write(staged('id, phone')).wh('run')).code).toBe(1);
    expect((await project.write({ ...staged(MASKED), ...EXPORT }).ok('run')).output).not.toContain('personal');
  });

  test('a column whose mark was taken back', async () => {
    const other = {
      'seeds/a.csv': 'a\nx\n',
      'seeds/a.yml': 'seeds: [{name: a, columns: [{name: a, meta: {pii: name}}]}]',
    };
    const project = await afterFirstDay({ ...staged('id, phone', DAILY + ALLOWED), ...other });
    await project.write({ ...usersSource(PATH, { pii: false }), ...staged('id, phone'), ...EXPORT }).ok('run');
    expect(project.read('export.csv')).toContain(PHONE);
  });
});
