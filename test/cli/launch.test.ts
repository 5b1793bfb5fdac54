import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { repository, TestProject } from '../support/project.ts';

/** A copy of what `wh --help` needs, since other tests use the caches of the real one. */
function installation() {
  const project = new TestProject({});
  mkdirSync(project.path('dist'));
  for (const name of ['package.json', 'bin/wh.cjs', 'dist/launch.cjs', 'dist/overview.cjs']) {
    cpSync(join(repository, name), project.path(name));
  }
  return {
    project,
    help: () => execFileSync(process.execPath, [project.path('bin/wh.cjs'), '--help'], { encoding: 'utf8' }),
    caches: () => globSync('*.cache', { cwd: project.path('dist'), absolute: true }),
  };
}

test('bytecode is cached, and a damaged cache is replaced', () => {
  const { help, caches } = installation();
  const cold = help();
  expect(help()).toBe(cold);
  expect(caches()).toHaveLength(1);

  const [cache] = caches();
  const half = readFileSync(cache).subarray(0, 5000);
  writeFileSync(cache, half);
  expect(help()).toBe(cold);
  expect(readFileSync(cache).length).toBeGreaterThan(half.length);
});

test('new code of the same length is not mistaken for the cached code', () => {
  const { project, help } = installation();
  expect(help()).toContain('Load the seeds');
  project.write({ 'dist/overview.cjs': project.read('dist/overview.cjs').replace('Load the seeds', 'Read the seeds') });
  expect(help()).toContain('Read the seeds');
});
