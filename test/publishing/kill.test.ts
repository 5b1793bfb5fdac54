import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { client, FILE, whole } from './support.ts';

const CHAIN = ['a', 'b', 'c'];
const STATE = `select ${CHAIN.map((name) => `(select n from ${name}) as ${name}`).join(', ')}`;

/** Kills its process just before, or just after, the rename that has this number. */
const KILLER = `const fs = require('node:fs');
const { renameSync } = fs;
let moment = Number(process.env.KILL_AT);
const pass = () => moment-- === 0 && process.kill(process.pid, 'SIGKILL');
fs.renameSync = (from, to) => {
  const counts = !/target|\\.part$|probe-|cache/.test(from);
  if (counts) pass();
  renameSync(from, to);
  if (counts) pass();
};`;

function chain() {
  return new TestProject({
    'models/a.sql': whole("select {{ var('n') }} as n"),
    'models/b.sql': whole("from {{ ref('a') }}"),
    'models/c.sql': whole("from {{ ref('b') }}"),
    'models/out.sql': "{{ config(materialized='external') }} from {{ ref('c') }}",
    'killer.cjs': KILLER,
  });
}

function spawnToDie(project: TestProject, moment: number, call: string, ...rest: string[]) {
  project.env = { NODE_OPTIONS: `--require ${project.path('killer.cjs')}`, KILL_AT: String(moment) };
  const { ended } = project.spawn(call, ...rest);
  project.env = {};
  return ended;
}

test('a reader never sees a mixed state, wherever runs are killed, and the next run loses nothing', async () => {
  const project = chain();
  let n = 0;
  const vars = () => ['--vars', `{n: ${n}}`];
  const expectPublished = async () => {
    await project.ok('run', ...vars());
    const { stdout } = await project.ok('show --output csv --inline', `${STATE}, (from out) as out`, ...vars());
    expect(stdout).toBe(`a,b,c,out\n${n},${n},${n},${n}\n`);
  };
  await expectPublished();
  const reader = client(
    project.path(FILE),
    `let isTold = false; told().then(() => (isTold = true));
    const seen = new Set();
    while (!isTold) {
      const db = await open('read_only');
      const state = await db.rows('${STATE}');
      db.close();
      if (seen.size < seen.add(state).size) console.log(state);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }`,
  );
  await reader.ready;

  // Two renames publish: that of the exported file, and that of the database.
  for (const moment of [0, 1, 2, 3]) {
    n++;
    expect((await spawnToDie(project, moment, 'run', ...vars())).code).toBeNull();
    await expectPublished();
  }
  for (const delay of fc.sample(fc.nat(60), { numRuns: 3, seed: 13 })) {
    n++;
    const run = project.spawn('run', ...vars());
    await run.printed(/steps/);
    await sleep(delay);
    run.child.kill('SIGKILL');
    await run.ended;
  }
  await expectPublished();

  const states = await reader.finish();
  expect(states.length).toBeGreaterThan(1);
  for (const state of states) expect(state).toMatch(/^(\d+) \1 \1$/);
});

test('an undo that is killed between the files and the database is put right by the next command that writes', async () => {
  const project = chain();
  for (const n of [1, 2]) await project.ok('run --vars', `{n: ${n}}`);
  project.flags = ['--vars', '{n: 2}'];
  expect((await spawnToDie(project, 1, 'undo --yes')).code).toBeNull();
  await project.ok('run');
  expect(await project.values('select * from a, out')).toEqual([[2, 2]]);
  await project.ok('undo --yes');
  expect(await project.values('select * from a, out')).toEqual([[1, 1]]);
});
