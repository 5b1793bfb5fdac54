import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scansOf } from '../../src/analyze/reads/scans.ts';
import { includes, union } from '../../src/calendar/day-set.ts';
import { addDays, daysFromTo } from '../../src/calendar/day.ts';
import { windowOf } from '../../src/calendar/window.ts';
import { parseQuery, type SqlDialect } from '../../src/sql/index.ts';

const DAY = '2024-03-10';
const COLUMNS = ['id', 'n', 'dt'].map((name) => ({ name, type: name === 'dt' ? 'DATE' : 'INTEGER' }));
const UNDATED = [
  { name: 'on_day', type: 'DATE' },
  { name: 'at', type: 'TIMESTAMP' },
  { name: 'written', type: 'VARCHAR' },
];

/** `a` and `b` are dated and `u` is not. `@` stands for the day. */
function scan(text: string, dialect: SqlDialect = 'duckdb') {
  const sql = text.replaceAll('@', DAY);
  const { query, problem } = parseQuery(sql, dialect);
  if (!query) throw new Error(`${problem.message}: ${sql}`);
  return scansOf({ sql, query }, DAY, (table) => {
    const name = table.kind === 'table' ? table.path[0].text : undefined;
    if (name === 'u') return { kind: 'undated', table: name, columns: () => UNDATED };
    return name ? { kind: 'dated', table: name, dayColumn: 'dt', columns: () => COLUMNS } : { kind: 'nothing' };
  })!;
}

const daysOf = (sql: string, table: string, dialect?: SqlDialect) =>
  union(...scan(sql, dialect).flatMap((found) => (found.table === table ? [found.days] : [])));

const print = (window: ReturnType<typeof windowOf>) =>
  window.map(([from, to]) => (from === to ? `${from}` : `${from ?? ''}..${to ?? ''}`)).join(' ');

const ALL = '..0';

