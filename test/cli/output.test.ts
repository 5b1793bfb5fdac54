import { expect, test } from 'vitest';
import { runCommand } from '../../src/cli/main.ts';
import { COMMANDS } from '../../src/cli/registry.ts';
import { TestProject, wh } from '../support/project.ts';

async function inTerminal(argv: string[], env = {}) {
  let shown = '';
  const terminal = { isTTY: true, columns: 40, write: (text: string) => (shown += text) };
  await runCommand(argv, { stdout: terminal, stderr: terminal, env, signal: new AbortController().signal });
  return shown;
}

test.each(Object.keys(COMMANDS))('wh %s --help has an example', async (name) => {
  const { code, stdout } = await wh([...name.split(' '), '--help']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples?:\\n  wh ${name}`))]);
});

test.each([
  [['rnu'], /Did you mean run/],
  [['run', '--selec', 'x'], /Did you mean --select/],
  [['run', '--threads', '0'], /whole number from 1/],
  [['docs'], /docs generate/],
  [[], /Usage: wh/],
])('the wrong call %j exits 2 and helps', async (argv, message) => {
  const { code, stderr } = await wh(argv);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('flags may come before the command, and --quiet leaves stdout to results', async () => {
  const project = new TestProject({ 'models/run.sql': 'select 1 as id' });
  expect(await wh(['--quiet', '--project-dir', project.root, 'run', '-s', 'run'])).toMatchObject({
    code: 0,
    output: '',
  });
});

test('show prints numbers digit for digit, nested values as JSON, and CSV that keeps NULL apart', async () => {
  const sql = `select 1.10::decimal(9,2) as d, 12345678901234567890::hugeint as h, date '2022-06-08' as day, [{'a': 1}] as list, null as nothing, '' as blank, 'a,"b"' as text`;
  const project = new TestProject();
  expect((await project.ok('show --output json --inline', sql)).stdout).toContain(
    '{"d": 1.10, "h": 12345678901234567890, "day": "2022-06-08", "list": [{"a": 1}], "nothing": null',
  );
  expect((await project.ok('show --output csv --inline', sql)).stdout.split('\n')[1]).toBe(
    '1.10,12345678901234567890,2022-06-08,"[{""a"": 1}]",,"","a,""b"""',
  );
});

test('show keeps both of two columns with one name', async () => {
  expect(await new TestProject().rows('select 1 as a, 2 as a')).toEqual([{ a: 1, a_1: 2 }]);
});

test('show lines up Chinese text and defuses control characters', async () => {
  const { stdout } = await new TestProject().ok(
    'show --inline',
    "select * from (values ('年龄', 1), (chr(27) || 'x', 20)) t(名, n)",
  );
  expect(stdout).toBe('名      │  n\n────────┼───\n年龄    │  1\n\\u001bx │ 20\n');
});

test("a database error points at the user's line, behind Jinja and wide characters", async () => {
  const project = new TestProject({
    'models/bad.sql': "{% set x = 1 %}\n{# note #}\nselect '年龄' as a, nope\nfrom range({{ x }})\n",
  });
  const { code, stderr } = await project.wh('run');
  expect(code).toBe(1);
  expect(stderr).toMatch(/^models\/bad.sql:3:19: error: Binder error: .*nope/);
  expect(stderr).toContain(`  3 | select '年龄' as a, nope\n    | ${' '.repeat(20)}^`);
});

test('--log-format json gives one event a line', async () => {
  const project = new TestProject({ 'models/good.sql': 'select 1 as id', 'models/bad.sql': 'select nope' });
  const { stdout, stderr } = await project.wh('run --log-format json --threads 1');
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(stderr).toBe('');
  expect(events).toMatchObject([
    { event: 'plan' },
    { event: 'result', name: 'bad', status: 'error' },
    { event: 'diagnostic', file: 'models/bad.sql', line: 1 },
    { event: 'result', name: 'good' },
    { event: 'summary', built: 1, failed: 1 },
  ]);
});

test('a terminal gets colours unless NO_COLOR is set', async () => {
  const project = new TestProject({ 'models/one.sql': 'select 1 as id' });
  expect(await inTerminal(project.argv('run'))).toContain('\u001B[32m');
  expect(await inTerminal(project.argv('run --full-refresh'), { NO_COLOR: '1' })).not.toContain('\u001B[32m');
});

test('clean deletes generated files, and refuses a folder that holds models', async () => {
  const project = new TestProject({ 'models/one.sql': 'select 1 as id' });
  await project.ok('compile');
  expect((await project.ok('clean')).stdout).toBe('Deleted target.\n');
  project.write({ 'project.yml': 'name: shop\nclean-targets: [models]\n' });
  expect((await project.wh('clean')).code).toBe(2);
  expect(project.read('models/one.sql')).toContain('select');
});
