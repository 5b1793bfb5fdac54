import { expect, test } from 'vitest';
import { formatLocation } from '../../src/diagnostics/location.ts';
import { TestProject } from '../support/project.ts';
import { compile } from './compiled.ts';

const EPHEMERAL = "{{ config(materialized='ephemeral') }}\n";
const PARENTS = {
  'models/one.sql': `${EPHEMERAL}select 1 as n; -- one`,
  'models/two.sql': `${EPHEMERAL}with own as (from {{ ref('one') }})\nselect n + 1 as n from own -- two`,
};

test.each([
  "select b.n from {{ ref('one') }} as a, {{ ref('two') }} as b;",
  "/* with */ -- with\n WITH mine as (from {{ ref('two') }}) from mine",
  "with recursive up(n) as (from {{ ref('one') }} union all select n + 1 from up where n < 2) select max(n) from up",
  "(from {{ ref('two') }}) union (select 2) ;;\n",
  `select {{ run_query('from ' ~ ref('two')).rows[0][0] if execute else ref('two') }}`,
  "select n from {{ ref('two') }} where 'a; -- b' <> $$;$$",
])('ephemeral models become a part of %s', async (sql) => {
  const project = new TestProject({ ...PARENTS, 'models/a.sql': sql });
  await project.ok('run');
  expect(await project.values("from {{ ref('a') }}")).toEqual([[2]]);
});

test('each part of the SQL leads back to its own file', async () => {
  const shop = await compile({
    ...PARENTS,
    'models/a.sql': "{# note #}\nwith mine as (from {{ ref('two') }})\nselect wrong from mine",
  });
  const rendered = await shop.render('a');
  const places = ['1 as n', 'n + 1', 'wrong'].map((text) =>
    formatLocation(rendered.locate(rendered.sql.indexOf(text))),
  );
  expect(places).toEqual(['models/one.sql:2:8', 'models/two.sql:3:8', 'models/a.sql:3:8']);
});

test('an ephemeral model that something stands for is left out', async () => {
  const shop = await compile({ ...PARENTS, 'models/a.sql': "from {{ ref('two') }}" });
  expect(await shop.sql('a', { substitute: () => 'fixture' })).toBe('from fixture');
});

test('a cycle of ephemeral models is reported as one', async () => {
  const files = { 'models/a.sql': `${EPHEMERAL}{{ ref('b') }}`, 'models/b.sql': `${EPHEMERAL}{{ ref('a') }}` };
  await expect(compile(files)).rejects.toThrow('a -> b -> a');
});
