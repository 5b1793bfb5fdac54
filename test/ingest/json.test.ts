import { expect, test } from 'vitest';
import { projectOf, refusal, table, texts, typed, types, type Case } from './support.ts';

const jsonl = (content: string, settings = {}): Case => ({ file: 'data.jsonl', content, ...settings });

test('values keep their digits, and strings stay strings', async () => {
  const project = projectOf({
    t: jsonl(
      '\uFEFF{"id": 12345678901234567890123, "code": "7", "price": 0.10, "tags": [1.50, "a 1.50"], "ok": true}\r\n\n' +
        '{"price": 12345678901234567.25, "code": "", "a/b": 1, "id": 2}\n',
    ),
  });
  await project.ok('run');
  expect(await project.rows(`select cast(columns(*) as varchar) from ${table('t')} order by id`)).toEqual([
    { id: '12345678901234567890123', code: '7', price: '0.10', tags: '[1.50,"a 1.50"]', ok: 'true', 'a/b': null },
    { id: '2', code: '', price: '12345678901234567.25', tags: null, ok: null, 'a/b': '1' },
  ]);
  expect(await types(project, table('t'))).toMatchObject({ code: 'VARCHAR', price: 'DECIMAL(21,2)', ok: 'BOOLEAN' });
});

test('numbers with an exponent are doubles, unless another value would lose digits', async () => {
  const project = projectOf({
    t: jsonl('{"a": 1e-7, "b": 1e-7}\n{"a": 0.30000000000000004, "b": 1234567.1234567890123}\n'),
  });
  await project.ok('run');
  expect(await types(project, table('t'))).toEqual({ a: 'DOUBLE', b: 'VARCHAR' });
});

const nested = typed({
  data: 'struct(id varchar, price decimal(20,2), parts struct(n int)[], extra map(varchar, int))',
});

test('structs, lists and maps are filled member by member', async () => {
  const project = projectOf({
    t: jsonl(
      '{"data": {"id": 7, "price": 123456789012345678.10, "parts": [{"n": 1}, null], "extra": {"a": 2}}}\n{"data": {}}\n{"data": null}\n',
      {
        columns: [...nested, { name: 'data.id', description: 'A member, not a column.' }],
      },
    ),
  });
  await project.ok('run');
  expect(await texts(project, table('t'))).toEqual([
    ["{'id': 7, 'price': 123456789012345678.10, 'parts': [{'n': 1}, NULL], 'extra': {a=2}}"],
    ["{'id': NULL, 'price': NULL, 'parts': NULL, 'extra': NULL}"],
    [null],
  ]);
});

test.each<[string, Case, string]>([
  ['a line cut short', jsonl('{"a": 1}\n{"a": \n'), 'max_bad_lines'],
  ['a trailing comma', jsonl('{"a": "1,}"}\n{"a": 1,}\n'), 'max_bad_lines'],
  ['a line that is no object', jsonl('{"a": 1}\n[1]\n'), 'max_bad_lines'],
  [
    'a value that would be rounded',
    jsonl('{"a": 1}\n{"a": 1.7}\n', { columns: typed({ a: 'int' }) }),
    '"1.7" in column "a"',
  ],
  [
    'a member that would be rounded',
    jsonl('{"data": {"id": "x"}}\n{"data": {"parts": [{"n": 1.7}]}}\n', { columns: nested }),
    '"1.7" in column "data.parts.n"',
  ],
  ['a list for a struct', jsonl('{"data": {}}\n{"data": [1]}\n', { columns: nested }), 'in column "data"'],
])('%s fails the load with its line', async (_, one, part) => {
  const output = await refusal(one);
  expect(output).toContain('data.jsonl:2');
  expect(output).toContain(part);
});

test('bad lines are skipped up to a threshold, counted and kept', async () => {
  const project = projectOf({ t: jsonl('{"a": 1}\noops\n{"a": 2}\n{"a": \n', { max_bad_lines: 2 }) });
  expect((await project.ok('run')).output).toContain('Skipped 2 lines');
  expect(await texts(project, table('t'))).toEqual([['1'], ['2']]);
  expect(
    project
      .read('target/rejected/raw.t.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { file: 'in/t/data.jsonl', line: 2, text: 'oops' },
    { file: 'in/t/data.jsonl', line: 4, text: '{"a": ' },
  ]);

  project.write({ 'in/t/data.jsonl': '{"a": 3}\nx\nx\nx\n' });
  const { code, output } = await project.wh('run');
  expect([code, output]).toEqual([1, expect.stringContaining('more than the 2')]);
  expect(await texts(project, table('t'))).toEqual([['1'], ['2']]);
});