describe('the days that a select reads', () => {
  test.each([
    ["dt = '@'", '0'],
    ["date '@' = dt", '0'],
    ["dt between date '@' - 2 and '@'", '-2..0'],
    ["dt > date '@' - interval 7 day", '-6..0'],
    ["dt >= '@'::date - interval '1 month' and dt < '@'", '-29..-1'],
    ["dt + 1 = '@'", '-1'],
    ["dt in ('@', date '@' - 7)", '-7 0'],
    ["dt = '@' or dt = date '@' - 1", '-1..0'],
    ["not (dt < '@')", '0'],
    ["dt >= date_trunc('month', date '@')", '-9..0'],
    ["date_trunc('week', dt) = date_trunc('week', date '@')", '-6..0'],
    ["strftime(dt, '%Y-%m') = '2024-03'", '-9..0'],
    ["strftime(dt, '%Y%m%d') = '20240309'", '-1'],
    ["year(dt) = 2024 and month(dt) = month(date '@')", '-9..0'],
    ["replace(dt::varchar, '-', '')::int > 20240308", '-1..0'],
    ["date_diff('day', dt, date '@') between 0 and 2", '-2..0'],
    ["dt::varchar like '2024-03%'", '-9..0'],
    ["dt = (select date '@' - 3)", '-3'],
    ["dt = last_day(date '@' - interval 1 month)", '-10'],
    ["dt > '@'", ''],
    ["dt <= '@'", ALL],
    ["dt <> '@'", '..0'],
    ["dt = '@' or n = 1", ALL],
    ["coalesce(dt, '@') = '@'", ALL],
    ['month(dt) = 3', ALL],
    ['dt = (select max(dt) from b)', ALL],
  ])('where %s: %s', (condition, expected) => {
    expect(print(windowOf(daysOf(`select * from a where ${condition}`, 'a'), DAY))).toBe(expected);
  });

  test.each([
    ["with c as (select dt as d, n from a) select * from c where d = '@'", '0'],
    ["with p as (select date '@' as d) select * from a, p where dt = d - 1", '-1'],
    ["with c as (from a) select * from c x join c y using (id) where x.dt = '@' and y.dt = x.dt - 7", '-7 0'],
    ["select * from b left join a on a.dt = b.dt - 1 where b.dt = '@'", '-1'],
    ["select * from b join a using (dt) where dt = '@'", '0'],
    [
      "select * from b where dt = '@' and not exists (select 1 from a where a.dt between b.dt - 3 and b.dt - 1)",
      '-3..-1',
    ],
    ["select * from (select dt, sum(n) from a group by dt) where dt = '@'", '0'],
    ["select dt, sum(n) from a group by dt having dt = '@'", '0'],
    ["select * from (from b union all from a) where dt = '@'", '0'],
    ["select * from (select dt, rank() over (partition by dt order by n) from a) where dt = '@'", '0'],
    ["from (select dt, sum(n) over (partition by date_trunc('month', dt) order by dt) from a) where dt = '@'", '-9..0'],
    ["from (select dt, sum(n) over (order by dt range interval 2 day preceding) from a) where dt = '@'", '-2..0'],
    ["from generate_series(date '@' - 1, date '@', interval 1 day) c(d) left join a on dt = d", '-1..0'],
    ["with unused as (from a) select * from b where dt = '@'", ''],
    ["select * from (select dt, lag(n) over (order by dt) from a) where dt = '@'", ALL],
    ["select * from (select id, min(dt) as dt from a group by id) where dt = '@'", ALL],
    ["select * from (select * from a order by n limit 3) where dt = '@'", ALL],
    ["select * from (select distinct on (id) * from a) where dt = '@'", ALL],
    ["select * from a left join b on a.dt = '@'", ALL],
    ["select * from b left join a using (id) where a.dt = '@' or a.dt is null", ALL],
    ["select * from b asof join a on b.dt >= a.dt where a.dt = '@'", ALL],
    ["select * from a qualify row_number() over (order by n) = 1 and dt = '@'", ALL],
  ])('%s: %s', (sql, expected) => {
    expect(print(windowOf(daysOf(sql, 'a'), DAY))).toBe(expected);
  });

  test.each([
    ["dt >= date_sub('@', 6)", '-6..0'],
    ["dt = date_add('@', -1)", '-1'],
    ["date_format(dt, 'yyyy-MM') = date_format('@', 'yyyy-MM')", '-9..0'],
    ["datediff('@', dt) < 3", '-2..0'],
    ["dt > add_months('@', -1)", '-28..0'],
    ["dt >= trunc('@', 'MM')", '-9..0'],
    ["dt = dateadd(day, -2, date '@')", '-2'],
  ])('on Spark, where %s: %s', (condition, expected) => {
    expect(print(windowOf(daysOf(`select * from a where ${condition}`, 'a', 'spark'), DAY))).toBe(expected);
  });

  test.each([
    ["on_day = '@'", 'try_cast("on_day" as date)', '0'],
    [`"at" >= '@' and "at" < date '@' + 1`, 'try_cast("at" as date)', '0'],
    [`"at"::date = '@'`, 'try_cast("at"::date as date)', '0'],
    ["written like '@%'", 'try_cast("written" as date)', '0'],
    ["strptime(written, '%d/%m/%Y') = '@'", `try_cast(strptime("written", '%d/%m/%Y') as date)`, '0'],
    ["date_diff('day', on_day, '@') < 2 and on_day <= '@'", 'try_cast("on_day" as date)', '-1..0'],
  ])('of an undated table, where %s', (condition, sql, expected) => {
    const [{ picks }] = scan(`select * from (select * from u) where ${condition}`);
    expect(picks.map((pick) => [pick.sql, print(windowOf(pick.days, DAY))])).toEqual([[sql, expected]]);
  });
});

