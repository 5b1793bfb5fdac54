import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder, TestProject } from '../support/project.ts';
import { dbtProject } from './project.ts';

const SCALARS = '[1.0, 1, 12:30, 2024-03-01, 2024-03-01 08:00:00, 2024-03-01T08:00:00.5+08:00, .inf, 2024-02-30]';

const FILES = {
  'macros/show.sql': `{% macro show(values) %}{{ print(values | join(' | ')) }}{% endmacro %}
    {% test shows(model, values) %}{{ show(values) }} select 1 where false{% endtest %}`,
  'models/m.sql':
    "{{ show(var('given')) }} {{ show(model.meta.given) }} {{ show(model.config.meta.folder) }} select 1 as id",
  'models/m.yml': `models: [{name: m, config: {meta: {given: ${SCALARS}}}, data_tests: [{shows: {values: ${SCALARS}}}]}]`,
};
const SETTINGS = `vars: {given: ${SCALARS}}\nmodels: {+meta: {folder: ${SCALARS}}}`;

test.each([
  [
    'a dbt project reads scalars as dbt does',
    () => dbtProject(FILES, SETTINGS),
    '1.0 | 1 | 750 | 2024-03-01 | 2024-03-01 08:00:00 | 2024-03-01 08:00:00.500000+08:00 | inf | 2024-02-30',
  ],
  [
    'a project.yml keeps floats, and times as they are written',
    () => new TestProject({ ...FILES, 'project.yml': `name: shop\n${SETTINGS}` }),
    '1.0 | 1 | 12:30 | 2024-03-01 | 2024-03-01 08:00:00 | 2024-03-01T08:00:00.5+08:00 | inf | 2024-02-30',
  ],
])('%s, in vars, meta and the arguments of tests', async (_, project, line) => {
  const { stdout } = await project().ok('compile --quiet');
  expect(stdout.trim().split('\n')).toEqual([line, line, line, line]);
});

test('accepted_values of 1.0 accepts the text 1.0', async () => {
  const project = new TestProject({
    'models/m.sql': "select '1.0' as v",
    'models/m.yml': 'models: [{name: m, columns: [{name: v, data_tests: [{accepted_values: {values: [1.0, 2.0]}}]}]}]',
  });
  expect((await project.ok('build')).output).toMatch(/1 test/);
});

test("wh's own settings take a date or a float for text or a number", async () => {
  const project = dbtProject(
    {
      'models/m.sql': "select date '2024-03-01' as day, 1.0 as n",
      'models/m.yml': `
models: [{name: m, description: 12:30, deprecation_date: 2999-01-01, data_tests: [{not_null: {column_name: n, config: {limit: 5.0}}}]}]
unit_tests: [{name: u, model: m, given: [], expect: {rows: [{day: 2024-03-01, n: 1.0}]}}]`,
    },
    'version: 1.0\nstart_date: 2024-03-01\nmodels: {+tags: [2024-03-01]}',
  );
  await project.ok('build --select tag:2024-03-01');
  expect(JSON.parse(project.read('target/manifest.json')).nodes['model.shop.m'].description).toBe('12:30');
});

test('a column may be named like a key that is rendered late', async () => {
  const project = dbtProject({
    'seeds/s.csv': 'id,description,tests\n1,7,8\n',
    'seeds/s.yml': `seeds: [{name: s, config: {column_types: {description: "{{ 'varchar' }}", tests: "{{ 'double' }}"}}}]`,
  });
  await project.ok('seed');
  expect(await project.values('select typeof(description), typeof(tests) from s')).toEqual([['VARCHAR', 'DOUBLE']]);
});

test('a path that starts with ~ is in the home folder', async () => {
  const project = dbtProject({
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: ~/shop.duckdb}}}',
    'models/m.sql': 'select 1 as id',
  });
  const home = (project.env['HOME'] = temporaryFolder());
  await project.ok('run --target-path=~/out');
  const paths = [join(home, 'shop.duckdb'), join(home, 'out/manifest.json'), project.path('~')];
  expect(paths.map(existsSync)).toEqual([true, true, false]);
});

test('as_bool is text until it is output in a dbt project, and a boolean in a project.yml', async () => {
  const files = {
    'models/m.sql': 'select 1 as id',
    'models/m.yml': `models: [{name: m, config: {enabled: "{{ (false | as_bool) and (true | as_bool) }}"}}]`,
  };
  expect((await dbtProject(files).ok('ls')).stdout).toBe('shop.m\n');
  expect((await new TestProject(files).ok('ls')).stdout).toBe('');
});
