import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { states } from '../support/days.ts';
import { csv, daily, DATED_ORDERS, day, ORDERS, Shop, TODAY } from './shop.ts';

const USERS = "{{ source('s', 'users') }}";
const snapshot = (strategy: string, select: string) =>
  `{{ config(materialized='snapshot', strategy='${strategy}', unique_key='id') }} ${select}`;
const RERUNS = [
  `run --from ${day(1)}`,
  `run --date ${day(1)}`,
  'run --full-refresh',
  'run --empty',
  `run --empty --from ${day(1)}`,
  'run',
];

describe('a file that is replaced every night', () => {
  const levels = ['bronze', 'silver', 'gold'].map((level) => ({
    'users.csv': csv('id,level', `1,${level}`, '2,same'),
  }));
  const HISTORY = 'select level, day(start_date) from @history where id = 1 order by 2';
  const built = () =>
    new Shop(
      1,
      { users: 'users.csv' },
      {
        'models/staged.sql': `{{ config(materialized='table') }} select * from ${USERS}`,
        'models/history.sql': snapshot('full', "select id, level from {{ ref('staged') }}"),
      },
    ).nights(...levels);

  test('is seen by a rerun as its day saw it, and is kept as changes', async () => {
    const shop = await built();
    for (const call of RERUNS) {
      await shop.ok(call);
      expect(await shop.ask(HISTORY), call).toEqual(['bronze,1', 'silver,2', 'gold,3']);
    }
    expect(await shop.ask('select count(*), max(id) from _wh.s__users__past_1')).toEqual(['4,1']);
    expect((await states(shop)).history).toEqual(['built', 'built', 'built']);
  });

  test("gives today's rows to the latest day, and to a day that is reloaded", async () => {
    const shop = await built();
    await shop.write({ 'users.csv': csv('id,level', '1,lead') }).ok('run');
    await shop.ok(`run --date ${day(1)} --reload`);
    await shop.ok(`run --from ${day(1)}`);
    expect(await shop.ask(HISTORY)).toEqual(['lead,1', 'silver,2', 'lead,3']);
  });

  test('gives a new model its past, through a change of columns', async () => {
    const shop = await built();
    await shop
      .until(4)
      .write({ 'users.csv': csv('level,id,note', '7,1,x') })
      .ok('run');
    await shop
      .write({ 'models/late.sql': daily(`select level::varchar as level from ${USERS} where id = 1`) })
      .ok('run');
    expect(await shop.ask('select level from @late order by dt')).toEqual(['bronze', 'silver', 'gold', '7']);
  });

  test("doesn't rewrite a corrected day with today's rows, nor empty the past", async () => {
    const night = (n: number) => ({
      'rates.csv': csv('day,rate', `${day(n)},${n}`),
      [`in/${day(n)}.csv`]: csv('amount,note', '10,a'),
    });
    const shop = await new Shop(
      1,
      { ...DATED_ORDERS, rates: 'rates.csv' },
      {
        'models/sales.sql': daily(
          `select sum(amount * rate) as usd from ${ORDERS}, {{ source('s', 'rates') }} where ${TODAY}`,
        ),
        'models/rate_days.sql': daily("select rate from {{ source('s', 'rates') }} where day = '{{ run_date }}'"),
      },
    ).nights(night(1), night(2), night(3));
    await shop
      .write({
        [`in/${day(1)}.csv`]: csv('amount,note', '10,fixed'),
        'models/later.sql': daily("select rate from {{ source('s', 'rates') }} where day::varchar = '{{ run_date }}'"),
      })
      .ok('run');
    await shop.ok('run --full-refresh');
    expect(
      await shop.ask(
        'select usd, a.rate, b.rate from @sales join @rate_days a using (dt) join @later b using (dt) order by dt',
      ),
    ).toEqual(['10,1,1', '20,2,2', '30,3,3']);
  });

  test('that failed a test of its view is not published when its day is caught up', async () => {
    const shop = await new Shop(
      1,
      { users: 'users.csv' },
      {
        'models/staged.sql': `select * from ${USERS}`,
        'models/staged.yml': 'models: [{name: staged, columns: [{name: id, tests: [unique]}]}]',
        'models/size.sql': daily("select count(*) as n from {{ ref('staged') }}"),
      },
    ).nights({ 'users.csv': csv('id', '1') });
    expect(
      (
        await shop
          .until(2)
          .write({ 'users.csv': csv('id', '1', '1', '1') })
          .wh('run')
      ).code,
    ).toBe(1);
    expect(
      (
        await shop
          .until(3)
          .write({ 'users.csv': csv('id', '1', '2') })
          .wh('run')
      ).code,
    ).toBe(1);
    await shop.ok(`run --date ${day(2)} --reload`);
    await shop.ok('run');
    expect(await shop.ask('select n from @size order by dt')).toEqual(['1', '2', '2']);
  });
});

