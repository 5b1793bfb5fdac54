import { expect, test } from 'vitest';
import { csv, daily, DATED_ORDERS, day, ORDERS, Shop, TODAY, whole } from './shop.ts';

const ids = (folder: string, ...days: number[][]) =>
  Object.fromEntries(
    days.map((values, index) => [`${folder}/${day(index + 1)}.csv`, csv('id', ...values.map(String))]),
  );
const tested = (model: string, check: string) => ({
  'models/tests.yml': `models: [{name: ${model}, columns: [{name: id, tests: [${check}]}]}]`,
});
const FACTS = { 'models/facts.sql': daily(`select id from ${ORDERS} where ${TODAY}`) };

test('row_count on a daily table counts the day', async () => {
  const shop = new Shop(2, DATED_ORDERS, {
    ...FACTS,
    ...ids('in', [1], [2]),
    'models/t.yml': 'models: [{name: facts, tests: [{row_count: {min: 1, max: 1}}]}]',
  });
  await shop.ok('run');
  await shop.ok('test');
  expect((await shop.write(ids('in', [])).wh('run')).code).toBe(1);
  expect(await shop.ask('select id from @facts order by dt')).toEqual(['1', '2']);
});

test.each([
  ['is gone for good', [4]],
  ['comes back only after that day', [2, 4]],
])('a corrected parent day fails a relationship of a later day, whose key %s', async (_, third) => {
  const shop = new Shop(
    3,
    { ...DATED_ORDERS, users: 'u/{{ run_date }}.csv' },
    {
      ...FACTS,
      ...ids('u', [1, 2], [3], third),
      ...ids('in', [1], [2], [4]),
      'models/people.sql': daily(`select id from {{ source('s', 'users') }} where ${TODAY}`),
      ...tested('facts', `{relationships: {to: "ref('people')", field: id}}`),
    },
  );
  await shop.ok('run');
  shop.write(ids('u', [1]));
  for (const _run of [1, 2]) expect((await shop.wh('run')).stdout).toMatch(/FAIL +2024-03-02 +relationships/);
  await shop.write(ids('in', [1], [3])).ok('run');
});

test('a row that is moved to an earlier day is no duplicate, and one that is copied there is', async () => {
  const shop = new Shop(3, DATED_ORDERS, { ...FACTS, ...ids('in', [1], [2], [3]), ...tested('facts', 'unique') });
  await shop.ok('run');
  await shop.write(ids('in', [1, 3], [2], [])).ok('run');
  expect((await shop.write(ids('in', [1, 2, 3])).wh('run')).code).toBe(1);
  expect(await shop.ask('select id from @facts order by id')).toEqual(['1', '2', '3']);
});

test("a test on an ephemeral model waits for that model's parents", async () => {
  const shop = new Shop(
    1,
    {},
    {
      'seeds/customers.csv': csv('id', '1'),
      'models/step1.sql': whole('select 1 as id'),
      'models/step2.sql': whole("select * from {{ ref('step1') }}"),
      'models/orders.sql': "{{ config(materialized='ephemeral') }} select * from {{ ref('step2') }}",
      ...tested('orders', `{relationships: {to: "ref('customers')", field: id}}`),
    },
  );
  expect((await shop.ok('build')).stdout).toContain('tests: 1 passed');
  expect((await shop.write({ 'models/step1.sql': whole('select 2 as id') }).wh('build')).code).toBe(1);
});

test.each([
  ['run', 'run --select sales'],
  ['run --select source:s.orders', 'run --select sales'],
  ['run', 'run --select copy --full-refresh'],
])('a view whose rows fail its tests blocks its descendants, after wh %s, in wh %s', async (first, second) => {
  const shop = await new Shop(1, DATED_ORDERS, {
    'models/staged.sql': `select * from ${ORDERS}`,
    'models/sales.sql': daily(`select count(*) as n from {{ ref('staged') }} where ${TODAY}`),
    'models/copy.sql': whole("select count(*) as n from {{ ref('staged') }}"),
    ...tested('staged', 'unique'),
  }).nights(ids('in', [1]));
  await shop.write(ids('in', [1, 1])).wh(first);
  expect((await shop.wh(second)).code).toBe(1);
  expect(await shop.ask('select a.n, b.n from @sales a, @copy b')).toEqual(['1,1']);
});