describe('rows outside those days', () => {
  const day = fc.integer({ min: 0, max: 12 }).map((back) => `date '${addDays(DAY, -back)}'`);
  const of = (column: string) =>
    fc.constantFrom(
      column,
      column,
      `${column} + 1`,
      `${column} - interval 2 day`,
      `date_trunc('week', ${column})`,
      `coalesce(${column}, date '@')`,
    );
  const compared = (left: fc.Arbitrary<string>, right: fc.Arbitrary<string>) =>
    fc.tuple(left, fc.constantFrom('=', '=', '>=', '>', '<', '<=', '<>'), right).map((parts) => parts.join(' '));
  const condition = (...columns: string[]) => {
    const column = fc.constantFrom(...columns);
    const simple = fc.oneof(
      { weight: 4, arbitrary: compared(column.chain(of), day) },
      { weight: 2, arbitrary: compared(column.chain(of), column.chain(of)) },
      fc.tuple(column, day, day).map(([name, from, to]) => `${name} between ${from} and ${to}`),
      column.map((name) => `${name} is null`),
    );
    return fc.oneof(
      { weight: 3, arbitrary: simple },
      fc.tuple(simple, fc.constantFrom('and', 'and', 'or', 'and not'), simple).map((parts) => `(${parts.join(' ')})`),
    );
  };
  const { rows } = fc.letrec((tie) => {
    const from = fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', 'b'),
      tie('rows').map((sql) => `(${String(sql)})`),
    );
    const over = fc.constantFrom(
      'partition by dt',
      'order by dt',
      "partition by date_trunc('week', dt) order by dt",
      'order by dt range between interval 2 day preceding and current row',
      'order by dt desc range between interval 2 day preceding and current row',
      'partition by id',
    );
    const join = fc.constantFrom('', 'left', 'right', 'full');
    return {
      rows: fc.oneof(
        fc.tuple(from, condition('dt')).map(([t, where]) => `select id, n, dt from ${t} t where ${where}`),
        from.map((t) => `select id, n, dt - 1 as dt from ${t} t`),
        from.map((t) => `select min(id) as id, sum(n) as n, dt from ${t} t group by rollup (dt)`),
        from.map((t) => `select id, sum(n) as n, max(dt) as dt from ${t} t group by id`),
        from.map((t) => `select id, n, dt from ${t} t order by all limit 9`),
        fc.tuple(from, over).map(([t, window]) => `select id, sum(n) over (${window}) as n, dt from ${t} t`),
        fc
          .tuple(from, fc.constantFrom('union all', 'except', 'intersect'), from)
          .map(([x, how, y]) => `from ${x} ${how} from ${y}`),
        fc
          .tuple(from, join, from, condition('x.dt', 'y.dt'), fc.constantFrom('x', 'y'), condition('x.dt', 'y.dt'))
          .map(
            ([x, how, y, on, side, where]) =>
              `select x.id, y.n, ${side}.dt from ${x} x ${how} join ${y} y on x.id = y.id and ${on} where ${where}`,
          ),
        fc
          .tuple(from, join, from)
          .map(([x, how, y]) => `select x.id, y.n, dt from ${x} x ${how} join ${y} y using (dt)`),
        fc
          .tuple(from, fc.constantFrom('', 'not'), from, condition('x.dt', 'y.dt'))
          .map(([x, not, y, where]) => `select id, n, dt from ${x} x where ${not} exists (from ${y} y where ${where})`),
      ),
    };
  });

  test('change nothing that DuckDB gives', async () => {
    const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
    const days = daysFromTo(addDays(DAY, -14), DAY);
    const table = (salt: number, kept: string[]) =>
      `select (hash(dt, i, ${salt}) % 4)::int as id, (hash(i, dt) % 3)::int as n, dt from unnest([${kept.map((each) => `'${each}'`).join()}]::date[]) t(dt), range(2) r(i)`;
    const result = async (sql: string, a: string[], b: string[]) => {
      const text = `with a as (${table(1, a)}), b as (${table(2, b)}) select * from (${sql.replaceAll('@', DAY)}) order by all`;
      return (await connection.runAndReadAll(text)).getRowsJson();
    };
    let narrowed = 0;
    const property = fc.asyncProperty(rows, condition('dt'), async (inner, where) => {
      const sql = `select * from (${inner}) where ${where}`;
      const [a, b] = ['a', 'b'].map((name) => days.filter((each) => includes(daysOf(sql, name), each)));
      if (a.length > 0 && a.length < days.length) narrowed++;
      // DuckDB refuses some correlated subqueries.
      const whole = await result(sql, days, days).catch(() => undefined);
      fc.pre(whole !== undefined);
      expect(await result(sql, a, b), sql).toEqual(whole);
    });
    const numRuns = Number(process.env.PROPERTY_RUNS ?? 100);
    await fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns });
    expect(narrowed).toBeGreaterThan(numRuns / 10);
  });
});