describe('rows that are picked from an undated source by their date', () => {
  const orders = (...rows: string[]) =>
    csv('id,at_time,amount', ...rows.map((row) => row.replace(/,(\d) /, (_, n) => `,${day(n)} `)));
  const sum = (where: string) =>
    daily(`select coalesce(sum(amount), 0) as n from ${ORDERS} where at_time::date ${where}`);
  const [A, B, C, D] = ['1,1 08:00:00,1', '2,1 20:00:00,2', '3,2 08:00:00,10', '4,3 08:00:00,100'];
  const SUMS = 'select a.n, b.n from @sales a join @two b using (dt) order by dt';
  async function built(file = orders) {
    const shop = new Shop(
      3,
      { orders: 'in/*.csv' },
      {
        'in/a.csv': file(A, B, C, D),
        'models/sales.sql': sum("= '{{ run_date }}'"),
        'models/two.sql': sum("between '{{ run_date - 1 }}' and '{{ run_date }}'"),
        'models/total.sql': sum("<= '{{ run_date }}'"),
      },
    );
    await shop.ok('run');
    return shop;
  }

  test('make exactly their day stale when they come late or are corrected', async () => {
    const shop = (await built()).write({ 'in/b.csv': orders('5,1 09:00:00,4') });
    expect([await shop.due('sales'), await shop.due('two')]).toEqual([[1], [1, 2]]);
    expect((await shop.ok('run')).stdout.match(/ok +\S+ +sales/g)).toHaveLength(1);
    expect(await shop.ask('select n from @total order by dt')).toEqual(['7', '17', '117']);
    await shop.write({ 'in/a.csv': orders(A, B, '3,2 08:00:00,20', D) }).ok('run');
    expect(await shop.ask(SUMS)).toEqual(['7,7', '20,27', '100,120']);
    expect((await states(shop)).total).toEqual(['built', 'older input', 'built']);
  });

  test('are kept when they age out, bit by bit', async () => {
    const shop = await built();
    for (const left of [[B, C, D], [C, D], [D]]) {
      await shop.write({ 'in/a.csv': orders(...left) }).ok('run');
      await shop.ok('run --full-refresh');
      expect(await shop.ask(SUMS)).toEqual(['3,3', '10,13', '100,110']);
    }
  });

  test('without a key are not replaced by a straggler once they are archived, until --reload or their return', async () => {
    const keyless = (...rows: string[]) => orders(...rows).replace('id', 'till');
    const shop = await built(keyless);
    await shop.write({ 'in/a.csv': keyless(D) }).ok('run');
    const { stderr } = await shop.write({ 'in/a.csv': keyless('5,1 09:00:00,4', '6,2 09:00:00,40', D) }).ok('run');
    expect(stderr).toMatch(/sales is out of date, but kept[^]*--reload/);
    expect(await shop.ask('select n from @sales order by dt')).toEqual(['3', '10', '100']);
    await shop.ok(`run --date ${day(1)} --reload`);
    await shop.write({ 'in/a.csv': keyless('5,1 09:00:00,4', C, '6,2 09:00:00,40', D) }).ok('run');
    expect(await shop.ask('select n from @sales order by dt')).toEqual(['4', '50', '100']);
  });

  test("don't take a snapshot's history along when they are updated", async () => {
    const users = (level: string, n: number) => ({
      'users.csv': csv('id,level,updated_on', `1,${level},${day(n)}`, `2,same,${day(1)}`),
    });
    const shop = await new Shop(
      1,
      { users: 'users.csv' },
      {
        'models/history.sql': snapshot('changes', `select id, level from ${USERS} where updated_on = '{{ run_date }}'`),
      },
    ).nights(users('bronze', 1), users('silver', 2), users('gold', 3));
    for (const call of RERUNS) {
      await shop.wh(call);
      expect(await shop.ask('select level from @history where id = 1 order by start_date'), call).toEqual([
        'bronze',
        'silver',
        'gold',
      ]);
    }
  });
});

