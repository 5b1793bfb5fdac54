import { expect, test } from 'vitest';
import { projectOf, refusal, table, type Case } from './support.ts';

const LONG = 'x'.repeat(17e6);
const names = (count: number) => Array.from({ length: count }, (_, index) => `c${index}`);

test.each<[string, Case, string]>([
  ['a last line of a log', { file: 'app.log', content: `a\nb\n${LONG}\n` }, 'app.log:3'],
  ['a line of few but wide characters', { file: 'app.log', content: `a\r\n${'张'.repeat(6e6)}` }, 'app.log:2'],
  ['a last line of JSON', { file: 'a.jsonl', content: `{"v":"a"}\n{"v":"${LONG}"}\n` }, 'a.jsonl:2'],
  ['an item of a JSON array', { file: 'a.json', content: `[{"v":"a"},\n{"v":"${LONG}"}]` }, 'a.json:2'],
  ['a line of CSV', { content: `id,v\n1,${LONG}\n` }, 'data.csv:2'],
  ['a row of many lines', { content: `id,v\n1,a\n2,"${`${'x'.repeat(99)}\n`.repeat(170_000)}"\n` }, 'data.csv:3'],
])('%s that is too long is refused with its place', async (_, one, place) => {
  expect(await refusal(one)).toContain(`${place}: error: This row is longer than 16 MB`);
});

test('a long last line is kept where it crosses from one of the engine’s buffers to the next', async () => {
  const project = projectOf({
    t: { file: 'app.log', content: `${'a'.repeat(999)}\n`.repeat(15_900) + 'x'.repeat(950_000) },
  });
  await project.ok('run');
  expect(await project.values(`select count(*), max(length(line)) from ${table('t')}`)).toEqual([[15_901, 950_000]]);
});

test('a last line just within the limit is kept', async () => {
  const project = projectOf({ t: { file: 'app.log', content: `${'a'.repeat(1e6)}\n${'x'.repeat(16e6)}` } });
  await project.ok('run');
  expect(await project.values(`select length(line) from ${table('t')} order by 1`)).toEqual([[1e6], [16e6]]);
});

test.each<[string, Case]>([
  ['100,000 columns', { content: `${names(100_000).join()}\n${names(100_000).join()}\n` }],
  [
    '20,000 keys on as many lines',
    {
      file: 'a.jsonl',
      content: names(20_000)
        .map((name) => `{"${name}": 1}\n`)
        .join(''),
    },
  ],
  [
    '20,000 keys on one line',
    {
      file: 'a.jsonl',
      content: `{${names(20_000)
        .map((name) => `"${name}": 1`)
        .join()}}`,
    },
  ],
])('%s are refused', async (_, one) => {
  expect(await refusal(one)).toMatch(/more than [\d,]+ columns/);
});
