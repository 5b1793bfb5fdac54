import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { repository, temporaryFolder, TestProject } from '../support/project.ts';

const INSTALLED = ['bin/wh.cjs', 'dist/index.js', 'dist/wh.cjs', 'package.json'];

/** A copy of what `wh --help` needs, with a cache folder of its own. */
function installation() {
  const project = new TestProject({ 'project.yml': null });
  const home = temporaryFolder();
  for (const name of INSTALLED) cpSync(join(repository, name), project.path(name));
  const node = (args: string[], env: NodeJS.ProcessEnv = { HOME: home }) =>
    execFileSync(process.execPath, args, { encoding: 'utf8', env, cwd: project.root });
  return {
    project,
    node,
    help: (env?: NodeJS.ProcessEnv) => node(['bin/wh.cjs', '--help'], env),
    caches: () => globSync('.cache/wh/*', { cwd: home, absolute: true }),
  };
}

test('bytecode is cached, and a damaged cache is replaced', () => {
  const { help, caches } = installation();
  const cold = help();
  expect(help()).toBe(cold);
  expect(caches()).toHaveLength(1);

  const [cache] = caches();
  const whole = readFileSync(cache);
  for (const damaged of [Buffer.alloc(0), whole.subarray(0, 5000), Buffer.from(whole).fill(7, 9000, 90_000)]) {
    writeFileSync(cache, damaged);
    expect(help()).toBe(cold);
    expect(readFileSync(cache).equals(damaged)).toBe(false);
  }
});

test('new code of the same length is not mistaken for the cached code', () => {
  const { project, help } = installation();
  expect(help()).toContain('Load the seeds');
  project.write({ 'dist/wh.cjs': project.read('dist/wh.cjs').replace('Load the seeds', 'Read the seeds') });
  expect(help()).toContain('Read the seeds');
});

test('nothing is written where wh is installed, with a cache folder or without one', () => {
  const { project, help } = installation();
  for (const env of [undefined, {}, { HOME: project.path('package.json') }, { XDG_CACHE_HOME: 'relative' }]) {
    expect(help(env)).toContain('Load the seeds');
  }
  expect(globSync('**', { cwd: project.root, dot: true }).sort()).toEqual(INSTALLED);
});

test('the API comes from the same bundle', () => {
  const script = `import { renderTemplate } from 'wh'; console.log(renderTemplate("{{ '三'.isnumeric() }}"));`;
  expect(installation().node(['--input-type=module', '-e', script])).toBe('True\n');
});

test('text beyond ASCII means the same in the bundle as in the source', async () => {
  const project = new TestProject({ 'seeds/days.csv': 'day\n2022年6月8日\n' });
  expect((await project.spawn('seed').ended).code).toBe(0);
  expect(await project.values("select typeof(day), day from {{ ref('days') }}")).toEqual([['DATE', '2022-06-08']]);
});
