import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { D1, D2, D3, eventFile, projectFile } from '../support/days.ts';
import { repository, TestProject, wh } from '../support/project.ts';
import { notifyingProject, webhookServer } from './support.ts';

test('a failure is told each time, and a recovery once, when nothing is failed any more', async () => {
  const server = await webhookServer();
  const project = notifyingProject(`notify: {url: ${server.origin}/hook}`);
  await project.ok(`run --date ${D1}`);
  expect(server.take()).toEqual([]);

  project.write(eventFile(D2, ',alice', ',bob'));
  await project.ok('run --dry-run');
  expect((await project.wh('run')).output).toContain('alice');
  expect(server.take().map(({ json }) => json)).toEqual([
    {
      event: 'failed',
      project: 'shop',
      target: 'dev',
      command: 'run',
      title: 'shop (dev): wh run failed',
      text: `shop (dev): wh run failed: 4 built, 1 failed, 1 skipped; tests: 1 passed, 1 failed.
- events on ${D2}: not published, because a test failed
- test not_null_events_id on ${D2}: 2 rows failed`,
      totals: { built: 4, failed: 1, skipped: 1, tests: { passed: 1, warned: 0, failed: 1 } },
      failures: [
        { name: 'events', day: D2, days: 1, reason: 'not published, because a test failed' },
        { name: 'test not_null_events_id', day: D2, days: 1, reason: '2 rows failed' },
      ],
    },
  ]);

  await project.ok(`run --date ${D3}`);
  expect(server.events()).toEqual([]);
  await project.wh('retry');
  expect(server.events()).toEqual(['failed']);
  await project.write(eventFile(D2, '2,b')).ok('run');
  expect(server.take().map(({ json }) => json.title)).toEqual(['shop (dev): wh run has recovered']);
  await project.ok('run');
  expect(server.events()).toEqual([]);

  // As in a container that starts from a fresh checkout each night.
  await project.write(eventFile(D2, ',b')).wh('run');
  await project.write({ target: null, ...eventFile(D2, '2,c') }).ok('run');
  await project.write({ target: null }).ok('run');
  expect(server.events()).toEqual(['failed', 'recovered']);
});

test("a run that can't start is told of, as long as the setting can be read", async () => {
  const server = await webhookServer();
  const settings = `notify: {url: ${server.origin}/hook}\ntargets: {dev: {type: duckdb, path: w.duckdb, lock_timeout: 0}}\n`;
  const project = notifyingProject(settings);
  await project.ok('run');
  const told = async (call: string) => {
    expect((await project.wh(call)).code).toBe(2);
    return server.take().map(({ json }) => json.text);
  };
  const recovers = async () => {
    await project
      .write({ 'project.yml': projectFile(D3, settings), 'models/broken.sql': null, 'models/broken.yml': null })
      .ok('run');
    expect(server.events()).toEqual(['recovered']);
  };

  project.write({ 'models/broken.sql': "select * from {{ ref('nothing') }}" });
  expect(await told('run')).toEqual([
    expect.stringMatching(/couldn't run\.\n.* at models\/broken\.sql:1:\d+ \[unknown-ref\]/),
  ]);
  project.write({ 'models/broken.yml': 'models: [' });
  expect(await told('retry')).toEqual([expect.stringContaining('models/broken.yml')]);
  await recovers();

  project.write({
    'project.yml': projectFile(D3, `${settings.replace('w.duckdb', `"{{ env_var('WH_UNSET') }}"`)}timezone: Mars`),
  });
  expect(await told('build')).toEqual([expect.stringMatching(/^shop: wh build couldn't run[^]*\[missing-env-var\]/)]);
  await recovers();
  expect(await told('run --reload')).toEqual([expect.stringContaining('[bad-flags]')]);

  const hold = `require('@duckdb/node-api').DuckDBInstance.create(process.argv[1]).then((db) => { globalThis.db = db; console.log('open'); process.stdin.resume(); })`;
  const holder = spawn(process.execPath, ['-e', hold, project.path('w.duckdb')], { cwd: repository });
  try {
    await once(holder.stdout, 'data');
    expect(await told('run')).toEqual([expect.stringContaining('the warehouse was in use by another process')]);
  } finally {
    holder.kill();
    await once(holder, 'exit');
  }
  await recovers();

  project.write({ 'project.yml': projectFile(D3, `${settings}  : [`) });
  expect(await told('run')).toEqual([]);
});

test('an interrupted run and a failed hook are told of', async () => {
  const server = await webhookServer();
  const settings = `notify: {url: ${server.origin}/hook}\n`;
  const project = notifyingProject(settings);
  const interruption = new AbortController();
  const { code } = await wh(project.argv('run'), {
    env: project.env,
    signal: interruption.signal,
    onOutput: () => interruption.abort(),
  });
  expect([code, server.take()[0].json.title]).toEqual([130, 'shop (dev): wh run was interrupted']);

  project.write({ 'project.yml': projectFile(D3, `${settings}on-run-end: select ('ali' || 'ce')::int`) });
  expect((await project.wh('run')).output).toContain('ERROR');
  const [{ json, text }] = server.take();
  expect(json.failures).toMatchObject([
    { name: 'shop-on-run-end-0', reason: expect.stringContaining('its SQL failed') },
  ]);
  expect(text).not.toContain('alice');
});

test('without a ledger, a failed test or model keeps a run of something else from being a recovery', async () => {
  const server = await webhookServer();
  const project = new TestProject({
    'dbt_project.yml': `name: shop\nprofile: shop\nnotify: [{url: ${server.origin}/a, targets: dev}, {url: ${server.origin}/b, targets: [prod]}]`,
    'profiles.yml': 'shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: w.duckdb}\n',
    'models/a.sql': 'select null as id',
    'models/b.sql': 'select 1 as id',
    'models/a.yml': 'models: [{name: a, columns: [{name: id, data_tests: [not_null]}]}]',
  });
  project.env = { no_proxy: '*' };
  project.flags = ['--database', project.path('w.duckdb')];
  await project.wh('build');
  await project.ok('run');
  await project.write({ 'models/a.sql': 'select 1 as id', 'models/b.sql': 'select nothing' }).wh('run');
  await project.ok('test');
  expect(server.events()).toEqual(['failed', 'failed']);
  await project.write({ 'models/b.sql': 'select 2 as id' }).ok('run -s b');
  expect(server.events()).toEqual(['recovered']);
});