describe('a day that has lost some of its files', () => {
  const file = (name: string, amount: number | null) => ({
    [`in/${day(1)}/${name}.csv`]: amount === null ? null : csv('amount', `${amount}`),
  });
  async function built() {
    const shop = new Shop(
      1,
      { orders: 'in/{{ run_date }}/*.csv' },
      {
        ...file('am', 1),
        ...file('pm', 10),
        'models/sales.sql': daily(`select sum(amount) as n from ${ORDERS} where ${TODAY}`),
      },
    );
    await shop.ok('run');
    return shop;
  }

  test('keeps every row', async () => {
    const shop = await built();
    for (const name of ['am', 'pm']) {
      shop.write(file(name, null));
      for (const call of RERUNS) await shop.ok(call);
      expect(await shop.ask('select n from @sales')).toEqual(['11']);
    }
    expect((await shop.ok('status')).stdout).toContain('archived');
    expect((await shop.write(file('late', 100)).wh('run')).stderr).toMatch(/am\.csv.*pm\.csv|pm\.csv.*am\.csv/);
  });

  test('refuses a change to the others, naming those, until --reload', async () => {
    const shop = (await built()).write({ ...file('am', null), ...file('pm', 20) });
    const { code, stderr } = await shop.wh('run');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/in\/2024-03-01\/am\.csv[^]*--reload/)]);
    expect(await shop.ask('select n from @sales')).toEqual(['11']);
    await shop.ok(`run --date ${day(1)} --reload`);
    expect(await shop.ask('select n from @sales')).toEqual(['20']);
  });

  test('is not one whose files were all written anew under other names', async () => {
    const shop = await built();
    await shop.write({ ...file('am', null), ...file('pm', null), ...file('part-7f3a', 12) }).ok('run');
    expect(await shop.ask('select n from @sales')).toEqual(['12']);
  });
});

test('a file that has been compressed is not gone', async () => {
  const [am, pm] = ['am', 'pm'].map((name) => `in/${day(1)}/${name}.csv`);
  const shop = new Shop(
    1,
    { orders: { path: 'in/{{ run_date }}/*', format: 'csv' } },
    { [am]: csv('n', '1'), [pm]: csv('n', '10') },
  );
  await shop.ok('run');
  await shop.write({ [am]: null, [`${am}.gz`]: gzipSync(csv('n', '1')) }).ok('run');
  expect(await shop.ask(`select sum(n) from ${ORDERS}`)).toEqual(['11']);
});

