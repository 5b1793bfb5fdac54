import { expect, test } from 'vitest';
import { projectOf, type Case } from './support.ts';

const columns = [{ name: 'id' }, { name: 'phone', meta: { pii: 'phone' } }];

test('what is said of a bad file with personal data shows none of its values', async () => {
  const cases: Record<string, [code: string, Case]> = {
    number_first: ['doubtful-header', { content: '13800000001,1\n13800000002,2\n' }],
    no_header: ['missing-column', { content: 'a,13800000001\nb,13800000002\n' }],
    twice: ['repeated-column', { content: 'a,13800000001,13800000001\n' }],
    garbled: ['bad-column-name', { content: 'a\u000213800000001,b\n' }],
    one_field: ['doubtful-header', { content: 'Calls of 13800000001\na;b\nc;d\n' }],
    bad_line: ['bad-json-line', { file: 'a.jsonl', content: '{"phone": "13800000001"\n' }],
  };
  const project = projectOf(
    Object.fromEntries(Object.entries(cases).map(([name, [, one]]) => [name, { ...one, columns }])),
  );
  const { output } = await project.wh('run');
  for (const [name, [code]] of Object.entries(cases)) expect(output).toMatch(new RegExp(`in/${name}/.*\\[${code}\\]`));
  expect(output + project.read('target/run_results.json')).not.toContain('1380000000');
});

test('of the bad lines that are skipped, only the places are kept', async () => {
  const content = '{"id": 1, "phone": "13800000001"}\n{"phone": "13800000002"\n';
  const project = projectOf({ t: { file: 'a.jsonl', content, columns, max_bad_lines: 1 } });
  expect((await project.ok('run')).output).toContain('Their places are listed in target/rejected/raw.t.jsonl');
  expect(JSON.parse(project.read('target/rejected/raw.t.jsonl'))).toEqual({ file: 'in/t/a.jsonl', line: 2 });
});
