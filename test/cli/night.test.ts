import { expect, test } from 'vitest';
import { D1, D2, D3, DAILY, datedProject, eventFile, TODAY } from '../support/days.ts';
import { TestProject } from '../support/project.ts';

const events = {
  'models/events.sql': `{{ config(${DAILY}) }} select id, value ${TODAY}`,
  'models/events.yml': `
models:
  - name: events
    columns:
      - {name: id, data_tests: [not_null]}
      - {name: value, data_tests: [{accepted_values: {values: [a, b, c], config: {severity: warn}}}]}`,
};

test('--quiet prints nothing on a good night, and every kind of warning on stderr', async () => {
  const project = datedProject(events);
  expect((await project.ok('run --quiet')).output).toBe('');

  project.write({
    ...eventFile(D2, '2,odd'),
    'models/warns.sql': "{% do exceptions.warn('Mind this.') %} select 1 as n",
  });
  const { stdout, stderr } = await project.ok('run --quiet');
  expect(stdout).toBe('');
  expect(stderr).toContain('Mind this.');
  expect(stderr).toMatch(new RegExp(`WARN +${D2} +accepted_values_events_value[^]*odd`));

  const asJson = await project.ok(`run --date ${D2} --quiet --log-format json`);
  const levels = asJson.stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).level);
  expect([asJson.stdout, new Set(levels)]).toEqual(['', new Set(['warning'])]);
  expect((await project.ok(`run --date ${D2} --quiet --log-level error`)).output).toBe('');
});

test('status --check exits with 1 for a missing, stale or failed day, and for no other', async () => {
  const project = datedProject({
    ...events,
    'rates.csv': 'rate\n1\n',
    'models/rates.sql': "{{ config(materialized='table') }} select * from read_csv('rates.csv')",
    'models/doubled.sql': "{{ config(materialized='table') }} select rate * 2 as rate from {{ ref('rates') }}",
  });
  const check = (flags = '') => project.wh(`status --check --quiet ${flags}`.trim());
  await project.ok(`run --to ${D2}`);
  expect(await check()).toMatchObject({ code: 1, output: expect.stringContaining(`missing: ${D3}`) });
  expect((await check()).output).not.toContain('rates');
  expect(await check(`--to ${D2}`)).toMatchObject({ code: 0, output: '' });
  await project.ok('run');
  expect(await check()).toMatchObject({ code: 0, output: '' });
  expect((await project.ok('status --check')).stdout).toContain('events');

  project.write(eventFile(D2, ',b'));
  expect(await check()).toMatchObject({ code: 1, output: expect.stringContaining('its files changed') });
  await project.wh('run');
  expect(await check()).toMatchObject({
    code: 1,
    output: expect.stringContaining(`failed: ${D2} (not published, because a test failed: not_null_events_id)`),
  });
  expect((await check('--select doubled')).code).toBe(0);
  const { code, stdout } = await project.wh('status --check --output json');
  expect([code, JSON.parse(stdout).nodes.length]).toEqual([1, 4]);

  // Archived days and those of older code need no run.
  project.write({
    ...eventFile(D2, '2,b'),
    [`feeds/events/${D1}.csv`]: null,
    'models/events.sql': `${events['models/events.sql']} and id > 0`,
  });
  await project.ok('run');
  expect((await project.ok('status --check')).stdout).toMatch(/archived[^]*older code/);
});

test('without a ledger, status --check knows what is missing and what failed', async () => {
  const project = new TestProject({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': 'shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: w.duckdb}\n',
    'models/a.sql': 'select 1 as id',
  });
  project.flags = ['--database', project.path('w.duckdb')];
  const codes = [(await project.wh('status --check')).code];
  for (const sql of ['select 1 as id', 'select nothing', 'select 2 as id']) {
    await project.write({ 'models/a.sql': sql }).wh('run');
    codes.push((await project.wh('status --check')).code);
  }
  expect(codes).toEqual([1, 0, 1, 0]);
});
