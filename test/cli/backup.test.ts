import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { D1, D2, D3, DAILY, datedProject, eventFile, states, table, TODAY } from '../support/days.ts';
import { repository, temporaryFolder } from '../support/project.ts';

test("the manual's scripts bring back a lost warehouse, with what only it knew, and catch up", async () => {
  const manual = readFileSync(join(repository, 'docs/backups.md'), 'utf8');
  const recipe = [...manual.matchAll(/^```\w+ (\S+)\n([^]*?)^```$/gm)].map(([, path, text]) => [path, text]);
  const project = datedProject({
    ...Object.fromEntries(recipe),
    'models/events.sql': `{{ config(${DAILY}) }} select id, value ${TODAY}`,
    'models/all_values.sql': "{{ config(materialized='view') }} select value from {{ ref('events') }}",
  });
  const elsewhere = temporaryFolder();
  const launcher = `#!/bin/sh\nexec "${process.execPath}" "${join(repository, 'bin/wh.cjs')}" "$@"\n`;
  writeFileSync(join(elsewhere, 'wh'), launcher, { mode: 0o755 });
  const env = { ...process.env, PATH: elsewhere + delimiter + process.env.PATH };
  const sh = (script: string) =>
    execFileSync('sh', [script, join(elsewhere, 'last night.duckdb')], { cwd: project.root, env, encoding: 'utf8' });

  await project.ok(`run --to ${D1}`);
  expect(sh('backup.sh')).toBe('');
  await project.ok(`run --to ${D2}`);
  sh('backup.sh');
  await project.ok('run');

  project.write({
    'warehouse.duckdb': 'damaged',
    'warehouse.duckdb.wal': 'damaged',
    target: null,
    [`feeds/events/${D1}.csv`]: null,
    [`feeds/events/${D2}.csv`]: null,
    ...eventFile(D3, '3,corrected'),
  });
  expect(sh('restore.sh')).not.toMatch(new RegExp(`${D1}|${D2}`));
  expect(await table(project, 'all_values')).toEqual([['a'], ['b'], ['corrected']]);
  expect((await states(project)).events).toEqual(['built', 'built', 'built']);
  await project.ok('status --check');
});
