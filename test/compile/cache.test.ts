import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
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
  const parsed = /^Units parsed anew: (\d+)/.exec(first)?.[1];
  const manifest = { ...JSON.parse(project.read('target/manifest.json')), metadata: undefined };
  return { parsed: parsed && Number(parsed), seen: { code, stdout: rest.join('\n'), stderr, manifest } };
}

const edit = (file: string, before: string, after: string) => (project: TestProject) =>
  project.write({ [file]: project.read(file).replace(before, after) });

function editUnseen(project: TestProject) {
  const path = project.path('models/tuned.sql');
  const { atime, mtime } = statSync(path);
  edit('models/tuned.sql', 'as a', 'as b')(project);
  utimesSync(path, atime, mtime);
}

function damage(memo: string) {
  return (project: TestProject) => {
    const path = project.path('target/cache', memo);
    writeFileSync(path, readFileSync(path, 'latin1').replace('nightly', 'nightlx'), 'latin1');
  };
}

const cacheOf = (project: TestProject) =>
  readdirSync(project.path('target/cache'))
    .map((name) => project.read(`target/cache/${name}`))
    .join('');

// The number is that of the units that are parsed again: nodes, each with its tests.
test.each<[string, number | 'all' | undefined, (project: TestProject) => unknown]>([
  ['no edit', 0, () => undefined],
  ['an edit of SQL', 1, edit('models/marts/orders.sql', '*', "{{ units('id') }}, '年'")],
  ['an edit that keeps size and time', 1, editUnseen],
  [
    'two edits',
    2,
    (project) => edit('models/staging/stg_orders.sql', 'id', 'x')(edit('models/marts/revenue.sql', '*', 'x')(project)),
  ],
  ['a variable that nothing reads', 0, (project) => (project.env['OTHER'] = 'x')],
  ['another ref', 1, edit('models/marts/orders.sql', 'stg_orders', 'stg_customers')],
  ['a cycle', undefined, edit('models/marts/orders.sql', 'stg_orders', 'revenue')],
  ['a broken template', undefined, edit('models/marts/orders.sql', ' }}', '')],
  ['another setting', 1, edit('models/marts/orders.sql', 'nightly', 'weekly')],
  ['an edit of a disabled model', 1, edit('models/off.sql', '1', '2')],
  ['an edit of a versioned model', 1, edit('models/marts/plans_v1.sql', '1', '2')],
  ['an edit of a macro', 1, edit('macros/money.sql', '100', '200')],
  ['an edit of YAML', 5, edit('models/marts/marts.yml', 'One', 'Two')],
  ['an edit of a seed', 0, edit('seeds/countries.csv', 'DE', 'FR')],
  ['an edit of the project file', 'all', edit('dbt_project.yml', 'staged', 'others')],
  ['an edit of the profile', 'all', edit('profiles.yml', 'dev.duckdb', 'new.duckdb')],
  ['an edit of a selector', 0, edit('selectors.yml', 'both', 'all')],
  [
    'a renamed model',
    1,
    (project) => project.write({ 'models/tuned.sql': null, 'models/turned.sql': FILES['models/tuned.sql'] }),
  ],
  [
    'a new package',
    'all',
    (project) => project.write({ 'dbt_packages/x/project.yml': 'name: x', 'dbt_packages/x/models/x.sql': 'select 1' }),
  ],
  ['a variable that is read', 1, (project) => (project.env['ALIAS'] = 'other')],
  ['other vars', 1, (project) => (project.flags = ['--vars', '{tag: x}'])],
  ['another target', 'all', (project) => (project.flags = ['--target', 'prod'])],
  ['a damaged cache', 'all', damage('units-duckdb')],
  ['a damaged manifest', 0, edit('target/manifest.json', 'nightly', 'nightlyy')],
  ['a manifest of another command', 0, (project) => project.ok('compile -s orders')],
])('after %s, parse gives what a whole parse gives', async (_, parsed, change) => {
  const project = new TestProject(FILES);
  await project.ok('parse');
  const { parsed: neverStored } = await parse(project);
  await change(project);
  const after = await parse(project);
  const whole = await parse(project, '--no-partial-parse');
  expect(after.seen).toEqual(whole.seen);
  expect(after.parsed).toBe(
    parsed === 'all' ? whole.parsed : parsed === undefined ? parsed : parsed + Number(neverStored),
  );
});

test('a variable that an edit begins to read counts from then on', async () => {
  const project = new TestProject({ 'models/a.sql': 'select 1' });
  await project.ok('parse');
  project.write({ 'models/a.sql': "select 1 {% if env_var('BAD', '') %}{{ ref('nothing') }}{% endif %}" });
  expect((await parse(project)).parsed).toBe(1);
  project.env['BAD'] = 'yes';
  expect((await project.wh('parse')).code).toBe(2);
});

test.each(['run_started_at', 'invocation_id', 'modules.datetime.date.today()', '[1, 2] | random', 'dbt_metadata_envs'])(
  'a model that reads %s is always parsed again, and no other with it',
  async (value) => {
    const project = new TestProject({
      'models/a.sql': `{{ config(meta={'at': (${value}) | string}) }} select 1`,
      'models/b.sql': 'select 1',
      'dbt_project.yml': 'name: shop\nprofile: shop',
      'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: dev.duckdb}}}',
    });
    await project.ok('parse');
    expect((await parse(project)).parsed).toBe(1);
  },
);

