import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { projectOf, refusal, table, texts, typed, types } from './support.ts';

const SEED = "{{ ref('s') }}";

/** A file with a column for each list of values. */
function csv(columns: Record<string, string[]>) {
  const lists = Object.values(columns);
  return [Object.keys(columns), ...lists[0]!.map((_, row) => lists.map((list) => list[row]))].join('\n');
}

test('a type is inferred only if every value survives it', async () => {
  const asText = {
    zeros: ['007', '8'],
    underscore: ['41007_00020', '5'],
    long_id: ['12345678901234567890', '2'],
    gender: ['F', 'F'],
    signed: ['+8613800000000', '1'],
    code: ['1e5', '2e3'],
    hex: ['0x10', '1'],
    minus_zero: ['-0', '1'],
    local_date: ['01/02/2024', '03/04/2024'],
    no_date: ['2024-02-30', '2024-03-01'],
    offset: ['2024-02-01 10:00:00+08', '2024-02-01 10:00:00'],
    padded: [' 1', '2'],
  };
  const withType = {
    phone: ['13800000000', '13900000000'],
    price: ['0.10', '12345678901234567.25'],
    flag: ['true', 'false'],
    day: ['2024-02-29', '2024-03-01'],
    at: ['2024-02-29 23:59:59.5', '2024-03-01 00:00:00'],
  };
  const all = { row: ['1', '2'], ...asText, ...withType };
  const project = new TestProject({ 'seeds/s.csv': csv(all) });
  const { output } = await project.ok('seed');
  expect(await texts(project, SEED)).toEqual([0, 1].map((row) => Object.values(all).map((list) => list[row])));
  expect(await types(project, SEED)).toEqual({
    ...Object.fromEntries(Object.keys(asText).map((name) => [name, 'VARCHAR'])),
    row: 'BIGINT',
    phone: 'BIGINT',
    price: 'DECIMAL(21,2)',
    flag: 'BOOLEAN',
    day: 'DATE',
    at: 'TIMESTAMP',
  });
  expect(output).toMatch(/"local_date" is kept as text[^]*date_format/);
});

test('numbers and dates that have one reading get their type, however they are spelled', async () => {
  const spelled = {
    slashes: [['2024/01/31', '2024/2/1'], 'DATE', ['2024-01-31', '2024-02-01']],
    named: [['31 Jan 2024', '1-FEB-2024'], 'DATE', ['2024-01-31', '2024-02-01']],
    american: [['"January 31, 2024"', 'Sept. 1st 2024'], 'DATE', ['2024-01-31', '2024-09-01']],
    chinese: [['2024年1月31日', '2024-02-01'], 'DATE', ['2024-01-31', '2024-02-01']],
    at: [['2024/1/31 9:05', '1 Feb 2024 10:00:00.5'], 'TIMESTAMP', ['2024-01-31 09:05:00', '2024-02-01 10:00:00.5']],
    whole: [['1.2e3', '5'], 'BIGINT', ['1200', '5']],
    fraction: [['1.25E-02', '1.5'], 'DECIMAL(23,4)', ['0.0125', '1.5000']],
    huge: [['6.02e+23', '1.5'], 'DOUBLE', ['6.02e+23', '1.5']],
    version: [['2024.1.3', '2024.2.1'], 'VARCHAR', ['2024.1.3', '2024.2.1']],
    no_day: [['30 Feb 2024', '31 Feb 2024'], 'VARCHAR', ['30 Feb 2024', '31 Feb 2024']],
  } as const;
  const entries = Object.entries(spelled);
  const written = Object.fromEntries(entries.map(([name, [values]]) => [name, [...values]]));
  const project = new TestProject({ 'seeds/s.csv': csv(written) });
  await project.ok('seed');
  expect(await types(project, SEED)).toEqual(Object.fromEntries(entries.map(([name, [, type]]) => [name, type])));
  expect(await texts(project, SEED)).toEqual([0, 1].map((row) => entries.map(([, [, , values]]) => values[row])));
});

test('a declared date takes the order of day and month that its values prove', async () => {
  const content =
    'a,b,c,d\n31.01.2024,01/31/2024 09:00,31 January 2024,1.2e3\n01.02.2024,02/01/2024 10:00,"Feb 1, 2024",5\n';
  const project = projectOf({ t: { content, columns: typed({ a: 'date', b: 'timestamp', c: 'date', d: 'int' }) } });
  await project.ok('run');
  expect(await texts(project, table('t'))).toEqual([
    ['2024-01-31', '2024-01-31 09:00:00', '2024-01-31', '1200'],
    ['2024-02-01', '2024-02-01 10:00:00', '2024-02-01', '5'],
  ]);
  expect(await refusal({ content: 'a\n31/01/2024\n01/31/2024\n', columns: typed({ a: 'date' }) })).toContain(
    'date_format',
  );
});

