import { describe, expect, test } from 'vitest';
import { D1, D2, D3, DAILY, datedProject, eventFile, states, table, TODAY } from '../support/days.ts';
import { TestProject } from '../support/project.ts';

const tested = (model: string, column: string, check: string) =>
  `models: [{name: ${model}, columns: [{name: ${column}, tests: [${check}]}]}]`;

describe('a batch that fails a test', () => {
  test.each([
    "materialized='view'",
    "materialized='table'",
    DAILY,
    "materialized='incremental', incremental_strategy='append'",
    "materialized='incremental', unique_key='id'",
    "materialized='snapshot', strategy='changes', unique_key='id'",
    "materialized='snapshot', strategy='full', unique_key='id'",
  ])('is not published with %s', async (settings) => {
    const model = (value: string) => `{{ config(${settings}) }} select id, ${value} as value ${TODAY}`;
    const project = datedProject({
      'models/subject.sql': model('value'),
      'models/child.sql': "{{ config(materialized='table') }} select * from {{ ref('subject') }}",
      'models/tests.yml': tested('subject', 'value', 'not_null'),
    });
    await project.ok('run');
    const before = await table(project, 'subject');
    const { code, stdout } = await project.write({ 'models/subject.sql': model('null::varchar') }).wh('run');
    expect(code).toBe(1);
    expect(stdout).toMatch(/ERROR.*subject.*not published[^]*FAIL.*not_null_subject_value +1 failure[^]*skip.*child/);
    expect(await table(project, 'subject')).toEqual(before);
    expect(project.read(`target/failures/not_null_subject_value.${D3}.csv`)).toMatch(/^id,value.*\n3,/);
    await project.ok('run --skip-tests');
    expect(await table(project, 'subject')).not.toEqual(before);
  });

  test('leaves its failing rows in a table under store_failures', async () => {
    const project = new TestProject({
      'models/subject.sql': "select null::int as id, 'it''s' as note, 1.50 as price, [1] as items",
      'models/tests.yml': tested('subject', 'id', 'not_null'),
    });
    expect((await project.wh('run --store-failures')).code).toBe(1);
    expect(await project.values('select * from main_dbt_test__audit.not_null_subject_id')).toEqual([
      [null, "it's", 1.5, '[1]'],
    ]);
  });

  test('is published if the test only warns, or is excluded by name', async () => {
    const project = new TestProject({
      'models/subject.sql': 'select null as id',
      'models/tests.yml': tested('subject', 'id', '{not_null: {config: {severity: warn}}}'),
    });
    expect((await project.wh('run --warn-error')).code).toBe(1);
    expect((await project.ok('run')).stdout).toContain('WARN');
    project.write({ 'models/tests.yml': tested('subject', 'id', 'not_null') });
    expect((await project.wh('run --full-refresh')).code).toBe(1);
    await project.ok('run --full-refresh --exclude not_null_subject_id');
  });
});

describe('a daily model', () => {
  const daily = { 'models/daily.sql': `{{ config(${DAILY}) }} select id, value ${TODAY}` };

  test('is tested on its batch, while wh test reads all days', async () => {
    const project = datedProject({
      ...daily,
      ...eventFile(D1, '1,'),
      'models/tests.yml': tested('daily', 'value', 'not_null'),
    });
    await project.ok(`run --date ${D1} --skip-tests`);
    await project.ok('run');
    const { code, stdout } = await project.wh('test');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/1 failure[^]*1 │ NULL +│ 2022-06-08/)]);
  });

  test('is tested whole where a batch is not enough', async () => {
    const project = datedProject({
      ...daily,
      ...eventFile(D3, '1,again'),
      'models/tests.yml': tested('daily', 'id', 'unique'),
    });
    expect((await project.wh('run')).code).toBe(1);
    expect((await states(project)).daily).toEqual(['built', 'built', 'failed']);
  });

  test.each(['view', 'table', 'ephemeral'])('is skipped on the day when the %s that it reads fails', async (kind) => {
    const project = datedProject({
      ...eventFile(D2, '2,'),
      'models/staged.sql': `{{ config(materialized='${kind}') }} select id, value ${TODAY}`,
      'models/daily.sql': `{{ config(${DAILY}) }} select * from {{ ref('staged') }}`,
      'models/tests.yml': tested('staged', 'value', 'not_null'),
    });
    expect((await project.wh('run')).code).toBe(1);
    expect(await table(project, 'daily', 'id')).toEqual([[1], [3]]);
  });

  test('is compared with its parent as of each day', async () => {
    const project = datedProject({
      ...daily,
      'models/copy.sql': `{{ config(${DAILY}) }} select * from {{ ref('daily') }} where dt = '{{ run_date }}'`,
      'tests/same_rows.sql': "select * from {{ ref('daily') }} except select * from {{ ref('copy') }}",
    });
    await project.ok('run --select daily');
    expect((await project.ok('run')).stdout).toContain('tests: 3 passed');
  });

  test('has a test of run_date run for every day', async () => {
    const project = datedProject({
      ...daily,
      'tests/not_two.sql': "select * from {{ ref('daily') }} where dt = '{{ run_date }}' and id = 2",
    });
    await project.ok('run --skip-tests');
    expect((await project.wh('test')).stdout).toMatch(/pass +2022-06-08[^]*FAIL +2022-06-09[^]*pass +2022-06-10/);
  });
});

test('a test over two models stops its subject, whichever could be built first', async () => {
  const project = new TestProject({
    'models/a_orders.sql': 'select 7 as customer',
    'models/z_customers.sql': 'select 1 as id',
    'models/tests.yml': tested('a_orders', 'customer', `{relationships: {to: "ref('z_customers')", field: id}}`),
  });
  expect((await project.wh('run')).code).toBe(1);
  expect(await states(project)).toEqual({ a_orders: ['failed'], z_customers: ['built'] });
});

test('a test that cannot run stops the model too', async () => {
  const project = new TestProject({
    'models/subject.sql': 'select 1 as id',
    'models/tests.yml': tested('subject', 'idd', 'unique'),
  });
  const { code, stderr } = await project.wh('run');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/models\/tests.yml:1.*idd/)]);
  expect(await states(project)).toEqual({ subject: ['failed'] });
  expect((await project.wh('test')).stderr).toContain('subject has not been built');
});
