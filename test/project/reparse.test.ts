import { statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SHOP } from '../graph/shop.ts';
import { TestProject } from '../support/project.ts';

const FILES = {
  ...SHOP,
  'models/tuned.sql': "{{ config(alias=env_var('ALIAS', 'tuned'), tags=var('tag', 'none')) }} select '年龄' as a",
  'models/off.sql': '{{ config(enabled=false) }} select 1',
  'models/lost.yml': 'models: [{name: lost}]',
};

async function parse(project: TestProject, ...flags: string[]) {
  const { code, stdout, stderr } = await project.wh('parse --debug', ...flags);
  const [first, ...rest] = stdout.split('\n');
  const isPartial = first === 'Only edited models were parsed again.';
  const manifest = { ...JSON.parse(project.read('target/manifest.json')), metadata: undefined };
  return { isPartial, seen: { code, stdout: isPartial ? rest.join('\n') : stdout, stderr, manifest } };
}

const edit = (file: string, before: string, after: string) => (project: TestProject) =>
  project.write({ [file]: project.read(file).replace(before, after) });

function editUnseen(project: TestProject) {
  const path = project.path('models/tuned.sql');
  const { atime, mtime } = statSync(path);
  edit('models/tuned.sql', 'as a', 'as b')(project);
  utimesSync(path, atime, mtime);
}

test.each<[string, boolean, (project: TestProject) => unknown]>([
  ['no edit', true, () => undefined],
  ['an edit of SQL', true, edit('models/marts/orders.sql', '*', "{{ units('id') }}, '年'")],
  ['an edit that keeps size and time', true, editUnseen],
  [
    'two edits',
    true,
    (project) => edit('models/staging/stg_orders.sql', 'id', 'x')(edit('models/marts/revenue.sql', '*', 'x')(project)),
  ],
  ['a variable that nothing reads', true, (project) => (project.env['OTHER'] = 'x')],
  ['another ref', false, edit('models/marts/orders.sql', 'stg_orders', 'stg_customers')],
  ['a cycle', false, edit('models/marts/orders.sql', 'stg_orders', 'revenue')],
  ['a broken template', false, edit('models/marts/orders.sql', ' }}', '')],
  ['another setting', false, edit('models/marts/orders.sql', 'nightly', 'weekly')],
  ['an edit of a disabled model', false, edit('models/off.sql', '1', '2')],
  ['an edit of a versioned model', false, edit('models/marts/plans_v1.sql', '1', '2')],
  ['an edit of a macro', false, edit('macros/money.sql', '100', '200')],
  ['an edit of YAML', false, edit('models/marts/marts.yml', 'One', 'Two')],
  ['an edit of a seed', false, edit('seeds/countries.csv', 'DE', 'FR')],
  ['an edit of the project file', false, edit('dbt_project.yml', 'staged', 'others')],
  ['an edit of the profile', false, edit('profiles.yml', 'dev.duckdb', 'new.duckdb')],
  ['an edit of a selector', false, edit('selectors.yml', 'both', 'all')],
  [
    'a renamed model',
    false,
    (project) => project.write({ 'models/tuned.sql': null, 'models/turned.sql': FILES['models/tuned.sql'] }),
  ],
  [
    'a new package',
    false,
    (project) => project.write({ 'dbt_packages/x/project.yml': 'name: x', 'dbt_packages/x/models/x.sql': 'select 1' }),
  ],
  ['a variable that is read', false, (project) => (project.env['ALIAS'] = 'other')],
  ['other vars', false, (project) => (project.flags = ['--vars', '{tag: x}'])],
  ['another target', false, (project) => (project.flags = ['--target', 'prod'])],
  ['a damaged record', false, edit('target/parse_record.json', '"model":', '"model":1')],
  ['a damaged manifest', false, edit('target/manifest.json', 'nightly', 'nightlyy')],
  ['a manifest of another command', false, (project) => project.ok('compile -s orders')],
])('after %s, parse gives what a whole parse gives', async (_, isPartial, change) => {
  const project = new TestProject(FILES);
  await project.ok('parse');
  await change(project);
  const after = await parse(project);
  const whole = await parse(project, '--no-partial-parse');
  expect(after.seen).toEqual(whole.seen);
  expect([after.isPartial, whole.isPartial]).toEqual([isPartial, false]);
});

test('a variable that an edit begins to read counts from then on', async () => {
  const project = new TestProject({ 'models/a.sql': 'select 1' });
  await project.ok('parse');
  project.write({ 'models/a.sql': "select 1 {% if env_var('BAD', '') %}{{ ref('nothing') }}{% endif %}" });
  expect((await parse(project)).isPartial).toBe(true);
  project.env['BAD'] = 'yes';
  expect((await project.wh('parse')).code).toBe(2);
});

test('a project that reads the clock is always parsed whole', async () => {
  const project = new TestProject({ 'models/a.sql': "{{ config(meta={'at': run_started_at | string}) }} select 1" });
  await project.ok('parse');
  expect((await parse(project)).isPartial).toBe(false);
});