test.each([
  ['12 kg', 'has a unit'],
  ['$12', 'has a unit'],
  ['1.23457E+11', 'cuts off a long number'],
])('%s among numbers is refused with its line', async (value, cause) => {
  const output = await refusal({ content: `id,n\n1,5\n2,${value}\n3,7\n` });
  for (const part of ['data.csv:3', value, cause]) expect(output).toContain(part);
});

test('a word among numbers or dates is named, but codes are simply text', async () => {
  const project = new TestProject({
    'seeds/s.csv': 'n,day,zip,word\n1,2024-01-31,75001,a\nN/A,soon,01234,b\n3,2024-02-01,10115,7\n',
  });
  const { output } = await project.ok('seed');
  expect(output.match(/s.csv:\d: warning: .*/g)).toEqual([
    expect.stringMatching(/:3:.*"n".*numbers.*"N\/A"/),
    expect.stringMatching(/:3:.*"day".*dates.*"soon"/),
  ]);
});

test('among semicolons, 1.200 is a fraction only if another value shows it', async () => {
  const project = new TestProject({ 'seeds/s.csv': 'count;weight;price\n1.200;1.200;2,50\n3;0.500;3\n' });
  const { output } = await project.ok('seed');
  expect(await types(project, SEED)).toEqual({ count: 'VARCHAR', weight: 'DECIMAL(22,3)', price: 'VARCHAR' });
  expect(output.match(/"\w+" is kept as text/g)).toEqual(['"count" is kept as text', '"price" is kept as text']);
});

test('a value after 40,000 of another kind is kept', async () => {
  const usual = '1,1,2024-01-01,2024-01-01,,x\n';
  const project = new TestProject({
    'seeds/s.csv': `n,code,day,mixed,late,word\n${usual.repeat(40_000)}1.7,007,,soon,5,1\n`,
  });
  await project.ok('seed');
  expect(await project.values(`select max(n), count(*) from ${SEED}`)).toEqual([[1.7, 40_001]]);
  expect(Object.values(await types(project, SEED))).toEqual([
    'DECIMAL(20,1)',
    'VARCHAR',
    'DATE',
    'VARCHAR',
    'BIGINT',
    'VARCHAR',
  ]);
});

test.each([
  ['int', '1.7', 'Correct the value'],
  ['int', '1.25e1', 'Correct the value'],
  ['bigint', '1.23457E+11', 'cut off'],
  ['int', '0x10', 'Correct the value'],
  ['int', '1_000', 'Correct the value'],
  ['int', '3000000000', 'Correct the value'],
  ['int', 'NULL', 'null_values'],
  ['decimal(5,2)', '1.234', 'decimal_separator'],
  ['decimal(5,2)', '1,5', 'decimal_separator'],
  ['double', '1e999', 'Correct the value'],
  ['double', '12345678901234567891', 'Correct the value'],
  ['float', '16777217', 'Correct the value'],
  ['date', '01/02/2024', 'date_format'],
  ['date', '45322', 'formatted as dates'],
  ['date', '2024-02-01 10:00:00', 'Correct the value'],
  ['timestamp', '2024-02-01 10:00:00+08', 'timestamptz'],
  ['timestamp', '2024-02-01 10:00:00.1234567', 'Correct the value'],
  ['boolean', '2', 'Correct the value'],
])('%s refuses %s, with file, line, column and value', async (type, value, hint) => {
  const output = await refusal({ content: `id,v\n1,\n2,"${value}"\n`, columns: typed({ v: type }) });
  for (const part of ['in/t/data.csv:3', `"${value}" in column "v"`, hint]) expect(output).toContain(part);
});

