import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { DAYS, texts, types } from './support.ts';

const M = "{{ ref('m') }}";
const model = (config: string, sql: string) => ({
  'models/m.sql': `{{ config(materialized='external', ${config}) }}\n${sql}`,
});
const NOT_NULL = { 'models/m.yml': 'models:\n  - name: m\n    columns:\n      - {name: id, data_tests: [not_null]}\n' };

function files(project: TestProject, folder = 'out') {
  const names = readdirSync(project.path(folder), { recursive: true, encoding: 'utf8' });
  return names.filter((name) => statSync(project.path(folder, name)).isFile()).sort();
}

test.each([
  ['', 'm.parquet'],
  ["format='csv'", 'm.csv'],
  ["location='out/x.json'", 'out/x.json'],
  ["location='out/[x].csv.gz', delimiter='|', options={'header': false, 'null': 'NA'}", 'out/[x].csv.gz'],
  ["location='out/x.parquet', options={'codec': 'zstd', 'row_group_size': 5000}", 'out/x.parquet'],
])('ref reads back the values and types: %s', async (config, file) => {
  const project = new TestProject({
    ...model(config, `select '007' as id, 1.50 as price, '' as blank, null::varchar as absent, e'#a,"b"|\\n' as note`),
    'models/child.sql': `{{ config(materialized='table') }} select * from ${M}`,
  });
  await project.ok('run');
  expect(statSync(project.path(file)).isFile()).toBe(true);
  expect(await texts(project, "{{ ref('child') }}")).toEqual([['007', '1.50', '', null, '#a,"b"|\n']]);
  expect(await types(project, M)).toMatchObject({ id: 'VARCHAR', price: 'DECIMAL(3,2)' });
});

test.each(['parquet', 'csv', 'json'])('no value changes on its way through %s', async (format) => {
  const select = String.raw`select sum(n) as total, {n: sum(n), prices: [1234567890123456.78]} as nested, '\xFFa'::blob as bytes,
    12345678901234567890.123456789 as wide, timestamp_s '2024-01-31 10:00:00' as at, 'x' as "a.b", map {1: 0.1::decimal(20,2)} as pairs
    from (values (9007199254740992), (1)) as v(n)`;
  const project = new TestProject(model(`format='${format}'`, select));
  await project.ok('run');
  expect(await texts(project, M)).toEqual(await texts(project, `(${select})`));
  expect(await types(project, M)).toEqual(await types(project, `(${select})`));
});

test.each(['parquet', 'csv'])('every value of a partition column survives in %s', async (format) => {
  const select =
    "select 1.5::decimal(30,2) as n, unnest(['NULL', 'null', '', ' ', '007', 'a=b/c%2F', '张', null]) as code";
  const project = new TestProject(model(`format='${format}', options={'partition_by': 'code'}`, select));
  await project.ok('run');
  expect(await texts(project, M)).toEqual(await texts(project, `(${select})`));
});

test.each([
  ["options={'partition_by': 'v'}", "'__HIVE_DEFAULT_PARTITION__'", 'means NULL'],
  ["options={'partition_by': 'v'}", '[1, 2]::int[2]', "folder's name"],
  ['', "interval '1.000123 seconds'", 'only milliseconds'],
])('a value that the files would change is refused: %s %s', async (config, value, cause) => {
  const { code, output } = await new TestProject(model(config, `select 1 as id, ${value} as v`)).wh('run');
  expect([code, output]).toEqual([1, expect.stringMatching(new RegExp(`column "v" .*${cause}`))]);
});

test('a file is replaced only after its tests pass', async () => {
  const project = new TestProject({ ...model("location='out/m.csv'", 'select 1 as id'), ...NOT_NULL });
  await project.ok('run');
  expect((await project.write(model("location='out/m.csv'", 'select null::int as id')).wh('run')).code).toBe(1);
  expect(files(project)).toEqual(['m.csv']);
  expect(project.read('out/m.csv')).toBe('id\n1\n');
  expect(await texts(project, M)).toEqual([['1']]);
});

