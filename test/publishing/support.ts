import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { DAILY, TODAY } from '../support/days.ts';
import { repository, type TestProject } from '../support/project.ts';

export const FILE = 'warehouse.duckdb';
export const HOME = `.${FILE}.wh`;

export const daily = (columns: string, more = '') => `{{ config(${DAILY}${more}) }} select ${columns} ${TODAY}`;
export const whole = (select: string) => `{{ config(materialized='table') }} ${select}`;

/** Another program. `script` has `open(access)`, which gives `rows(sql)` and `close()`. It ends with the test. */
export function client(path: string, script: string) {
  const preamble = `const open = async (access_mode) => {
    const instance = await require('@duckdb/node-api').DuckDBInstance.create(process.argv[1], { access_mode, threads: '1' });
    const connection = await instance.connect();
    const rows = async (sql) => (await connection.runAndReadAll(sql)).getRows().map((row) => row.join(' ')).join();
    return { rows, close: () => (connection.closeSync(), instance.closeSync()) };
  };
  const told = () => new Promise((resolve) => process.stdin.once('data', resolve));`;
  const child = spawn(process.execPath, ['-e', `${preamble}(async () => { ${script}; process.exit(); })()`, path], {
    cwd: repository,
  });
  onTestFinished(() => void child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  const ended = once(child, 'close');
  return {
    pid: child.pid,
    ready: once(child.stdout, 'data'),
    /** Answers its `told()`, and gives all the lines that it has printed. */
    async finish() {
      child.stdin.write('\n');
      await ended;
      return output.trim().split('\n');
    },
  };
}

export async function valuesIn(project: TestProject, environment: string, sql: string) {
  const { stdout } = await project.ok(`show --env ${environment} --output json --limit -1 --quiet --inline`, sql);
  return JSON.parse(stdout).show.map((row) => Object.values(row));
}

/** What a run has built, as `name day`. */
export async function built(project: TestProject, call: string) {
  const { stdout } = await project.ok(`${call} --log-format json`);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const done = events.filter(({ event, status }) => event === 'result' && status === 'success');
  return done.map(({ name, day }) => (day ? `${name} ${day}` : `${name}`)).sort();
}
