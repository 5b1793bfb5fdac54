import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { projectOf, refusal, table, texts, typed, type Case } from './support.ts';

const hive = (content: string | Uint8Array, types: Record<string, string>, settings = {}): Case => ({
  file: '000000_0',
  format: 'hive',
  content,
  columns: typed(types),
  ...settings,
});
const PAIR = { id: 'int', note: 'varchar' };

test("a delimiter may be spelled as in Hive's DDL, and a file may be deflated", async () => {
  // The last is what YAML makes of "\001".
  const spellings = [String.raw`\001`, String.raw`\x01`, String.raw`\u0001`, '\x0001'];
  const cases = {
    ...Object.fromEntries(spellings.map((delimiter, index) => [`t${index}`, hive('1\x01red\n', PAIR, { delimiter })])),
    deflated: hive(deflateSync('1\x01red\n'), PAIR, { file: '000000_0.deflate' }),
  };
  const project = projectOf(cases);
  await project.ok('run');
  for (const name of Object.keys(cases)) expect(await texts(project, table(name)), name).toEqual([['1', 'red']]);

  const { output } = await projectOf({ t: hive('', PAIR, { delimiter: '^A' }) }).wh('run');
  expect(output).toContain(String.raw`its code as in \001`);
});

test('a line of spaces is no row, but one of tabs that separate is', async () => {
  const columns = { a: 'varchar', b: 'varchar[]' };
  const project = projectOf({ t: hive('x\ty\n  \n\t\n', columns, { delimiter: '\t' }) });
  await project.ok('run');
  expect(await texts(project, table('t'))).toEqual([
    ['', '[]'],
    ['x', '[y]'],
  ]);
});

test('an escape makes data of a separator, a line end and itself', async () => {
  const lines = [
    String.raw`1,C:\\temp`,
    String.raw`2,a\,b\\`,
    String.raw`3,\N`,
    String.raw`4,\\N`,
    '5,x\\\ny\\nz',
    '6,',
  ].join('\n');
  const escaped = { delimiter: ',', escape: '\\' };
  const project = projectOf({
    hive: hive(lines, PAIR, escaped),
    unquoted: { content: `id,note\n${lines}`, quote: '', ...escaped },
  });
  await project.ok('run');
  const notes = (name: string) => project.values(`select note from ${table(name)} order by id`);
  expect((await notes('hive')).flat()).toEqual(['C:\\temp', 'a,b\\', null, '\\N', 'x\ny\nz', '']);
  expect((await notes('unquoted')).flat()).toEqual(['C:\\temp', 'a,b\\', null, '\\N', 'x\ny\nz', null]);
});

test('lists, maps and structs are read by their separators, at any depth', async () => {
  const project = projectOf({
    usual: hive('red\x02\\N\x02\x01size\x03M\x02bare\x011\x032.50\x022\x03\\N\x017\x031\x042\n\x01\x01\\N\x01\n', {
      tags: 'varchar[]',
      props: 'map(varchar, varchar)',
      parts: 'struct(n int, price decimal(4,2))[]',
      deep: 'map(int, int[])',
    }),
    own: hive(
      'a\\|b|c\tk:1:2\n["x"]\t\n',
      { tags: 'varchar[]', props: 'map(varchar, varchar)' },
      {
        delimiter: '\t',
        collection_delimiter: '|',
        map_key_delimiter: ':',
        escape: '\\',
      },
    ),
  });
  await project.ok('run');
  expect(await project.rows(`from ${table('usual')} order by len(tags)`)).toEqual([
    { tags: [], props: {}, parts: null, deep: {} },
    {
      tags: ['red', null, ''],
      props: { size: 'M', bare: null },
      parts: [
        { n: 1, price: 2.5 },
        { n: 2, price: null },
      ],
      deep: { 7: [1, 2] },
    },
  ]);
  expect(await project.rows(`from ${table('own')} order by tags`)).toEqual([
    { tags: ['a|b', 'c'], props: { k: '1:2' } },
    { tags: ['x'], props: {} },
  ]);
});

test.each([
  ['int[]', '1\x021.7', '"1.7" in column "v"'],
  ['map(varchar, int)', 'k\x031\x02k\x032', 'two values for the key "k"'],
  ['struct(a int, b int)', '1\x022\x023', 'has 3 members'],
  ['int[]', '1\x012', 'has 3 fields'],
])('%s refuses %j with its line', async (type, value, cause) => {
  const output = await refusal(hive(`1\x01\\N\n2\x01${value}\n`, { id: 'int', v: type }));
  for (const part of ['000000_0:2', cause]) expect(output).toContain(part);
});