test('partitions that the rows no longer have are removed, down to none', async () => {
  const config = "location='out', options={'partition_by': 'code, n'}";
  const project = new TestProject(model(config, "from (values (1, '007', 1), (2, 'a/b', null)) t(id, code, n)"));
  await project.ok('run');
  expect(await texts(project, M)).toEqual([
    ['1', '007', '1'],
    ['2', 'a/b', null],
  ]);
  await project.write(model(config, "select 3 as id, '007' as code, 2 as n")).ok('run');
  expect(files(project)).toEqual(['code=007/n=2/data_0.parquet']);
  await project.write(model(config, "select 3 as id, '007' as code, 2 as n where false")).ok('run');
  expect(await texts(project, M)).toEqual([]);
  expect(await types(project, M)).toEqual({ id: 'INTEGER', code: 'VARCHAR', n: 'INTEGER' });
});

test("a folder with someone else's files is not replaced", async () => {
  const project = new TestProject({
    ...model("location='out', options={'partition_by': 'n'}", 'select 1 as id, 2 as n'),
    'out/prices.csv': 'mine',
  });
  expect((await project.wh('run')).output).toContain('"prices.csv", which the model didn\'t write');
  expect(files(project)).toEqual(['prices.csv']);
});

test.each(['parquet', 'csv', 'json'])('a daily model replaces the %s file of one day', async (format) => {
  const daily = (sql: string) => model(`location='out', day_column='dt', format='${format}'`, sql);
  const project = new TestProject({ 'project.yml': DAYS, ...daily("select '01' as id"), ...NOT_NULL });
  await project.ok('run');
  expect(files(project)).toEqual([`dt=2022-06-08/data_0.${format}`, `dt=2022-06-09/data_0.${format}`]);

  await project.write(daily("select 5 as added, '02' as id, date '{{ run_date }}' as dt")).ok('run --date 2022-06-09');
  const both = [
    ['01', '2022-06-08', null],
    ['02', '2022-06-09', '5'],
  ];
  expect(await texts(project, M)).toEqual(both);

  for (const bad of ['select null::varchar as id', "select '03' as id, date '2022-01-01' as dt"]) {
    expect((await project.write(daily(bad)).wh('run --date 2022-06-08')).code).toBe(1);
    expect(await texts(project, M)).toEqual(both);
  }
  await project.write(daily("select '04' as id where false")).ok('run --date 2022-06-09');
  expect(await texts(project, M)).toEqual([['01', '2022-06-08']]);
  expect(readdirSync(project.root).filter((name) => name.startsWith('.out'))).toEqual([]);
});

test('a day may have partitions of its own, and a full refresh starts the folder again', async () => {
  const config = "location='out', day_column='dt', options={'partition_by': 'dt, n'}";
  const project = new TestProject({ 'project.yml': DAYS, ...model(config, 'select 1 as id, 1 as n') });
  await project.ok('run');
  await project.write(model(config, 'select 2 as id, 2 as n')).ok('run --date 2022-06-09');
  expect(files(project)).toEqual(['dt=2022-06-08/n=1/data_0.parquet', 'dt=2022-06-09/n=2/data_0.parquet']);
  await project.write({ 'out/dt=2020-01-01/n=1/data_0.parquet': '' }).ok('run --full-refresh');
  expect(files(project)).toEqual(['dt=2022-06-08/n=2/data_0.parquet', 'dt=2022-06-09/n=2/data_0.parquet']);
});

test('a URL is written only after the tests pass', async () => {
  const project = new TestProject({ 'project.yml': DAYS, ...NOT_NULL });
  for (const day of ['2022-06-08', '2022-06-09']) mkdirSync(project.path(`out/dt=${day}`), { recursive: true });
  const config = `location='file://${project.path('out')}', day_column='dt'`;
  await project.write(model(config, 'select 1 as id')).ok('run');
  expect((await project.write(model(config, 'select null::int as id')).wh('run --date 2022-06-09')).code).toBe(1);
  expect(await texts(project, M)).toEqual([
    ['1', '2022-06-08'],
    ['1', '2022-06-09'],
  ]);
});
