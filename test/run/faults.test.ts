import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { D1, D2, D3, DAILY, datedProject, planned, projectFile, states, table, TODAY } from '../support/days.ts';
import { repository, TestProject } from '../support/project.ts';

/** Its rows are written, and then a hook holds the transaction open for as long as `--vars` says. */
const stalling = `{{ config(materialized='incremental', post_hook="{{ log('stalling', info=true) }} select sum(hash(range)) from range({{ env_var('STALL', 1) }})") }} select id ${TODAY}`;
const FOR_EVER = { STALL: '1000000000000' };

async function stalledRun(more = '') {
  const project = datedProject({ 'project.yml': projectFile(D3, more), 'models/appended.sql': stalling });
  await project.ok(`run --date ${D1}`);
  project.env = FOR_EVER;
  const running = project.spawn('run --select appended --from', D2);
  project.env = {};
  await running.printed(/stalling/);
  return { project, ...running };
}

describe('in the middle of a transaction', () => {
  test.each([
    ['SIGKILL', null],
    ['SIGINT', 130],
    ['SIGTERM', 130],
  ] as const)('%s leaves the old rows, no work tables, and a run that finishes the job', async (signal, code) => {
    const { project, child, ended } = await stalledRun();
    child.kill(signal);
    expect((await ended).code).toBe(code);
    expect(await table(project, 'appended')).toEqual([[1]]);
    expect((await states(project)).appended).toEqual(['built', 'missing', 'missing']);
    expect(await project.values("from information_schema.tables where table_name like '%work%'")).toEqual([]);
    await project.ok('run');
    expect(await table(project, 'appended')).toEqual([[1], [2], [3]]);
  });

  test('a second wh names the holder and gives up, while commands that need no data work', async () => {
    const { project, child, ended } = await stalledRun('targets: {dev: {type: duckdb, lock_timeout: 0.2}}\n');
    try {
      const { code, stderr } = await project.wh('run');
      expect([code, stderr]).toEqual([2, expect.stringContaining(`PID ${child.pid}`)]);
      for (const command of ['ls', 'parse', 'compile', 'check']) await project.ok(command);
    } finally {
      child.kill('SIGKILL');
      await ended;
    }
  });

  test('a second wh goes on once the first has ended', async () => {
    const { project, child } = await stalledRun();
    const second = project.spawn('run');
    await second.printed(/Waiting for the warehouse/).finally(() => child.kill('SIGKILL'));
    expect((await second.ended).code).toBe(0);
    expect(await table(project, 'appended')).toEqual([[1], [2], [3]]);
  });
});

test('an error at run time keeps the old day', async () => {
  const daily = (value: string) => ({ 'models/daily.sql': `{{ config(${DAILY}) }}\nselect ${value} as id ${TODAY}` });
  const project = datedProject(daily('id'));
  await project.ok('run');
  const { code, stderr } = await project.write(daily('value::int')).wh('run');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^models\/daily.sql:2:\d+: error: Conversion/)]);
  expect(await table(project, 'daily', 'id')).toEqual([[1], [2], [3]]);
});

test.skipIf(process.platform === 'win32')('a disk that takes no more fails the day and loses nothing', async () => {
  const project = datedProject({
    'models/big.sql': `{{ config(${DAILY}) }} select hash(range) as n from range({{ 1 if is_first_day() else 400000 }})`,
  });
  await project.ok(`run --date ${D1}`);
  // A limit on the size of files makes writes fail as a full disk does. `ulimit` counts blocks of 512 bytes.
  const blocks = Math.ceil(statSync(project.path('warehouse.duckdb')).size / 512) + 1000;
  const limited = spawnSync(
    'sh',
    [
      '-c',
      `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`,
      'sh',
      process.execPath,
      join(repository, 'bin/wh.cjs'),
      ...project.argv('run'),
    ],
    { encoding: 'utf8' },
  );
  expect([limited.status, limited.stderr]).toEqual([1, expect.stringMatching(/too large/)]);
  expect(limited.stderr).not.toMatch(/internal-error|\n +at /);
  expect(await table(project, 'big', 'count(*)')).toEqual([[1]]);
  expect(await planned(project)).toEqual(expect.arrayContaining([`big ${D2}`, `big ${D3}`]));
  await project.ok('run');
  expect(await table(project, 'big', 'count(*)')).toEqual([[800001]]);
});

test('state of a newer format is refused', async () => {
  const project = new TestProject({
    'models/one.sql': "{{ config(post_hook='update _wh.format set version = 99') }} select 1 as id",
  });
  await project.ok('run');
  for (const command of ['run', 'status', 'clean --orphans']) {
    const { code, stderr } = await project.wh(command);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/newer wh.*format 99/)]);
  }
});

test('commands that write nothing make no database', async () => {
  const project = new TestProject({ 'models/one.sql': 'select 1 as id' });
  for (const command of ['run --dry-run', 'status', 'show --select one', 'compile', 'ls']) await project.ok(command);
  expect((await project.wh('run --select onee')).code).toBe(2);
  expect(existsSync(project.path('warehouse.duckdb'))).toBe(false);
});