test('a declared type takes every spelling that it holds unchanged', async () => {
  const project = projectOf({
    t: {
      content:
        'i,d,f,day,at,zoned,ok\n+2.0,1.500,1e3,2024/2/1,2024-02-01T10:00,2024-02-01T10:00:00Z,TRUE\n3,1E2,0.30000000000000004,20240202,2024-02-02,2024-02-01 10:00:00,0\n',
      columns: typed({
        i: 'int',
        d: 'decimal(6,2)',
        f: 'double',
        day: 'date',
        at: 'timestamp',
        zoned: 'timestamptz',
        ok: 'boolean',
      }),
    },
  });
  await project.ok('run');
  expect(await texts(project, table('t'))).toEqual([
    ['2', '1.50', '1000.0', '2024-02-01', '2024-02-01 10:00:00', '2024-02-01 18:00:00+08', 'true'],
    ['3', '100.00', '0.30000000000000004', '2024-02-02', '2024-02-02 00:00:00', '2024-02-01 10:00:00+08', 'false'],
  ]);
});

test('a personal value is not shown when it is refused', async () => {
  const output = await refusal({
    content: 'phone\n138-0000\n',
    columns: [{ name: 'phone', data_type: 'bigint', meta: { pii: 'phone' } }],
  });
  expect(output).toContain('data.csv:2');
  expect(output).not.toContain('138-0000');
});

test('a seed takes the settings of a file source', async () => {
  const project = new TestProject({
    'project.yml':
      "name: shop\nseeds:\n  shop:\n    +skip_rows: 1\n    +decimal_separator: ','\n    +column_types: {id: varchar}\n",
    'seeds/s.csv': 'Prices\nid;price\n1;2,50\n',
  });
  await project.ok('seed');
  expect(await project.rows(`select * from ${SEED}`)).toEqual([{ id: '1', price: 2.5 }]);
});

test("a dbt project's seeds get dbt's guesses", async () => {
  const guessed: Record<string, [string[], string, (string | null)[]]> = {
    zeros: [['007', '8'], 'INTEGER', ['7', '8']],
    whole: [['2.0', ' 3 '], 'INTEGER', ['2', '3']],
    fraction: [['1.5', 'NaN'], 'DOUBLE', ['1.5', 'nan']],
    flag: [['true', 'False'], 'BOOLEAN', ['true', 'false']],
    word: [['null', 'F'], 'VARCHAR', ['null', 'F']],
    empty: [['', ''], 'INTEGER', [null, null]],
    day: [['2024-01-02', '2024-1-3'], 'DATE', ['2024-01-02', '2024-01-03']],
    at: [['2024-01-02T03:04:05+02:00', ''], 'TIMESTAMP', ['2024-01-02 03:04:05', null]],
    fine: [['2024-01-02 03:04:05.123', ''], 'VARCHAR', ['2024-01-02 03:04:05.123', null]],
    rounded: [['1.7', '2'], 'INTEGER', ['2', '2']],
  };
  const entries = Object.entries(guessed);
  const project = new TestProject({
    'project.yml':
      'name: shop\nflags: {exact_seed_types: false}\nseeds: {shop: {s: {+column_types: {rounded: integer}}}}\n',
    'seeds/s.csv': csv(Object.fromEntries(entries.map(([name, [written]]) => [name, written]))),
    'seeds/names.csv': 'a,a,, b\n1,2,3,"say \\"x"\n',
    'seeds/single.csv': 'a\n1\n\n2\n',
  });
  await project.ok('seed');
  expect(await types(project, SEED)).toEqual(Object.fromEntries(entries.map(([name, [, type]]) => [name, type])));
  expect(await texts(project, SEED)).toEqual([0, 1].map((row) => entries.map(([, [, , values]]) => values[row])));
  expect(await project.rows("from {{ ref('names') }}")).toEqual([{ a: 1, a_2: 2, c: 3, ' b': 'say "x' }]);
  expect(await texts(project, "{{ ref('single') }}")).toEqual([['1'], ['2'], [null]]);
});

test("a dbt project's seed keeps its columns until a full refresh", async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\nflags: {exact_seed_types: false}\n',
    'seeds/s.csv': 'a,b\n1,x\n',
  });
  await project.ok('seed');
  expect((await project.write({ 'seeds/s.csv': 'a,c\n2,3\n' }).ok('seed')).output).toContain('by position');
  for (const content of ['a,b\ny,z\n', 'a,b,c\n1,2,3\n']) {
    const { code, output } = await project.write({ 'seeds/s.csv': content }).wh('seed');
    expect([code, output]).toEqual([1, expect.stringContaining('--full-refresh')]);
  }
  expect(await project.rows(`from ${SEED}`)).toEqual([{ a: 2, b: '3' }]);
  await project.ok('seed --full-refresh');
  expect(await project.rows(`from ${SEED}`)).toEqual([{ a: 1, b: 2, c: 3 }]);
});
