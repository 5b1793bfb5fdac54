import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { repository } from './support/project.ts';

/** A stage imports only from those before it. The linter finds cycles within one. */
const STAGES = [
  'diagnostics',
  'cache',
  'calendar',
  'template',
  'sql',
  'hive',
  'project',
  'engine',
  'ledger',
  'compile',
  'graph',
  'workspace',
  'ingest',
  'analyze',
  'materialize',
  'unit-test',
  'plan',
  'run',
  'lifecycle',
  'inspect',
  'artifacts',
  'diff',
  'notify',
  'watch',
  'site',
  'cli',
  'index.ts',
];

const src = join(repository, 'src');
const files = globSync('**/*.{ts,tsx}', { cwd: src }).map((path) => ({
  path,
  text: readFileSync(join(src, path), 'utf8'),
}));
const stageOf = (path: string) => STAGES.indexOf(path.split(/[\\/]/)[0]);

test('every source file belongs to a stage', () => {
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter(({ path }) => stageOf(path) < 0).map(({ path }) => path)).toEqual([]);
});

test('imports follow the order of the stages', () => {
  const against = files.flatMap(({ path, text }) => {
    const imported = [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, target]) =>
      relative(src, join(src, dirname(path), target)),
    );
    return imported.filter((target) => stageOf(target) > stageOf(path)).map((target) => `${path} imports ${target}`);
  });
  expect(against).toEqual([]);
});

test("no engine's name is tested outside the engines and the reading of targets", () => {
  const outside = files.filter(({ path }) => !/^(engine|project)\//.test(path));
  expect(outside.filter(({ text }) => /[!=]== '(duckdb|spark)'/.test(text)).map(({ path }) => path)).toEqual([]);
});
