import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { D2, D3, DAILY, datedProject, eventFile, states, table, TODAY } from '../support/days.ts';
import { repository, TestProject } from '../support/project.ts';

const prefix = process.env.AIRFLOW_PREFIX;
const dag = /```python dags\/shop\.py\n([^]*?)```/.exec(
  readFileSync(join(repository, 'docs/scheduling.md'), 'utf8'),
)![1];

// Each command of Airflow takes several seconds to start.
test.runIf(prefix)(
  "the manual's DAG fails on a missing feed, catches up, and builds a named day again",
  { timeout: 600_000 },
  async () => {
    const project = datedProject({
      'models/events.sql': `{{ config(${DAILY}) }} select id, 'old' as code ${TODAY}`,
      [`feeds/events/${D3}.csv`]: null,
    });
    const home = new TestProject({
      'dags/shop.py': dag
        .replace('/srv/shop', project.root)
        .replace('minutes=20', 'seconds=0')
        .replace('retries=3', 'retries=1'),
      'bin/wh': `#!/bin/sh\nexec '${process.execPath}' '${join(repository, 'bin/wh.cjs')}' "$@"\n`,
    });
    chmodSync(home.path('bin/wh'), 0o755);
    const env = {
      ...process.env,
      PATH: [home.path('bin'), process.env.PATH].join(delimiter),
      AIRFLOW_HOME: home.root,
      AIRFLOW__CORE__LOAD_EXAMPLES: 'False',
    };
    const airflow = (...args: string[]) =>
      new Promise<{ ok: boolean; output: string }>((resolve) => {
        execFile(join(prefix!, 'bin/airflow'), args, { env }, (error, stdout, stderr) =>
          resolve({ ok: !error, output: stdout + stderr }),
        );
      });
    expect(await airflow('db', 'migrate')).toMatchObject({ ok: true });

    expect(await airflow('dags', 'test', 'shop')).toMatchObject({
      ok: false,
      output: expect.stringContaining('missing-file'),
    });
    expect((await states(project)).events).toEqual(['built', 'built', 'missing']);

    project.write(eventFile(D3, '3,c'));
    expect(await airflow('dags', 'test', 'shop')).toMatchObject({ ok: true });
    expect((await states(project)).events).toEqual(['built', 'built', 'built']);

    project.write({ 'models/events.sql': `{{ config(${DAILY}) }} select id, 'new' as code ${TODAY}` });
    expect(await airflow('dags', 'test', 'shop', '--conf', `{"day": "${D2}"}`)).toMatchObject({ ok: true });
    expect(await table(project, 'events', 'id, code')).toEqual([
      [1, 'old'],
      [2, 'new'],
      [3, 'old'],
    ]);
  },
);
