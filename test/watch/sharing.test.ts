import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repository, TestProject } from '../support/project.ts';
import { watch, watched } from './watching.ts';

const settings = (path: string, timeout: number) => `name: shop
targets:
  dev: {type: duckdb, path: "${path}", lock_timeout: ${timeout}}`;

test('a save made while another process has the warehouse is built once it is free', async () => {
  const project = new TestProject({ 'project.yml': settings('held.duckdb', 0), 'models/a.sql': 'select 1 as n' });
  const hold = `require('@duckdb/node-api').DuckDBInstance.create(process.argv[1]).then((db) => { globalThis.db = db; console.log('open'); process.stdin.resume(); })`;
  const holder = spawn(process.execPath, ['-e', hold, project.path('held.duckdb')], { cwd: repository });
  try {
    await once(holder.stdout, 'data');
    const { watching, first } = await watch(project);
    expect(first.diagnostics).toMatchObject([{ code: 'locked' }]);
    expect((await watching.save({ 'models/b.sql': 'select 2 as n' })).ok).toBe(false);
    holder.kill();
    expect(await watching.round()).toMatchObject({ ok: true, built: ['a', 'b'] });
  } finally {
    holder.kill();
  }
});

test('a file that is written all the time neither starts rounds nor keeps the warehouse held', async () => {
  const project = new TestProject({ 'project.yml': settings('busy.duckdb', 60), 'models/a.sql': 'select 1 as n' });
  const { watching } = await watch(project);
  const writer = setInterval(() => appendFileSync(project.path('output.txt'), 'more\n'), 20);
  try {
    expect(await watched(project, 'select * from a')).toEqual([[1]]);
    expect((await watching.save({ 'models/a.sql': 'select 2 as n' })).built).toEqual(['a']);
  } finally {
    clearInterval(writer);
  }
});
