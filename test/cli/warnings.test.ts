import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { watch } from '../watch/watching.ts';

const WARNING = '[unused-properties]';

/** It describes a model that doesn't exist. */
const withWarning = () =>
  new TestProject({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}',
    'models/a.sql': 'select 1 as id',
    'models/models.yml': 'models: [{name: gone}]',
  });

test('--log-level warn prints warnings and no progress', async () => {
  const project = withWarning();
  const { stdout, stderr } = await project.ok('parse --log-level warn');
  expect(stdout).toBe('');
  expect(stderr).toContain(WARNING);
  expect((await project.ok('parse --log-level error')).output).toBe('');
});

test('watch follows --warn-error-options', async () => {
  const strict = await watch(withWarning(), '--warn-error-options {"error":["unused-properties"]}');
  expect(strict.first).toMatchObject({ ok: false, built: [] });
  const silent = await watch(withWarning(), '--warn-error-options {"silence":["unused-properties"]}');
  expect(silent.first).toMatchObject({ ok: true, built: ['a'], diagnostics: [] });
});

test('check follows --warn-error-options', async () => {
  const project = new TestProject({ 'models/a.sql': 'from elsewhere.things' });
  expect((await project.wh('check --warn-error-options', '{error: [unchecked]}')).code).toBe(1);
  expect((await project.ok('check --warn-error-options', '{silence: [unchecked]}')).stderr).toBe('');
});

test('retry prints a warning about the project once', async () => {
  const project = withWarning().write({
    'dbt_project.yml': 'name: shop\nprofile: shop\nmodels: {shop: {nowhere: {+tags: x}}}',
  });
  const { stderr } = await project.ok('run');
  expect(stderr).toContain('nowhere');
  expect((await project.ok('retry')).stderr).toBe(stderr);
});

test('source freshness writes nothing under --no-write-json', async () => {
  const project = withWarning();
  await project.ok('source freshness --no-write-json');
  expect(existsSync(project.path('target/sources.json'))).toBe(false);
});

test('a parse that reads only the edits follows --warn-error-options', async () => {
  const project = withWarning();
  await project.ok('parse');
  expect((await project.ok('parse --debug')).output).toContain('Units parsed anew: 0');
  expect((await project.wh('parse --warn-error-options', '{error: all}')).code).toBe(2);
});
