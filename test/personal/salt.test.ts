import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { artifactsWith } from './support.ts';

const hashed = (salt: string) => `select {{ mask_hash('phone', ${salt}) }} as phone from {{ ref('users') }}`;
const SEED = { 'seeds/users.csv': 'id,phone\n1,13800000001\n' };

test('a salt is in no artifact, output or site, however it was given', async () => {
  const project = new TestProject({
    ...SEED,
    'models/literal.sql': hashed("'cumin'"),
    'models/named.sql': hashed('salt="it\'s-saffron"'),
    'models/variable.sql': hashed("var('salt')"),
    'models/environment.sql': hashed("env_var('HASH_SALT')"),
    'models/in_macro.sql': "select {{ pseudonym('phone') }} as phone from {{ ref('users') }}",
    'macros/pseudonym.sql': "{% macro pseudonym(x) %}{{ mask_hash(x, 'nutmeg') }}{% endmacro %}",
  });
  project.env = { HASH_SALT: 'paprika' };
  project.flags = ['--vars', '{salt: tarragon-42}'];
  const salts = ['cumin', 'saffron', 'tarragon', 'paprika', 'nutmeg'];
  for (const call of ['parse', 'compile --select environment', 'compile', 'run', 'docs generate']) {
    const { output } = await project.ok(call);
    const found = salts.flatMap((salt) => [...artifactsWith(project, salt), ...(output.includes(salt) ? [salt] : [])]);
    expect(found, call).toEqual([]);
  }
  expect(project.read('target/compiled/shop/models/literal.sql')).toContain('*****');
});

test('a model whose salt is hidden in the manifest counts as modified only once it is', async () => {
  const project = new TestProject({ ...SEED, 'models/m.sql': hashed("'cumin'") });
  await project.ok('parse');
  cpSync(project.path('target'), project.path('before'), { recursive: true });
  const modified = async () =>
    (
      await project.ok('ls --select state:modified --output name --quiet --state', project.path('before'))
    ).stdout.trim();
  expect(await modified()).toBe('');
  project.write({ 'models/m.sql': hashed("'clove'") });
  expect(await modified()).toBe('m');
});

test('a view would show its salt to every reader, so it is stored as a table', async () => {
  const project = new TestProject({
    ...SEED,
    'models/plain.sql': hashed("'cumin'"),
    'models/inlined.sql': `{{ config(materialized='ephemeral') }} ${hashed("'cumin'")}`,
    'models/reader.sql': "from {{ ref('inlined') }}",
    'models/after.sql': "from {{ ref('plain') }}",
    'tests/rows.sql': `{{ config(store_failures_as='view', severity='warn') }} ${hashed("'cumin'")}`,
  });
  await project.ok('build');
  expect(await project.values('select view_name from duckdb_views() where not internal')).toEqual([['after']]);

  const asReleased =
    "{% macro as_view() %}{% do run_query('drop table plain; create view plain as select 1') %}{% endmacro %}";
  await project.write({ 'macros/as_view.sql': asReleased }).ok('run-operation as_view');
  await project.ok('run');
  expect(await project.values('select view_name from duckdb_views() where not internal')).toEqual([['after']]);

  await project.write({ 'seeds/users.csv': 'id,phone\n1,1\n2,2\n' }).ok('run');
  expect(
    await project.values("select count(*) from {{ ref('after') }} join {{ ref('reader') }} using (phone)"),
  ).toEqual([[2]]);
});

test('a table function, whose SQL anyone can read, is refused a salt', async () => {
  const project = new TestProject({
    ...SEED,
    'models/f.sql': `{{ config(materialized='table_function') }} ${hashed("'cumin'")}`,
  });
  expect(await project.wh('run')).toMatchObject({ code: 1, output: expect.stringContaining('[exposed-salt]') });
});
