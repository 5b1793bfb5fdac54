import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  statfsSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { D1, D2, D3, D4, datedProject, eventFile, planned, projectFile, table, TODAY } from '../support/days.ts';
import { TestProject } from '../support/project.ts';
import { built, client, daily, FILE, HOME, whole } from './support.ts';

const EXPORT = `{{ config(materialized='external', day_column='dt') }} select id, value ${TODAY}`;
const SLOW = whole("select count(*) as n from {{ ref('a') }}, range({{ var('rows', 1) }}) t(i) where hash(i) <> 1");

test('a reader neither blocks a run nor sees it, and the file keeps its mode and its link', async () => {
  const project = new TestProject({ 'models/a.sql': whole('select 1 as n') });
  await project.ok('run');
  mkdirSync(project.path('disk'));
  renameSync(project.path(FILE), project.path('disk', FILE));
  symlinkSync(project.path('disk', FILE), project.path(FILE));
  chmodSync(project.path(FILE), 0o640);
  const reader = client(
    project.path(FILE),
    "const db = await open('read_only'); console.log('open'); await told(); console.log(await db.rows('from a'))",
  );
  await reader.ready;
  await project.write({ 'models/a.sql': whole('select 2 as n') }).ok('run');
  expect(await reader.finish()).toEqual(['open', '1']);
  expect(await table(project, 'a')).toEqual([[2]]);
  expect(lstatSync(project.path(FILE)).isSymbolicLink()).toBe(true);
  expect(statSync(project.path(FILE)).mode & 0o777).toBe(0o640);

  const { ino, mtimeMs } = statSync(project.path(FILE));
  for (const call of ['run', 'test', 'clean --orphans']) await project.ok(call);
  expect(statSync(project.path(FILE))).toMatchObject({ ino, mtimeMs });
});

test('an outside writer is waited for and named, and its change is kept even if it was only in the log', async () => {
  const project = new TestProject({ 'models/a.sql': whole('select 1 as n') });
  await project.ok('run');
  const writer = client(
    project.path(FILE),
    "const db = await open('read_write'); await db.rows('create table theirs as select 7 as m'); console.log('open'); await told(); process.kill(process.pid, 'SIGKILL')",
  );
  await writer.ready;
  const run = project.write({ 'models/a.sql': whole('select 2 as n') }).spawn('run');
  await run.printed(new RegExp(`PID ${writer.pid}`));
  await writer.finish();
  expect((await run.ended).code).toBe(0);
  expect(await project.values('select * from a, theirs')).toEqual([[2, 7]]);
});

test.each(['SIGKILL', 'SIGINT'] as const)(
  'commands that look work during a run, and after %s the next run resumes it',
  async (signal) => {
    const project = new TestProject({
      'models/a.sql': whole('select 1 as n'),
      'models/slow.sql': SLOW,
      'models/out.sql': "{{ config(materialized='external') }} from {{ ref('a') }}",
    });
    await project.ok('run');
    const run = project.write({ 'models/a.sql': whole('select 2 as n') }).spawn('run --vars', '{rows: 100000000000}');
    await run.printed(/ok +out/);
    // Stopped, it holds all its locks and takes no time from the commands below.
    run.child.kill('SIGSTOP');
    try {
      for (const call of ['status', 'diff a', 'docs generate'])
        expect((await project.ok(call)).stderr).not.toContain('in use');
      expect(await project.values('select * from a, out')).toEqual([[1, 1]]);
    } finally {
      run.child.kill(signal);
      run.child.kill('SIGCONT');
    }
    await run.ended;
    expect(await project.values('select * from a, out')).toEqual([[1, 1]]);
    expect(await built(project, 'run')).toEqual(['slow']);
    expect(await project.values('select * from a, out')).toEqual([[2, 2]]);
  },
);

test('what succeeded is published, but a refresh that lost a day is not', async () => {
  const failing = `case when '{{ run_date }}' = '${D2}' then error('no') else upper(value) end as value`;
  const project = datedProject({
    'models/log.sql': daily('id, value'),
    'models/out.sql': EXPORT,
    'models/a.sql': whole('select 1 as n'),
  });
  await project.ok('run');
  project.write({
    'models/log.sql': daily(`id, ${failing}`),
    'models/out.sql': EXPORT.replace('value', failing),
    'models/a.sql': whole('select 2 as n'),
  });
  const { code, output } = await project.wh('run --full-refresh');
  expect([code, output]).toEqual([1, expect.stringContaining("full refresh of main.log didn't finish")]);
  expect(await table(project, 'a')).toEqual([[2]]);
  for (const name of ['log', 'out']) expect(await table(project, name, 'value')).toEqual([['a'], ['b'], ['c']]);

  await project
    .write({ 'models/log.sql': daily('id, upper(value) as value'), 'models/out.sql': EXPORT })
    .ok('run --full-refresh');
  expect(await table(project, 'log', 'value')).toEqual([['A'], ['B'], ['C']]);
  expect(await planned(project)).toEqual([]);
});

