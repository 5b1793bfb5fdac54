import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, expect, test } from 'vitest';
import { projectOf as projectOfFiles, refusal, sources, table, texts, typed, types, type Settings } from './support.ts';

const database = await DuckDBInstance.create();
const connection = await database.connect();
afterAll(() => database.closeSync());

/** A table for each entry, from the folder of its name, which has a file for each select. */
async function projectOf(tables: Record<string, Settings & { files: Record<string, string> }>) {
  const listed = Object.entries(tables).map(([name, settings]) => [
    name,
    { path: `in/${name}`, ...settings, files: undefined },
  ]);
  const project = sources(Object.fromEntries(listed));
  for (const [name, { files }] of Object.entries(tables)) {
    for (const [file, select] of Object.entries(files)) {
      const path = project.path('in', name, `${file}.parquet`);
      mkdirSync(dirname(path), { recursive: true });
      await connection.run(`copy (select ${select}) to '${path}'`);
    }
  }
  return project;
}

test('structs load, declared or not, and grow from file to file', async () => {
  const files = { a: "{city: 'Lyon', \"zip code\": [1]} as address, [{n: 1}] as parts, map {'k': {n: 1}} as pairs" };
  const project = await projectOf({
    plain: { files },
    declared: { files, columns: typed({ address: 'struct(city varchar, "zip code" bigint[])' }) },
    grown: { files: { a: '{n: 1} as s', b: "{note: 'x', n: 2.5} as s" } },
  });
  await project.ok('run');
  const row = { address: { city: 'Lyon', 'zip code': [1] }, parts: [{ n: 1 }], pairs: { k: { n: 1 } } };
  for (const name of ['plain', 'declared']) expect(await project.rows(`from ${table(name)}`)).toEqual([row]);
  expect(await project.values(`select s.* from ${table('grown')} order by 1`)).toEqual([
    [1, null],
    [2.5, 'x'],
  ]);
});

test('files of different types give one that changes no value', async () => {
  const cases = {
    decimals: ['40::decimal(38,0)', '19.99', ['19.99', '40.00']],
    numbers: ['7::bigint', '0.5::double', ['0.5', '7.0']],
    floats: ['16777217', '0.5::float', ['0.5', '16777217.0']],
    codes: ['7', "'007'", ['007', '7']],
    times: [
      "date '2024-01-31'",
      "timestamp_ns '2024-01-31 10:00:00.123456789'",
      ['2024-01-31 00:00:00', '2024-01-31 10:00:00.123456789'],
    ],
  } as const;
  const tables = Object.entries(cases).map(([name, [a, b]]) => [name, { files: { a: `${a} as v`, b: `${b} as V` } }]);
  const project = await projectOf({
    ...Object.fromEntries(tables),
    ids: { files: { a: '9007199254740993 as v', b: '2::double as v' }, columns: typed({ v: 'bigint' }) },
  });
  await project.ok('run');
  for (const [name, [, , values]] of Object.entries(cases))
    expect((await texts(project, table(name))).flat(), name).toEqual(values);
  expect(await texts(project, table('ids'))).toEqual([['2'], ['9007199254740993']]);
});

test('what would change or go missing is refused by name', async () => {
  const project = await projectOf({
    ids: { files: { a: '9007199254740993 as id', b: '0.5::double as id' } },
    kinds: { files: { a: 'true as flag', b: '2 as flag' } },
    lacking: { files: { a: '1 as id, 5 as amount', b: '2 as id' }, columns: typed({ amount: 'int' }) },
    narrower: { files: { a: '{n: 1.5} as s' }, columns: typed({ s: 'struct(n int)' }) },
  });
  const { code, output } = await project.wh('run');
  expect(code).toBe(1);
  expect(output).toContain('"9007199254740993" in column "id"');
  expect(output).toMatch(
    /kinds\/b.parquet: error: The column "flag" is INTEGER here, but BOOLEAN in in\/kinds\/a.parquet/,
  );
  expect(output).toMatch(/lacking\/b.parquet: error: The file lacks the declared column "amount"/);
  expect(output).toContain('The column "s" comes as STRUCT');
});

test('folders such as region=north give columns, in every format', async () => {
  const folders = ['region=north/n=1', 'region=a%2Fb %/n=2', 'region=__HIVE_DEFAULT_PARTITION__/n=3'];
  const contents = {
    csv: (id: number) => `id\n${id}\n`,
    jsonl: (id: number) => `{"id": ${id}}`,
    hive: String,
    lines: String,
  };
  const project = await projectOf({
    parquet: { files: Object.fromEntries(folders.map((folder, id) => [`${folder}/part`, `${id} as id`])) },
    own: { files: { 'id=7/part': '1 as id' } },
    spelled: {
      files: { 'env=prod/shop=007/part': '1 as id' },
      path: 'in/spelled/env=prod/shop=007',
      columns: [{ name: 'shop' }],
    },
    ...Object.fromEntries(Object.keys(contents).map((format) => [format, { format, files: {} }])),
    hive: { format: 'hive', files: {}, columns: typed({ id: 'int', region: 'varchar' }) },
  });
  for (const [format, content] of Object.entries(contents))
    project.write(Object.fromEntries(folders.map((folder, id) => [`in/${format}/${folder}/part`, content(id)])));
  await project.ok('run');
  for (const name of ['parquet', ...Object.keys(contents)]) {
    expect(await texts(project, table(name)), name).toEqual([
      ['0', 'north', '1'],
      ['1', 'a/b %', '2'],
      ['2', null, '3'],
    ]);
    expect(await types(project, table(name))).toMatchObject({ n: 'BIGINT' });
  }
  expect(await project.rows(`from ${table('own')}`)).toEqual([{ id: 1 }]);
  expect(await project.rows(`from ${table('spelled')}`)).toEqual([{ id: 1, shop: '007' }]);
});

/** A file whose column `at` has one INT96 timestamp. */
function int96(julianDay: number, nanoseconds: bigint) {
  const content = Buffer.from(
    'UEFSMRUAFSQVJCwVAhUAFQYVBhwAAAACAAAAAgHoAwAAAAAAAI09JQAVBBksNQAYBnNjaGVtYRUCABUGJQIYAmF0ABYCGRwZHCYAHBUGGSUGABkYAmF0FQAWAhZKFkomCEkcFQAVABUCADwpBhkmAAIAAAAWShYCJggWSgAoIHBhcnF1ZXQtY3BwLWFycm93IHZlcnNpb24gMjUuMC4xGRwcAAAAfAAAAFBBUjE=',
    'base64',
  );
  content.writeBigInt64LE(nanoseconds, 29);
  content.writeInt32LE(julianDay, 37);
  return { file: 'data.parquet', content };
}

test('an INT96 timestamp loads, unless its count of days has overflowed', async () => {
  const project = projectOfFiles({ near: int96(2_440_589, 1000n), far: int96(107_641_749, 0n) });
  await project.ok('run');
  expect(await texts(project, table('near'))).toEqual([['1970-01-02 00:00:00.000001']]);
  expect(await texts(project, table('far'))).toEqual([['290000-12-30 00:00:00']]);
  expect(await refusal(int96(-105_862_232, -32_509_551_616_000n))).toMatch(/"at" of .*data.parquet has an INT96/);
});
