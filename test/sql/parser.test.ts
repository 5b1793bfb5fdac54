import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQuery, tablesOf, walk, type Select, type SqlDialect, type SqlNode } from '../../src/sql/index.ts';
import { print } from './print.ts';

function parse(sql: string, dialect: SqlDialect = 'duckdb') {
  const { query, problem } = parseQuery(sql, dialect);
  expect(problem).toBeUndefined();
  return query as Select;
}
const plain = (node: SqlNode) => print(node).replaceAll('"', '').replaceAll(/ +/g, ' ').replaceAll(' )', ')');

test.each<[SqlDialect, string, string]>([
  ['hive', 'a || b + c & d | e', '(((a || (b + c)) & d) | e)'],
  ['hive', 'a * b ^ c div d', '((a * (b ^ c)) div d)'],
  ['hive', '! a = b is null', '(not ((a = (b is null))))'],
  ['hive', 'a <=> b < c', '(a is not distinct from (b < c))'],
  ['hive', 'a not regexp "x" \'y\'', "(a not rlike 'xy')"],
  ['hive', 'd + 14 days - (n) month', '((d + (interval (14) day)) - (interval (n) month))'],
  ['hive', 'current_date', 'current_date()'],
  ['hive', 'm["a"].b[0]', "(((m)['a']).b)[0]"],
  ['spark', 'a || b + c', '((a || b) + c)'],
  ['spark', 'a = b is null', '((a = b) is null)'],
  ['spark', 'interval 1 day -2 hours', '((interval (1) day) + (interval ((- (2))) hour))'],
  ['spark', 'exists(l, x -> x > 1)', 'exists(l, (lambda x: (x > 1)))'],
  ['spark', "a like any ('x', 'y')", "(a like any (('x', 'y')))"],
  ['spark', 'cast(a as map<string, array<struct<b: int>>>)', 'cast(a as map(string, struct(b int)[]))'],
  ['spark', 'v:a.b[0]::int', "cast((v : 'a.b[0]') as int)"],
  ['duckdb', "coalesce(j -> 'a', k)", "coalesce((j -> 'a'), k)"],
  ['duckdb', "list_filter(j -> 'a', x -> x)", "list_filter((j -> 'a'), (lambda x: x))"],
  ['duckdb', 'l.list_reduce((a, b) -> a, j -> 1)', 'l.list_reduce((lambda a, b: a), (j -> 1))'],
])('%s reads %s', (dialect, text, expected) => {
  expect(plain(parse(`select ${text}`, dialect).items[0].expression)).toBe(expected);
});

test.each<[SqlDialect, string, string]>([
  ['hive', 'from a, b join c select x', 'select x from ((a cross join b) inner join c)'],
  ['duckdb', 'from a, b join c on y select x', 'select x from (a cross join (b inner join c on y))'],
  ['hive', 'select x from a left semi join b on y', 'select x from (a semi join b on y)'],
  [
    'hive',
    'select x from a group by x, y with rollup limit 1, 2',
    'select x from a group by rollup (x, y) limit 2 offset 1',
  ],
  ['hive', 'select 1 union select 2 intersect select 3', '((select 1) union (select 2)) intersect (select 3)'],
  ['spark', 'select 1 minus select 2 intersect select 3', '(select 1) except ((select 2) intersect (select 3))'],
  ['spark', '(select x from a limit 5) order by x', 'select * from (select x from a limit 5) order by x'],
  ['spark', 'select * except (a) from values 1, 2 t(a)', 'select * exclude (a) from (values (1), (2)) as t(a)'],
])('%s reads the query %s', (dialect, sql, expected) => {
  expect(plain(parse(sql, dialect))).toBe(expected);
});

test('a lateral view belongs to one table in HiveQL, and to the whole join in Spark', () => {
  const sql = 'select 1 from a join b lateral view outer explode(m) t as k, v distribute by k sort by (v desc)';
  const view = {
    kind: 'lateral-view',
    outer: true,
    alias: { text: 't' },
    columnAliases: [{ text: 'k' }, { text: 'v' }],
  };
  expect(parse(sql, 'hive')).toMatchObject({
    from: { kind: 'join', right: view },
    distributeBy: [{ kind: 'column' }],
    sortBy: [{ direction: 'desc' }],
  });
  expect(parse(sql, 'spark').from).toMatchObject({ ...view, source: { kind: 'join' } });
});