test('undo takes back the last run with its ledger and its files, once', async () => {
  const project = datedProject({ 'models/log.sql': daily('id, value'), 'models/out.sql': EXPORT });
  await project.ok('run');
  expect((await project.wh('undo --yes')).stderr).toContain('no earlier state');
  project.write({ 'project.yml': projectFile(D4), ...eventFile(D4, '4,d'), ...eventFile(D1, '1,x') });
  const steps = await planned(project);
  await project.ok('run');
  // A run that builds nothing doesn't use up the one earlier state.
  expect((await project.write({ 'models/bad.sql': 'select nothing' }).wh('run')).code).toBe(1);

  expect(await project.wh('undo')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining(`main.log is restored, without ${D4}`),
  });
  expect((await project.ok('undo --yes')).stdout).toContain("can't take back");
  project.write({ 'models/bad.sql': null });
  for (const name of ['log', 'out']) expect(await table(project, name, 'value')).toEqual([['a'], ['b'], ['c']]);
  expect(readdirSync(project.path('out'))).toEqual([D1, D2, D3].map((day) => `dt=${day}`));
  expect(await planned(project)).toEqual(steps);
  expect((await project.wh('undo --yes')).code).toBe(2);
});

test("undo won't lose what another program has written since", async () => {
  const project = new TestProject({ 'models/a.sql': whole('select 1 as n') });
  await project.ok('run');
  await project.write({ 'models/a.sql': whole('select 2 as n') }).ok('run');
  await client(
    project.path(FILE),
    "const db = await open('read_write'); await db.rows('create table theirs as select 7'); db.close(); await told()",
  ).finish();
  expect((await project.wh('undo --yes')).stderr).toContain('Another program has changed');
});

test('without room for the copy, a run is refused before it builds', async ({ skip }) => {
  const project = new TestProject({ 'models/a.sql': whole('select 1 as n') });
  await project.ok('run');
  skip(
    spawnSync('cp', ['--reflink=always', FILE, 'clone'], { cwd: project.root }).status === 0 ||
      process.platform !== 'linux',
    'a clone needs no room',
  );
  // A hole at its end takes no room, but a copy of it would.
  const { bavail, bsize } = statfsSync(project.root);
  truncateSync(project.path(FILE), 2 * bavail * bsize);
  const { code, output } = await project.write({ 'models/a.sql': whole('select 2 as n') }).wh('run');
  expect([code, output]).toEqual([2, expect.stringMatching(/^1 step.\n.*its disk has \d+ MB free/)]);
  expect(await table(project, 'a')).toEqual([[1]]);
});

test('publish: in_place keeps nothing beside the file, and rename is refused without a file', async () => {
  const target = (settings: string) => ({ 'project.yml': `name: shop\ntargets:\n  dev: {${settings}}` });
  const project = new TestProject({ ...target('publish: in_place'), 'models/a.sql': 'select 1 as n' });
  await project.ok('run');
  expect(existsSync(project.path(HOME))).toBe(false);
  expect((await project.wh('undo --yes')).stderr).toContain('builds in place');
  expect((await project.write(target("publish: rename, path: ':memory:'")).wh('run')).stderr).toContain(
    'needs a target that builds in a file',
  );
});

test('a large file is made from the spare one, which a reader may still be holding', async () => {
  const project = new TestProject({ 'models/big.sql': whole('select hash(i) as h from range(9000000) t(i)') });
  const publish = (n: number) => project.write({ 'models/a.sql': whole(`select ${n} as n`) }).ok('run');
  await publish(1);
  const state = 'select n, (select bit_xor(h)::varchar from big) from a';
  const [[, checksum]] = await project.values(state);
  const reader = client(
    project.path(FILE),
    `const db = await open('read_only'); console.log('open'); await told(); console.log(await db.rows('${state}'))`,
  );
  await reader.ready;
  for (const n of [2, 3, 4, 5]) await publish(n);
  expect(await reader.finish()).toEqual(['open', `1 ${String(checksum)}`]);
  expect(await project.values(state)).toEqual([[5, checksum]]);
  await project.ok('undo --yes');
  expect(await project.values(state)).toEqual([[4, checksum]]);
});

test("neither --database nor another target overwrites a warehouse's files", async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\ntarget: prod\ntargets: {prod: {}, dev: {path: dev.duckdb}}',
    'models/out.sql': "{{ config(materialized='external') }} select * from range({{ var('top', 3) }})",
  });
  await project.ok('run');
  const scratch = ['--database', project.path('scratch.duckdb')];
  await project.ok('run --vars {top:\t1}', ...scratch);
  expect((await project.ok('show --output csv --inline', 'select count(*) as n from out', ...scratch)).stdout).toBe(
    'n\n1\n',
  );
  expect((await project.wh('run --target dev --vars {top:\t2}')).output).toContain("won't replace them");
  await project.ok('run');
  expect(await project.values('select count(*) from out')).toEqual([[3]]);
});
