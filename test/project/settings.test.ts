import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';

const withConfig = (settings: string) =>
  new TestProject({ 'models/a.sql': `-- A model\n{{ config(${settings}) }}\nselect 1 as id` });

test('stronger layers win, while tags, meta and hooks add up', async () => {
  const project = new TestProject({
    'project.yml': `name: shop
models:
  +tags: all
  +pre-hook: select 1
  shop:
    +materialized: view
    marts: {+materialized: full, +meta: {a: 1, b: 1}, +schema: marts}
  tools: {+alias: ours}`,
    'models/marts/a.yml': 'models: [{name: a, config: {tags: [yaml], meta: {b: 2}, alias: yaml}}]',
    'models/marts/a.sql': "{{ config(alias='sql', pre_hook='select 2', schema=none) }} select 1",
    'dbt_packages/tools/dbt_project.yml': 'name: tools',
    'dbt_packages/tools/models/b.sql': "{{ config(alias='theirs') }} select 1",
  });
  const { stdout } = await project.ok('ls --output json');
  const [a, b] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).config);
  expect(a).toMatchObject({
    materialized: 'table',
    alias: 'sql',
    tags: ['all', 'yaml'],
    meta: { a: 1, b: 2 },
    'pre-hook': [{ sql: 'select 1' }, { sql: 'select 2' }],
  });
  expect(a.schema).toBeUndefined();
  expect(b.alias).toBe('ours');
});

test("a folder's day_column reaches only the models that keep days", async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\nmodels: {+materialized: incremental, +day_column: dt}',
    'models/daily.sql': 'select 1',
    'models/whole.sql': "{{ config(materialized='table') }} select 1",
  });
  expect((await project.ok('ls --output name -s config.day_column:dt')).stdout).toBe('daily\n');
});

test.each([
  "materialized='incremental', unique_key='id', order_by='ts'",
  "materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['a']",
  "materialized='incremental', day_column='dt', partition_by='region', lookback='all'",
  "materialized='external', day_column='dt', location='out'",
  "materialized='snapshot', unique_key=['a', 'b'], strategy='changes', order_by='ts', deleted_flag='gone'",
])('accepts %s', async (settings) => {
  expect((await withConfig(settings).ok('ls')).stdout).toBe('shop.a\n');
});

test.each([
  ["uniqe_key='id'", 'Did you mean "unique_key"?'],
  ["materialized='table', unique_key='id'", '"unique_key" has no effect on this table'],
  ["materialized='incremental', day_column='dt', unique_key='id'", 'has no effect on this daily model'],
  ["materialized='incremental', day_column='dt', incremental_strategy='merge'", 'has no effect on this daily model'],
  ["materialized='incremental', incremental_strategy='append', order_by='ts'", '"order_by" has no effect'],
  ["materialized='snapshot', strategy='full'", 'A snapshot needs "unique_key"'],
  ["materialized='snapshot', unique_key='id', strategy='chnages'", 'Did you mean "changes"?'],
  ["materialized='incremental', incremental_strategy='microbatch'", 'needs "event_time"'],
  ['lookback=-1', '"lookback" must be'],
  ["severity='warn'", 'has no effect on models'],
])('refuses %s', async (settings, message) => {
  const { code, stderr } = await withConfig(settings).wh('ls');
  expect(code).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).toContain('models/a.sql:2');
});
