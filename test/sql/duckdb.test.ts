import { DuckDBInstance, type DuckDBConnection } from '@duckdb/node-api';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseQuery, tablesOf } from '../../src/sql/index.ts';
import { duckdbReading } from './duckdb-reading.ts';
import { print } from './print.ts';

let instance: DuckDBInstance;
let connection: DuckDBConnection;
beforeAll(async () => {
  instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  connection = await instance.connect();
});
afterAll(() => instance.closeSync());

async function expectSameReading(sql: string, reading: string | undefined) {
  const { query, problem } = parseQuery(sql, 'duckdb');
  expect(problem, sql).toBeUndefined();
  expect(await duckdbReading(connection, print(query!)), `${sql}\n${print(query!)}`).toBe(reading);
}

test.each([
  `with recursive n(i) using key (i) as (select 1 union select i + 1 from n), m as not materialized (from n) table m`,
  `select 1 union all by name select 2 union all by name select 3 except select 4 intersect all select 5 order by all desc limit 10% offset 2`,
  `(select a from t limit 5) order by a nulls first`,
  `((select 1) union (select 2)) offset 1 rows fetch first 2 rows only`,
  `select ((select 1) + 2), ((select 1) union select 2), exists (from t), array(select 1), (1, 2), row(1)`,
  `from t select distinct on (a, b) total: a + b, c d, e as "select", f as 'g', where x group by all having y qualify z using sample 10% (bernoulli, 1)`,
  `select t.* exclude (a, t.b) replace (c + 1 as c) rename (d as e), * like 'a%', columns('x.*'), columns(c -> c like 'a'), coalesce(*columns(*)) from t`,
  `from a, b join c using (x) natural left join d asof join e on p >= q positional join f semi join g on 1 anti join h on 2 cross join i`,
  `from a join b join c on x on y, (d full outer join e on z) as j(k), lateral (select 1) l, o: orders tablesample reservoir(5 rows) repeatable (1)`,
  `from 'a.csv', s.t u(v) at (version => 1), range(3) with ordinality r(i, n), read_csv('b.csv', header := true, sep => ';'), glob('*'), values (1, 2), (3, 4) v(a, b)`,
  `from ((select 1) a join (select 2) b on true), ((select 1) union select 2) c`,
  `select 1 from t group by a, (), rollup (b, (c, d)), grouping sets ((a, b), cube (c), ())`,
  `select sum(distinct a order by b desc), sum(a) filter (where c) over (order by a rows between 1 preceding and unbounded following exclude ties), first_value(a ignore nulls) over w, count(*), percentile_cont(0.5) within group (order by a) from t window w as (partition by a order by b)`,
  `from t pivot (sum(a) as s, count(*) for y in (1, 2 as two) z in ('x') group by k) p unpivot include nulls (v for n in (a, b as c)) u`,
  `pivot t on y in (1, 2) using sum(a) group by k`,
  `unpivot t on columns(* exclude k) into name n value v`,
  `select a::int[], cast(b as struct(x decimal(4, 1), "y z" map(text, int[3]))), try_cast(c as timestamp(3) with time zone), d::double precision, e::enum('a')`,
  `select date '2024-01-31', timestamp with time zone '2024-01-31', decimal(4, 1) '1.5', interval 1 day, interval '2' months, interval (a + 1) hour, interval '3 days', interval from t`,
  `select list_transform(l, x -> x + 1), l.list_reduce((a, b) -> a + b), f(lambda x, i: x * i), j -> 'a' ->> 'b', [x for x, i in l if i > 1]`,
  `select [1, 2,], {a: 1, 'b': [2]}, map {1: 'a'}, l[1], l[1:2], l[:-:2], s.a.b, (s).a, f(x).g(y).h, a.b.upper(), ('x').upper(), #1`,
  `select extract(year from d), substring(s from 2 for 3), trim(leading 'x' from s), trim(s), position('a' in s), overlay(s placing 'x' from 1), t at time zone 'UTC', s collate nocase.noaccent`,
  `select case a when 1 then 2 else 3 end, a in (1), a not in (select 1), a in l, a in [1], a > all (select 1), a = any (l), a not like b escape 'c', 5!, left(s, 1)`,
  `select 'it''s', e'a\\tb\\'', $$a'b$$, $t$ $$ $t$, 'a'\n'b', "a""b", 1_000, .5e-3, a<-1, a/* x /* y */ z */+b, 名前 -- end`,
])('reads as DuckDB does: %s', async (sql) => {
  const reading = await duckdbReading(connection, sql);
  expect(reading).toBeDefined();
  await expectSameReading(sql, reading);
});

test('operators have the precedence that DuckDB gives them', async () => {
  const infix = [
    ...'or and = == <> < >= + - * / // % ^ ** || & | << -> ->> ~~ <=> && like ilike glob'.split(' '),
    'not like',
    'similar to',
    'is distinct from',
    'is not distinct from',
    'at time zone',
    'between a and',
    'not between a + 1 and',
    'like a escape',
  ];
  const postfix = [
    'is null',
    'is not true',
    'isnull',
    'not null',
    'in (1)',
    'not in l',
    '::int',
    'collate c',
    '= any (l)',
  ];
  const operand = fc.tuple(
    fc.constantFrom('', '', '', '', 'not', '-', '~', '@'),
    fc.constantFrom('a', 'b', 'c[1]'),
    fc.oneof(fc.constant(''), fc.constant(''), fc.constantFrom(...postfix)),
  );
  const chain = fc.tuple(
    operand,
    fc.array(fc.tuple(fc.constantFrom(...infix), operand), { minLength: 1, maxLength: 3 }),
  );
  let compared = 0;
  for (const parts of fc.sample(chain, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 600) })) {
    const sql = `select ${parts.flat(3).join(' ')}`;
    const reading = await duckdbReading(connection, sql);
    if (reading === undefined) continue;
    await expectSameReading(sql, reading);
    compared++;
  }
  expect(compared).toBeGreaterThan(300);
});

test.each([
  `with t as (from t), u as (from t, v) from u, w`,
  `with u as (from v), v as (select 1) from u`,
  `with recursive t as (from t union all from t, u) from t`,
  `with recursive t as (from t) from t`,
  `with t as (select 1) from main.t, T, (with u as (from t) from u), u`,
  `select (with t as (select 1) from t), (select count(*) from t) where 1 in (from v)`,
])('names the tables that DuckDB reads: %s', async (sql) => {
  const named = new Set(tablesOf(parseQuery(sql, 'duckdb').query!).map(({ path }) => path.at(-1)!.text));
  const all = ['t', 'u', 'v', 'w'];
  const binds = async (tables: string[]) => {
    for (const table of all) await connection.run(`drop table if exists ${table}`);
    for (const table of tables) await connection.run(`create table ${table} (x int)`);
    return connection
      .run(
        `describe ${sql.replaceAll(/\(from (\w)( union)/g, '(select 1 from $1$2').replace('all from', 'all select 1 from')}`,
      )
      .then(
        () => true,
        () => false,
      );
  };
  expect(await binds([...named])).toBe(true);
  for (const table of named) expect(await binds([...named].filter((other) => other !== table)), table).toBe(false);
});