describe('what a daily model reads by itself', () => {
  test('is watched however its path is put together, and keeps the rows of a file that is archived', async () => {
    const file = (n: number, amount: number) => ({ [`in/${day(n)}.csv`]: csv('on_day,amount', `${day(n)},${amount}`) });
    const sum = (from: string) => daily(`select sum(amount) as n from ${from}`);
    const shop = await new Shop(
      1,
      {},
      {
        'models/joined.sql': sum("read_csv('in/' || '{{ run_date }}' || '.csv')"),
        'models/named.sql': sum("read_csv('in/*.csv', filename = true) where filename like '%{{ run_date }}%'"),
        'models/two.sql': sum("read_csv('in/*.csv') where on_day between '{{ run_date - 1 }}' and '{{ run_date }}'"),
      },
    ).nights(file(1, 1), file(2, 10), file(3, 100), file(4, 1000));
    await shop.write({ [`in/${day(1)}.csv`]: null, ...file(3, 300) }).ok('run');
    await shop.ok(`run --from ${day(1)}`);
    expect(
      await shop.ask('select a.n, b.n, c.n from @joined a join @named b using (dt) join @two c using (dt) order by dt'),
    ).toEqual(['1,1,1', '10,10,11', '300,300,310', '1000,1000,1300']);
  });

  test('is kept where it has changed since, until --discard-history', async () => {
    const night = (n: number) => ({ 'rate.csv': csv('rate', `${n}`), [`in/${day(n)}.csv`]: csv('amount', '10') });
    const shop = await new Shop(1, DATED_ORDERS, {
      'models/sales.sql': daily(`select amount * rate as n from ${ORDERS}, 'rate.csv' where ${TODAY}`),
    }).nights(night(1), night(2));
    const { stderr } = await shop.write({ [`in/${day(1)}.csv`]: csv('amount', '20') }).ok('run');
    expect(stderr).toMatch(/sales is out of date, but kept.*'rate.csv' has changed since[^]*--discard-history/);
    await shop.ok('run --full-refresh');
    expect(await shop.ask('select n from @sales order by dt')).toEqual(['10', '20']);
    await shop.write({ 'rate.csv': csv('rate', '3') }).ok('run --discard-history');
    expect(await shop.ask('select n from @sales order by dt')).toEqual(['60', '30']);
  });

  test('is followed day by day where it has days', async () => {
    const rows = (...amounts: number[]) => ({
      'all.csv': csv('on_day,amount', ...amounts.map((amount, n) => `${day(n + 4 - amounts.length)},${amount}`)),
    });
    const shop = new Shop(
      3,
      {},
      {
        ...rows(1, 2, 3),
        ...Object.fromEntries([1, 2, 3].map((n) => [`in/${day(n)}.csv`, csv('amount', `${n}`)])),
        'models/by_file.sql': daily("select amount from read_csv('in/{{ run_date }}.csv')"),
        'models/by_row.sql': daily("select amount from read_csv('all.csv') where on_day = '{{ run_date }}'"),
      },
    );
    await shop.ok('run');
    shop.write({ ...rows(20, 3), [`in/${day(1)}.csv`]: null, [`in/${day(2)}.csv`]: csv('amount', '20') });
    expect([await shop.due('by_file'), await shop.due('by_row')]).toEqual([[2], [2]]);
    await shop.ok('run --full-refresh');
    expect(await shop.ask('select a.amount, b.amount from @by_file a join @by_row b using (dt) order by dt')).toEqual([
      '1,1',
      '20,20',
      '3,3',
    ]);
  });
});

test('--empty closes no version of a snapshot that is dated by the clock', async () => {
  const shop = new Shop(
    1,
    {},
    {
      'snapshots/history.sql': `{% snapshot history %}
      {{ config(strategy='check', check_cols='all', unique_key='id', hard_deletes='invalidate') }} select * from {{ ref('people') }}
    {% endsnapshot %}`,
      'seeds/people.csv': csv('id,tier', '1,gold'),
    },
  );
  for (const call of ['run', `run --empty --date ${day(1)}`, 'run']) await shop.ok(call);
  expect(await shop.ask('select count(*), count(dbt_valid_to) from @history')).toEqual(['1,0']);
});