test.each(['ls', 'compile', 'check', 'run'])(
  '%s leaves its work to the next command, and takes that of the last',
  async (command) => {
    const project = new TestProject({ 'models/a.sql': 'select 1 as n', 'models/b.sql': "from {{ ref('a') }}" });
    await project.ok(command);
    expect((await parse(project)).parsed).toBe(0);
    project.write({ 'models/b.sql': "select n + 1 as n from {{ ref('a') }}" });
    expect((await project.ok(`${command} --debug`)).stdout).toContain('Units parsed anew: 1.');
  },
);

test('a cache that is cut short, empty, foreign or no file at all is ignored', async () => {
  const project = new TestProject(FILES);
  const { seen } = await parse(project);
  const faults = [(bytes: Buffer) => bytes.subarray(0, -9), () => '', () => '\0\0\0\0', () => '{}\n', () => undefined];
  for (const fault of faults) {
    for (const name of readdirSync(project.path('target/cache'))) {
      const path = `target/cache/${name}`;
      const damaged = fault(readFileSync(project.path(path)));
      project.write(damaged === undefined ? { [path]: null, [`${path}/file`]: '' } : { [path]: damaged });
    }
    expect((await parse(project)).seen).toEqual(seen);
  }
});

test('clean and --no-write-json leave no cache', async () => {
  const project = new TestProject({ 'models/a.sql': 'select 1' });
  await project.ok('parse');
  await project.ok('clean');
  await project.ok('parse --no-write-json');
  expect(readdirSync(project.root).sort()).toEqual(['models', 'project.yml']);
});

test('a fault that involves a cached node is shown at its line', async () => {
  const project = new TestProject({
    'models/a.sql': 'select 1',
    'models/b.sql': "\n{{ config(\n  alias='taken') }}\nselect * from\n  {{ ref('a') }}",
  });
  await project.ok('parse');
  project.write({ 'models/a.sql': "{{ config(alias='taken') }}" });
  expect((await project.wh('parse')).stderr).toContain('models/b.sql:3:3');
  project.write({ 'models/a.sql': null });
  expect((await project.wh('parse')).stderr).toContain('models/b.sql:5:6');
});

test('no secret reaches the cache, and each is still hidden in the manifest when the cache is used', async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\nvars: {pepper: var-salt-0451}',
    'models/plain.sql': "{{ config(alias='open_text') }} select 1",
    'models/spelt.sql': "{{ config(meta={'k': env_var('WH_ENV_SECRET_K') | reverse}) }} select 1",
    'models/salted.sql':
      "select {{ mask_hash('1', 'written-salt-0451') }} as a, {{ mask_hash('1', var('pepper')) }} as b",
    'models/copy.sql': "{{ config(post_hook=\"select 'written-salt-0451', '\" ~ var('pepper') ~ \"'\") }} select 1",
    'models/url.sql': '{{ config(pre_hook="attach \'postgres://u:url-password-0451@db/x\'") }} select 1',
    'models/hook.sql': "{{ config(meta={'p': env_var('PGPASSWORD')}) }} select 1",
    'models/meta.yml': `models: [{name: plain2, meta: {k: "{{ env_var('WH_ENV_SECRET_K') | upper }}"}}]`,
    'models/plain2.sql': 'select 1',
    'models/sources.yml': `sources: [{name: s, connection: "mysql://u:source-password-0451@db/x", tables: [{name: t, columns: [{name: id, tests: [unique]}]}]}]`,
  });
  project.env = { WH_ENV_SECRET_K: 'env-secret-0451', PGPASSWORD: 'pg-0451' };
  for (const command of ['parse', 'compile']) {
    await project.ok(command);
    expect(cacheOf(project)).toContain('open_text');
    expect(cacheOf(project)).not.toMatch(/-0451|1540-/);
    expect(project.read('target/manifest.json')).not.toContain('salt-0451');
  }
});

test('a text that becomes a secret leaves the cache and the manifest', async () => {
  const project = new TestProject({ 'models/a.sql': "{{ config(meta={'k': 'later-a-salt-77'}) }} select 1" });
  await project.ok('parse');
  expect(cacheOf(project)).toContain('later-a-salt-77');
  project.write({ 'models/b.sql': "select {{ mask_hash('1', 'later-a-salt-77') }}" });
  await project.ok('parse');
  expect(cacheOf(project) + project.read('target/manifest.json')).not.toContain('later-a-salt-77');
});

test('a warehouse that was opened while the project compiled is given back when that fails', async () => {
  const project = new TestProject({
    'dbt_project.yml': 'name: shop\nprofile: shop',
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: dev.duckdb, lock_timeout: 0}}}',
    'models/a.sql': 'select 1 as n',
  });
  await project.ok('run');
  expect((await project.write({ 'models/a.sql': 'select {{' }).wh('run')).code).toBe(2);
  expect(await project.write({ 'models/a.sql': 'select 2 as n' }).spawn('run').ended).toMatchObject({ code: 0 });
  expect(await project.values("from {{ ref('a') }}")).toEqual([[2]]);
});