test('walking visits every node in the order of the text, each with its range', () => {
  const sql = 'with c as (from t) select (a + 1) * 2 as b from c x where d in (1)';
  const seen: string[] = [];
  walk(parse(sql), (node) => {
    seen.push(`${node.kind}: ${sql.slice(node.start, node.end)}`);
    return node.kind !== 'cte';
  });
  expect(seen).toEqual([
    `select: ${sql}`,
    'cte: c as (from t)',
    'item: (a + 1) * 2 as b',
    'binary: (a + 1) * 2',
    'binary: a + 1',
    'column: a',
    'literal: 1',
    'literal: 2',
    'table: c x',
    'in: d in (1)',
    'column: d',
    'row: (1)',
    'literal: 1',
  ]);
});

test('tables are found in every clause, files among them', () => {
  const sql = `pivot (select (from a) from 'b.csv' join s.c on exists (from d) limit (from e)) on y in (from f)`;
  expect(tablesOf(parse(sql)).map(({ path }) => path.map(({ text }) => text).join('/'))).toEqual(
    'a b.csv s/c d e f'.split(' '),
  );
});

test.each([
  ['select a, from where b', 'Expected a table, but found "where".', 'where'],
  ['select (a + 1 from t', 'Expected ")", but found "from".', 'from'],
  ['select 1 from a join b', 'Expected "on" or "using", but found the end.', ''],
  ["select 'abc", 'This string is never closed.', "'abc"],
  ['select 1 /* a', 'This comment is never closed.', '/* a'],
  ['select 1; select 2', 'Expected the end of the query, but found "select".', 'select'],
  ['', 'Expected a query, but found the end.', ''],
])('%s is refused with its place', (sql, message, place) => {
  const { problem } = parseQuery(sql, 'duckdb');
  expect([problem?.message, sql.slice(problem?.start, problem?.end)]).toEqual([message, place]);
});

test('long chains stay flat', () => {
  const terms = Array.from({ length: 20_000 }, (_, index) => `a = ${index}`);
  expect(parse(`select 1 where ${terms.join(' or ')}`).where).toMatchObject({ operands: { length: 20_000 } });
  expect(tablesOf(parse(terms.map(() => 'from t').join(' union all ')))).toHaveLength(20_000);
});

const NESTINGS: Record<string, (times: number) => string> = {
  brackets: (n) => `select ${'('.repeat(n)}1${')'.repeat(n)}`,
  calls: (n) => `select ${'trim('.repeat(n)}1${')'.repeat(n)}`,
  subqueries: (n) => `${'select 1 from ('.repeat(n)}select 1${')'.repeat(n)}`,
  queries: (n) => `${'('.repeat(n)}select 1${')'.repeat(n)}`,
  tables: (n) => `from ${'('.repeat(n)}a cross join b${')'.repeat(n)}`,
  signs: (n) => `select ${'not '.repeat(n)}a`,
  sums: (n) => `select a${' + a'.repeat(n)}`,
  subscripts: (n) => `select a${'[1]'.repeat(n)}`,
  joins: (n) => `from a${' join a on b'.repeat(n)}`,
  'set operations': (n) => `select 1${' union select 1 except select 1'.repeat(n)}`,
  types: (n) => `select a::${'struct(a '.repeat(n)}int${')'.repeat(n)}`,
};

test.each(Object.keys(NESTINGS))('deep %s are parsed, and absurd ones refused', (name) => {
  expect(tablesOf(parse(NESTINGS[name](150)))).toBeDefined();
  expect(parseQuery(NESTINGS[name](20_000), 'duckdb').problem?.message).toBe('The SQL is nested too deeply.');
});

test('half-typed SQL gives a tree or a problem, never an exception', () => {
  const words = `select from with as ( ) [ ] , . : * a 1 'x' join on in not is case when end interval day over pivot
    lateral view values union order by limit cast struct < > operator tablesample for of version`.split(/\s+/);
  const text = fc.array(fc.constantFrom(...words), { maxLength: 12 }).map((parts) => `select ${parts.join(' ')}`);
  fc.assert(
    fc.property(text, fc.constantFrom('duckdb', 'spark', 'hive'), (sql, dialect) => {
      const { query, problem } = parseQuery(sql, dialect);
      expect((query ?? problem).end).toBeLessThanOrEqual(sql.length);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
