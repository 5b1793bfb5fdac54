import { existsSync, mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { states } from '../support/days.ts';
import { TestProject } from '../support/project.ts';
import { csv, daily, DATED_ORDERS, day, ORDERS, Shop, TODAY, whole } from './shop.ts';

const amounts = (...values: number[]) =>
  Object.fromEntries(
    values.map((value, index) => [`in/${day(index + 1)}.csv`, csv('id,amount', `${index + 1},${value}`)]),
  );

describe('the days that a model reads', () => {
  test('are followed with nothing declared, and no further', async () => {
    const sum = (where: string, from = ORDERS) => daily(`select sum(amount) as v from ${from} ${where}`);
    const first = `select id, min(dt) as first_day from ${ORDERS} group by 1`;
    const shop = new Shop(5, DATED_ORDERS, {
      ...amounts(1, 2, 3, 4, 5),
      'macros/recent.sql':
        '{% macro recent(days) %}dt > {{ dbt.dateadd(\'day\', -days, "date \'" ~ run_date ~ "\'") }}{% endmacro %}',
      'models/one.sql': sum(`where ${TODAY}`),
      'models/three.sql': sum("where dt between '{{ run_date - 2 }}' and '{{ run_date }}'"),
      'models/yesterday.sql': sum("where dt = '{{ run_date - 1 }}'"),
      'models/to_date.sql': sum("where dt <= '{{ run_date }}'"),
      'models/by_macro.sql': sum('where {{ recent(2) }}'),
      'models/renamed.sql': `{{ config(materialized='ephemeral') }} select amount, dt as sold_on from ${ORDERS}`,
      'models/stored.sql': whole("select * from {{ ref('renamed') }}"),
      'models/through.sql': sum("where sold_on = '{{ run_date }}'", "{{ ref('stored') }}"),
      'models/stamped.sql': whole(`select sum(amount) as v, '{{ run_date }}' as dt from ${ORDERS}`),
      'models/first_view.sql': first,
      'models/new_ids.sql': daily(
        "select count(*) as v from {{ ref('first_view') }} where first_day = '{{ run_date }}'",
      ),
    });
    await shop.ok('run');
    shop.write({ [`in/${day(2)}.csv`]: csv('id,amount', '3,20') });
    const due = {
      one: [2],
      three: [2, 3, 4],
      yesterday: [3],
      to_date: [2, 3, 4, 5],
      by_macro: [2, 3],
      through: [2],
      new_ids: [2, 3, 4, 5],
    };
    for (const [name, days] of Object.entries(due)) expect(await shop.due(name), name).toEqual(days);
    expect((await shop.ok('run --dry-run')).stdout).toMatch(
      /03-04 +build +three.*reads s.orders 2024-03-02 to 2024-03-04/,
    );

    await shop.ok('run');
    const all = [...Object.keys(due), 'stamped']
      .map((name) => `select '${name}', v, dt::varchar from @${name}`)
      .join(' union all ');
    const restated = await shop.ask(`${all} order by all`);
    shop.flags = ['--database', shop.path('clean.duckdb')];
    await shop.ok('run');
    expect(restated).toEqual(await shop.ask(`${all} order by all`));
  });

  test("are each given to a merge that takes its input's latest one", async () => {
    const shop = new Shop(3, DATED_ORDERS, {
      ...amounts(1, 2, 3),
      'models/latest.sql': `select id, amount from ${ORDERS} where dt = (select max(dt) from ${ORDERS})`,
      'models/merged.sql':
        "{{ config(materialized='incremental', unique_key='id') }} select * from {{ ref('latest') }}",
    });
    await shop.ok('run');
    await shop.write(amounts(9)).ok('run');
    await shop.ok('run --full-refresh');
    expect(await shop.ask('select amount from @merged order by id')).toEqual(['9', '2', '3']);
  });

  test('are found in the SQL of a template that queries', async () => {
    const shop = new Shop(3, DATED_ORDERS, {
      ...amounts(1, 2, 3),
      'models/copy.sql': daily(
        `select {{ adapter.get_columns_in_relation(source('s', 'orders')) | map(attribute='name') | join(', ') }} from ${ORDERS} where ${TODAY}`,
      ),
    });
    await shop.ok('run');
    expect(await shop.write(amounts(9)).due('copy')).toEqual([1]);
  });

  test('are brought up to date before a named day', async () => {
    const shop = new Shop(3, DATED_ORDERS, {
      ...amounts(10, 10, 10),
      'models/sales.sql': daily(`select amount from ${ORDERS} where ${TODAY}`),
      'models/two.sql': daily("select sum(amount) as n from {{ ref('sales') }} where dt >= '{{ run_date - 1 }}'"),
    });
    await shop.ok(`run --to ${day(2)}`);
    const { stdout } = await shop.write(amounts(77, 99)).ok(`run --date ${day(3)}`);
    expect(stdout).toContain(`First bringing up to date the stale or missing days that this reads: ${day(2)}.`);
    expect(await shop.ask('select n from @two order by dt')).toEqual(['10', '20', '109']);
  });
});

describe('what SQL reads without ref', () => {
  test('is a parent, if it is a table of the project, and is seen as of the day', async () => {
    const shop = new Shop(2, DATED_ORDERS, {
      ...amounts(1, 2),
      'models/z.sql': daily(`select amount from ${ORDERS} where ${TODAY}`),
      'models/a.sql': daily('select sum(z.amount) as n from z'),
      'models/b.sql': whole('with z as (select 0 as n) select max(n) as n from main.a'),
    });
    await shop.ok('run');
    expect((await shop.ok('ls --select +b --resource-type model --output name')).stdout).toBe('a\nb\nz\n');
    await shop.write(amounts(5)).ok('run');
    expect([await shop.ask('select n from @a order by dt'), await shop.ask('from @b')]).toEqual([['5', '7'], ['7']]);
  });

  test('is refused where it could be built too late', async () => {
    const shop = new Shop(
      1,
      {},
      { 'models/z.sql': whole('select 1 as n'), 'models/a.sql': whole('select 1 {% if execute %} from z {% endif %}') },
    );
    expect((await shop.wh('run')).stderr).toMatch(/a reads z only under a condition[^]*depends_on/);
  });

  test.each([
    ['select total() as n', 'total'],
    ["select sum(amount) as n from query_table('main.z')", 'query_table'],
  ])('is refused where later days could not be hidden, as in %s', async (select, through) => {
    const hook = "on-run-start: ['create or replace macro total() as (select sum(amount) from z)']";
    const shop = new Shop(1, DATED_ORDERS, {
      ...amounts(1),
      'models/z.sql': daily(`select amount from ${ORDERS} where ${TODAY}`),
    });
    await shop.ok('run');
    shop.write({ 'project.yml': shop.read('project.yml') + hook, 'models/a.sql': daily(select) });
    expect((await shop.wh('run')).stderr).toContain(`a reads z through ${through}`);
  });

  test('is read again on every run, if it is a file', async () => {
    const froms = {
      direct: "read_csv('in/a.csv')",
      by_macro: "{{ raw('a') }}",
      by_join: "(select 1) x cross join 'in/a.csv'",
      by_var: '\'{{ var("file") }}\'',
    };
    const models = Object.entries(froms).map(([name, from]) => [`models/${name}.sql`, whole(`select v from ${from}`)]);
    const files = {
      'in/a.csv': csv('v', '1'),
      'macros/m.sql': "{% macro raw(n) %}read_csv('in/{{ n }}.csv'){% endmacro %}",
    };
    const shop = new Shop(1, {}, { ...files, ...Object.fromEntries(models) }, 'vars: {file: in/a.csv}');
    await shop.ok('run');
    await shop.write({ 'in/a.csv': csv('v', '2') }).ok('run');
    expect(await shop.ask('from @direct a, @by_macro b, @by_join c, @by_var d')).toEqual(['2,2,2,2']);
  });
});

describe('code', () => {
  const log = (select: string) => ({ 'models/log.sql': `{{ config(materialized='incremental') }} ${select}` });

  test.each([
    "select id from {{ source('s', 'ev') }}",
    "select id, '{{ run_started_at }}' as at from {{ source('s', 'ev') }}",
    "select id from {{ source('s', 'ev') }} where id <= {{ run_query('select 5')[0][0] if execute }}",
  ])('is not changed by a comment or spacing in %s', async (select) => {
    const shop = new Shop(1, { ev: 'in/ev.csv' }, { 'in/ev.csv': csv('id', '1', '2'), ...log(select) });
    await shop.ok('run');
    await shop
      .write(log(`-- it's a comment\n{# and this #}${select.replace(' from', '\n  /* too */ from')}`))
      .ok('run');
    expect(await shop.ask('select count(*) from @log')).toEqual(['2']);
  });

  test('is changed by a var with a computed name, and by a macro that a hook makes', async () => {
    const hook = (rate: number) => `on-run-start: ['create or replace macro taxed(n) as n * ${rate}']`;
    const project = new TestProject({
      'project.yml': `name: p\n${hook(2)}`,
      'models/by_var.sql': whole("select {% if execute %}{{ var('rate_' ~ 'eu') }}{% else %}0{% endif %} as n"),
      'models/by_hook.sql': whole('select taxed(1) as n'),
      'models/other.sql': whole('select 1 as n'),
    });
    await project.ok('run --vars', '{rate_eu: 1}');
    const { stdout } = await project.write({ 'project.yml': `name: p\n${hook(3)}` }).ok('run --vars', '{rate_eu: 2}');
    expect(stdout).not.toContain('other');
    expect(await project.values("from {{ ref('by_var') }} a, {{ ref('by_hook') }} b")).toEqual([[2, 3]]);
  });

  test('is told from input by status', async () => {
    const shop = new Shop(2, DATED_ORDERS, {
      ...amounts(1, 2),
      'models/m.sql': daily(`select amount from ${ORDERS} where ${TODAY}`),
    });
    await shop.ok('run');
    shop.write({ ...amounts(9), 'models/m.sql': daily(`select -amount as amount from ${ORDERS} where ${TODAY}`) });
    const { nodes } = JSON.parse((await shop.ok('status --select m --output json')).stdout);
    expect(nodes[0].days.map(({ state, cause }) => `${state} ${cause}`)).toEqual(['stale input', 'stale code']);
  });
});

test('an external day whose files are gone is missing', async () => {
  const shop = new Shop(2, DATED_ORDERS, {
    ...amounts(1, 2),
    'models/out.sql': `{{ config(materialized='external', day_column='dt', location='out') }} select amount from ${ORDERS} where ${TODAY}`,
    'models/one.sql': "{{ config(materialized='external', location='one.csv') }} select 1 as n",
  });
  await shop.ok('run');
  shop.write({ [`out/dt=${day(1)}`]: null, 'one.csv': null });
  expect(await states(shop)).toMatchObject({ out: ['missing', 'built'], one: ['missing'] });
  await shop.ok('run');
  await shop.write({ out: null }).ok('run');
  expect([await shop.ask('select amount from @out order by dt'), existsSync(shop.path('one.csv'))]).toEqual([
    ['1', '2'],
    true,
  ]);
});

test('an incremental model takes a corrected day after a seed has changed and a source has grown', async () => {
  const shop = new Shop(
    2,
    { ...DATED_ORDERS, ids: 'ids.csv' },
    {
      ...amounts(1, 10),
      'seeds/shops.csv': csv('city', 'Rome'),
      'ids.csv': csv('id', '1', '2'),
      'models/facts.sql': `{{ config(materialized='incremental', unique_key='id') }}
      select id, amount, dt from ${ORDERS} join {{ source('s', 'ids') }} using (id) join {{ ref('shops') }} on city = 'Rome'
      {% if is_incremental() %} where dt > (select max(dt) from {{ this }}) {% endif %}`,
    },
  );
  await shop.ok('run');
  await shop.write({ 'seeds/shops.csv': csv('city', 'Rome', 'Oslo'), 'ids.csv': csv('id', '1', '2', '3') }).ok('run');
  await shop.write(amounts(5)).ok('run');
  expect(await shop.ask('select amount from @facts order by id')).toEqual(['5', '10']);

  const { stderr } = await shop.write({ 'ids.csv': csv('id', '1'), ...amounts(6) }).ok('run');
  expect(await shop.ask('select amount from @facts order by id')).toEqual(['5', '10']);
  expect(stderr + (await shop.ok('run')).stderr).toMatch(
    /facts is out of date, but kept.*took in 2024-03-01 before that was corrected/,
  );
  expect((await shop.wh('run --full-refresh')).stderr).toContain('would lose the history of facts');
  await shop.ok('run --full-refresh --discard-history');
  expect(await shop.ask('select amount from @facts')).toEqual(['6']);
});

test('a day after today is refused', async () => {
  const shop = new Shop(2, {}, { 'models/goal.sql': whole("select '{{ run_date }}' as as_of") });
  await shop.ok('run');
  expect((await shop.wh('run --date 2942-03-02')).stderr).toContain('2942-03-02 is after today');
  await shop.until(3).ok('run');
  expect(await shop.ask('from @goal')).toEqual([day(3)]);
});

test.each([
  ['project.yml', 'name: p\n', [1, 60, 70]],
  ['dbt_project.yml', 'name: p\nprofile: p\nflags: {test_before_publish: false}\n', [10, 60, 70]],
])('retry redoes the microbatches that failed, under %s', async (file, settings, expected) => {
  const events = (...values: number[]) => ({
    'events.csv': csv(
      'id,at_time,amount',
      ...values.map((value, index) => `${index},${day(index + 1)} 10:00:00,${value}`),
    ),
  });
  const project = new TestProject({
    [file]: settings,
    'profiles.yml': 'p: {target: dev, outputs: {dev: {type: duckdb, path: w.duckdb}}}',
    'models/daily.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at_time', batch_size='day', begin='${day(1)}') }}
      select at_time, case when amount < 0 then error('negative') else amount end as amount from 'events.csv'
      where at_time::date = '{{ model.batch.event_time_start.date() if model.batch else '${day(1)}' }}'`,
    ...events(1, 6, 7),
  });
  const window = (from: number) => `run --event-time-start ${day(from)} --event-time-end ${day(4)}`;
  await project.ok(window(1));
  expect((await project.write(events(10, -1, 70)).wh(window(file === 'project.yml' ? 2 : 1))).code).toBe(1);
  await project.write(events(100, 60, file === 'project.yml' ? 70 : 700)).ok('retry');
  expect((await project.values("select amount from {{ ref('daily') }} order by at_time")).flat()).toEqual(expected);
});

test('clean deletes a database without a ledger, and refuses one with', async () => {
  const project = new TestProject({
    'dbt_project.yml': 'name: p\nprofile: p\n',
    'profiles.yml': 'p: {target: dev, outputs: {dev: {type: duckdb, path: target/w.duckdb}}}',
    'models/a.sql': whole('select 1 as n'),
  });
  await project.ok('run');
  await project.ok('clean');
  expect(existsSync(project.path('target'))).toBe(false);
  mkdirSync(project.path('target'));
  await project.write({ 'dbt_project.yml': 'name: p\nprofile: p\nflags: {build_parents: true}\n' }).ok('run');
  expect((await project.write({ 'dbt_project.yml': 'name: p\nprofile: p\n' }).wh('clean')).stderr).toMatch(
    /won't delete.*w\.duckdb/,
  );
  expect(await project.values("from {{ ref('a') }}")).toEqual([[1]]);
});
