import { renameSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { hadoopPath } from '../../src/engine/spark/loader/files.ts';
import { splitPattern } from '../../src/ingest/find-files.ts';
import { sources, table, texts, typed, types } from './support.ts';

const T = table('t');
const path = 'in/{{ run_date }}/*.csv';
const days = (first: string, second: string, settings = {}) =>
  sources({ t: { path, ...settings } }, { 'in/2022-06-08/a.csv': first, 'in/2022-06-09/a.csv': second });

test('part files may differ in order, delimiter and packing, in folders named yyyyMMdd', async () => {
  const project = sources(
    { t: { path: "in [x]/region=1/{{ run_date.strftime('%Y%m%d') }}" } },
    {
      'in [x]/region=1/20220608/part-0.csv': 'id,name\n1,a\n',
      'in [x]/region=1/20220608/part-1.csv.gz': gzipSync('NAME;id\nb;2\n'),
      'in [x]/region=1/20220608/part-2.csv': '',
      'in [x]/region=1/20220608/_SUCCESS': '',
      'in [x]/region=1/20220609/part-0.csv': 'name,ID\nc,3\n',
    },
  );
  await project.ok('run');
  expect(await project.rows(`select * from ${T} order by id`)).toEqual([
    { id: 1, name: 'a', dt: '2022-06-08' },
    { id: 2, name: 'b', dt: '2022-06-08' },
    { id: 3, name: 'c', dt: '2022-06-09' },
  ]);
});

test('wildcards reach into folders, and pass over hidden and unfinished files', async () => {
  const file = (id: number) => `id\n${id}\n`;
  const project = sources(
    { deep: { path: 'in/**/p?.csv' }, flat: { path: 'in/*/a/*.csv' }, hidden: { path: 'in/x/a/_*.csv' } },
    {
      'in/p1.csv': file(1),
      'in/x/a/p2.csv': file(2),
      'in/x/a/p33.csv': file(3),
      'in/x/a/_p.csv': file(4),
      'in/x/a/~$p.csv': file(5),
      'in/.y/a/p6.csv': file(6),
    },
  );
  await project.ok('run');
  const ids = async (name: string) => (await texts(project, table(name))).join();
  expect([await ids('deep'), await ids('flat'), await ids('hidden')]).toEqual(['1,2', '2,3', '4']);
});

test('a missing file is an error, and a header alone is an empty day', async () => {
  const project = sources({ t: { path } }, { 'in/2022-06-08/a.csv': 'id\n1\n' });
  const { code, output } = await project.wh('run');
  expect([code, output]).toEqual([1, expect.stringContaining('nothing matches in/2022-06-09/*.csv')]);
  await project.write({ 'in/2022-06-09/a.csv': 'id\n' }).ok('run');
  expect(await texts(project, T)).toEqual([['1', '2022-06-08']]);
});

test.each([[['2022-06-08', '2022-06-09']], [['2022-06-09', '2022-06-08']]])(
  'types do not depend on the order of loading: %j',
  async (order) => {
    const project = days('code,n,late,mixed\n7,1,,2024-01-01\n', 'code,n,late,mixed,added\n007,1.5,2,soon,x\n');
    for (const day of order) await project.ok('run --date', day);
    expect(await types(project, T)).toEqual({
      code: 'VARCHAR',
      n: 'DECIMAL(20,1)',
      late: 'BIGINT',
      mixed: 'VARCHAR',
      added: 'VARCHAR',
      dt: 'DATE',
    });
    expect(await project.values(`select code, n, late, mixed, added from ${T} order by dt`)).toEqual([
      ['7', 1, null, '2024-01-01', null],
      ['007', 1.5, 2, 'soon', 'x'],
    ]);
  },
);

test('dates that were spelled otherwise than they print never become other text', async () => {
  const first = 'day,n\n31 Jan 2024,1.2e3\n';
  const typedFirst = days(first, 'day,n\nsoon,5\n');
  expect((await typedFirst.wh('run')).output).toContain('The column "day" holds DATE');

  const textFirst = days('day,n\nsoon,x\n', first);
  await textFirst.ok('run');
  expect(await textFirst.values(`select day, n from ${T} order by dt`)).toEqual([
    ['soon', 'x'],
    ['31 Jan 2024', '1.2e3'],
  ]);
  await textFirst.write({ 'in/2022-06-08/a.csv': 'day,n\n2024-01-30,5\n' }).ok('run');
  expect(await textFirst.values(`select day, n from ${T} order by dt`)).toEqual([
    ['2024-01-30', 5],
    ['2024-01-31', 1200],
  ]);
});

test('a file that moves to the folder of another value is loaded again', async () => {
  const project = sources(
    { t: { path: 'in' } },
    { 'in/region=north/a.csv': 'id\n1\n', 'in/region=west/a.csv': 'id\n2\n' },
  );
  await project.ok('run');
  renameSync(project.path('in/region=north'), project.path('in/region=south'));
  await project.ok('run');
  expect(await texts(project, T)).toEqual([
    ['1', 'south'],
    ['2', 'west'],
  ]);
});

test('a path of Windows keeps its drive, and its backslashes separate', () => {
  expect(splitPattern(String.raw`C:\in\2022\*\a?.csv`, '\\')).toEqual({ fixed: 'C:/in/2022/', wild: ['*', 'a?.csv'] });
  expect(splitPattern(String.raw`/in\x/*.csv`, '/')).toEqual({ fixed: String.raw`/in\x/`, wild: ['*.csv'] });
  expect([hadoopPath(String.raw`C:\in\a.csv`, '\\'), hadoopPath('/in/a.csv', '/')]).toEqual([
    'C:/in/a.csv',
    'in/a.csv',
  ]);
});

test('a column that stored values could not follow is refused by name', async () => {
  const project = days('price\n1.50\n2\n', 'price\nfree\n');
  const { code, output } = await project.wh('run');
  expect([code, output]).toEqual([1, expect.stringContaining('The column "price" holds DECIMAL')]);
});

test('a declared column may be absent only if it is optional', async () => {
  const columns = typed({ id: 'int', note: 'varchar' });
  expect((await days('id,note\n1,a\n', 'id\n2\n', { columns }).wh('run')).output).toContain(
    'lacks the declared column "note"',
  );
  const project = days('id,note\n1,a\n', 'id\n2\n', { columns, optional_columns: ['note'] });
  await project.ok('run');
  expect(await project.values(`select id, note from ${T} order by id`)).toEqual([
    [1, 'a'],
    [2, null],
  ]);
});

test("a file's own dt must be the day", async () => {
  const project = days('id,dt\n1,20220608\n', 'id,dt\n2,2022-06-09\n3,2022-06-10\n');
  expect((await project.wh('run')).output).toContain('in/2022-06-09/a.csv:3');
  expect(await texts(project, T)).toEqual([['1', '2022-06-08']]);
});

test('Parquet keeps its types, and a declared type is checked', async () => {
  const project = sources({ t: { path: 'in/x=1/*.parquet', columns: typed({ n: 'int' }) } }, { 'in/x=1/_SUCCESS': '' });
  const database = await DuckDBInstance.create();
  const connection = await database.connect();
  const write = (name: string, select: string) =>
    connection.run(`copy (${select}) to '${project.path('in/x=1', name)}'`);
  await write('a.parquet', `select '007' as id, 2.0::double as n, [1, 2] as list`);
  await write('b.parquet', `select 3 as n, '008' as id`);
  await project.ok('run');
  expect(await project.rows(`select * from ${T} order by id`)).toEqual([
    { id: '007', n: 2, list: [1, 2] },
    { id: '008', n: 3, list: null },
  ]);
  await write('b.parquet', `select 1.7 as n, '008' as id`);
  expect((await project.wh('run')).output).toContain('"1.7" in column "n"');
  database.closeSync();
});

test.each([
  [{ path, connection: 'mysql://a@b/c' }, 'not from both'],
  [{ path, load: 'full' }, 'load has no effect without connection'],
  [{ path, max_bad_lines: 1 }, 'max_bad_lines has no effect'],
  [{ connection: 'mysql://a@b/c', load: 'new' }, 'load: new needs created_at'],
])('settings that contradict each other are refused: %j', async (settings, message) => {
  const { code, output } = await sources({ t: settings }).wh('parse');
  expect([code, output]).toEqual([2, expect.stringContaining(message)]);
});
