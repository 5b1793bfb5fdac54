// These need a Python with duckdb and pandas: on the PATH, or named by WH_PYTHON.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dbtProject } from '../dbt/project.ts';
import { TestProject } from '../support/project.ts';

const model = (...lines: string[]) => `def model(dbt, session):\n${lines.map((line) => `    ${line}\n`).join('')}`;

test('a model reads refs, sources and its settings, and returns a relation or a data frame', async () => {
  const project = dbtProject(
    {
      'seeds/rates.csv': 'id,rate\n1,2\n',
      'data/extra.csv': 'id,bonus\n1,100\n',
      'models/part.sql': "{{ config(materialized='ephemeral') }} select 1 as id, 5 as amount",
      'models/schema.yml': `
sources: [{name: files, tables: [{name: extra, config: {external_location: data/extra.csv}}]}]
models: [{name: joined, config: {meta: {factor: 3}}}]`,
      'models/joined.py': model(
        'dbt.config(alias="total")',
        'part, extra = dbt.ref("part"), dbt.source("files", "extra")',
        'dbt.ref("rates")',
        'print("factor", dbt.config.meta_get("factor"), dbt.config.get("absent", "unset"), dbt.this)',
        'return session.sql("select amount * rate + bonus as n from part join extra using (id) join main.rates using (id)")',
      ),
      'models/framed.py': model('rows = dbt.ref("joined").df()', 'rows["twice"] = rows["n"] * 2', 'return rows'),
      'models/report.sql': "select twice from {{ ref('framed') }}",
    },
    'models: {+materialized: view}',
  );
  expect((await project.ok('build')).stdout).toContain('factor 3 unset "warehouse"."main"."total"');
  expect(await project.values('from report')).toEqual([[220]]);
  expect(readdirSync(project.path('target/work'))).toEqual([]);
});

test('every type comes back as it went', async () => {
  const values = [
    '170141183460469231731687303715884105727::hugeint',
    '18446744073709551615::ubigint',
    '12345678901234567890.123456789::decimal(38,9)',
    "interval '1 month 2 days 3 microseconds'",
    "'b'::enum('a', 'b')",
    "timestamp_ns '2024-03-01 08:00:00.123456789'",
    "timestamptz '2024-03-01 08:00:00+08'",
    "timetz '08:00:00+05:30'",
    "'\\x00\\xFF'::blob",
    "'0101'::bit",
    `'{"a": 1}'::json`,
    "[{'a': 2::hugeint ** 0, 'b': 'it''s, \"x\"', 'c': 99999999999999999999::hugeint}]",
    "map {'k': [1, null]}",
    '[1, 2]::int[2]',
    "'infinity'::date",
    "'nan'::double",
    'uuid()',
    'null::varchar',
  ];
  const project = dbtProject({
    'models/typed.sql': `{{ config(materialized='table') }} select ${values.map((value, index) => `${value} as "Column ${index}"`).join(', ')}`,
    'models/copied.py': model('return dbt.ref("typed")'),
  });
  await project.ok('run');
  for (const select of [
    'select column_name, column_type from (describe from NAME)',
    'select columns(*)::varchar from NAME',
  ])
    expect(await project.values(select.replace('NAME', 'copied'))).toEqual(
      await project.values(select.replace('NAME', 'typed')),
    );
});

test('an incremental model sees its own table', async () => {
  const project = dbtProject({
    'models/counted.py': model(
      'dbt.config(materialized="incremental", unique_key="id")',
      'last = session.sql(f"select max(id) from {dbt.this}").fetchone()[0] if dbt.is_incremental else 0',
      'return session.sql(f"select unnest([{last}, {last + 1}]) as id")',
    ),
  });
  await project.ok('run');
  await project.ok('run');
  expect(await project.values('from counted order by id')).toEqual([[0], [1], [2]]);
});

test('rows that fail a test are not published', async () => {
  const rows = (value: string) => ({
    'models/scored.py': model(`return session.sql("select ${value}::int as score")`),
  });
  const project = dbtProject({
    ...rows('5'),
    'models/schema.yml': 'models: [{name: scored, columns: [{name: score, data_tests: [not_null]}]}]',
  });
  await project.ok('build');
  expect((await project.write(rows('null')).wh('build')).code).toBe(1);
  expect(await project.values('from scored')).toEqual([[5]]);
});

test.each([
  [model('x = 1', 'return x / 0'), /bad\.py:3:5: error: ZeroDivisionError/],
  [model('return ('), /bad\.py:2.*SyntaxError/],
  [`import no_such_module\n${model('return 1')}`, /bad\.py:1[^]*Install no_such_module/],
  [model('pass'), /must return its rows/],
  ['x = 1\n', /must define a function model/],
  [model('import os', 'os._exit(7)'), /exit code 7/],
])('a faulty model fails alone, at its line: %j', async (code, message) => {
  const project = dbtProject({ 'models/bad.py': code, 'models/fine.sql': 'select 1 as id' });
  const { code: exit, output } = await project.wh('run');
  expect([exit, output]).toEqual([1, expect.stringMatching(message)]);
  expect(await project.values('from fine')).toEqual([[1]]);
});

test('in a project with days, a daily model is built for each day, and again when a day is corrected', async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\nstart_date: 2024-03-01\nend_date: 2024-03-02\n',
    'in/2024-03-01.csv': 'amount\n1\n',
    'in/2024-03-02.csv': 'amount\n10\n',
    'models/sources.yml': 'sources: [{name: s, tables: [{name: orders, path: "in/{{ run_date }}.csv"}]}]',
    'models/to_date.py': model(
      'dbt.config(materialized="incremental", day_column="dt")',
      `return dbt.source("s", "orders").aggregate(f"sum(amount) as total, '{dbt.run_date}' as day")`,
    ),
  });
  await project.ok('run');
  expect((await project.ok('run')).output).not.toContain('to_date');
  await project.write({ 'in/2024-03-01.csv': 'amount\n2\n' }).ok('run');
  expect(await project.values('select day, total from to_date order by dt')).toEqual([
    ['2024-03-01', 2],
    ['2024-03-02', 12],
  ]);
});

test('debug names the Python that models run in', async () => {
  const { stdout } = await dbtProject({ 'models/a.py': model('pass') }).ok('debug');
  expect(stdout).toMatch(/Python: .*python.*, with duckdb \d/);
});

test("a model's own SQL can call the macros that hooks have made", async () => {
  const hooks = [
    'create schema kit',
    'create macro kit.one() as 1',
    'create macro Plus(a int) as a + kit.one(), (a, \\"b c\\") as a + \\"b c\\"',
    'create macro top(n) as table from main.numbers order by 1 desc limit n',
  ];
  const project = dbtProject({
    'profiles.yml':
      'shop: {target: dev, outputs: {dev: {type: duckdb, path: w.duckdb, config_options: {storage_compatibility_version: latest}}}}',
    'models/numbers.sql': `{{ config(materialized='table', post_hook=["${hooks.join('", "')}"]) }} select unnest([1, 5]) as n`,
    'models/m.py': model('dbt.ref("numbers")', 'return session.sql("select plus(n), plus(n, 2) from top(1)")'),
  });
  await project.ok('run');
  expect(await project.values('from m')).toEqual([[6, 7]]);
});
