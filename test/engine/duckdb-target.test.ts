import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { repository, TestProject, wh } from '../support/project.ts';

const projectFile = (target: object) => ({ 'project.yml': JSON.stringify({ name: 'shop', targets: { dev: target } }) });

test('a setting of the database is made once, and one of a session on every connection', async () => {
  const seen = "select current_setting('TimeZone') as zone, 7 / 2 as half, current_setting('threads') as threads";
  // A hook's connection isn't used again, so the child gets a new one after the spill.
  const spill = 'create temporary table spilled as select md5(range::varchar) as text from range(2000000)';
  const project = new TestProject({
    'models/first.sql': `{{ config(materialized='table', pre_hook='${spill}') }} select 1 as id`,
    'models/second.sql': `{{ config(materialized='table') }} ${seen} from {{ ref('first') }}`,
  });
  const settings = {
    temp_directory: project.path('spill'),
    worker_threads: 1,
    timezone: 'Asia/Tokyo',
    integer_division: true,
  };
  await project.write(projectFile({ threads: 1, memory_limit: '50MB', settings })).ok('run');
  expect(await project.values("from {{ ref('second') }}")).toEqual([['Asia/Tokyo', 3, 1]]);
});

test('a locked attachment is waited for, up to lock_timeout', async () => {
  const project = new TestProject({ 'models/m.sql': "{{ config(materialized='table') }} from other.t" });
  const hold = `const database = await (await import('@duckdb/node-api')).DuckDBInstance.create(process.argv[1]);
    await (await database.connect()).run('create table t as select 1 as id; checkpoint');
    console.log('held'); setInterval(() => database, 1000);`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', hold, project.path('other.duckdb')], {
    cwd: repository,
  });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');

  const attach = [{ path: 'other.duckdb', read_only: true }];
  const { code, output } = await project.write(projectFile({ attach, lock_timeout: 0 })).wh('run');
  expect([code, output]).toEqual([2, expect.stringMatching(/other.duckdb is in use by .*PID/)]);

  project.write(projectFile({ attach }));
  const waited = await wh(project.argv('run'), { onOutput: (text) => /Waiting/.test(text) && holder.kill() });
  expect(waited.code, waited.output).toBe(0);
  expect(await project.values("from {{ ref('m') }}")).toEqual([[1]]);
});
