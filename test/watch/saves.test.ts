import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestProject, wh } from '../support/project.ts';
import { watch, watched } from './watching.ts';

const table = (sql: string) => `{{ config(materialized='table') }}\n${sql}`;

const chain = {
  'seeds/people.csv': 'id,name\n1,Ann\n2,Bo\n',
  'macros/bonus.sql': '{% macro bonus() %}10{% endmacro %}',
  'models/base.sql': table("select id, name, 1 as level from {{ ref('people') }}"),
  'models/top.sql': table("select id, id + {{ bonus() }} as score from {{ ref('base') }}"),
  'models/apart.sql': table("select {{ var('n', 1) }} as n"),
};

test('a save rebuilds the model and its descendants, and shows what changed', async () => {
  const project = new TestProject(chain);
  const { watching, first } = await watch(project);
  expect(first.built).toEqual(['apart', 'base', 'people', 'top']);

  const round = await watching.save({
    'models/base.sql': table("select id, 'x' as level, 2.5 as rate from {{ ref('people') }} where id = 2"),
  });
  expect(round.built).toEqual(['base', 'top']);
  expect(round.previews).toMatchObject([
    {
      node: 'model.shop.base',
      rows: 1,
      rows_before: 2,
      added: [{ name: 'rate' }],
      removed: [{ name: 'name' }],
      retyped: [{ name: 'level', was: 'INTEGER', type: 'VARCHAR' }],
      sample: [{ id: '2', level: 'x', rate: '2.5' }],
    },
  ]);
  // This has to wait for the idle watch to let the warehouse go.
  expect(await watched(project, 'select * from top')).toEqual([[2, 12]]);
  expect((await project.ok('run --env watch')).stdout).toContain('up to date');
  expect((await watching.save({ 'models/apart.sql': table('select 2 as n') })).built).toEqual(['apart']);
});

test('a macro, a seed, a variable and a test each reach only what depends on them', async () => {
  const project = new TestProject(chain);
  const { watching } = await watch(project);
  expect((await watching.save({ 'macros/bonus.sql': '{% macro bonus() %}20{% endmacro %}' })).built).toEqual(['top']);
  expect((await watching.save({ 'seeds/people.csv': 'id,name\n3,Cy\n' })).built).toEqual(['base', 'people', 'top']);
  expect((await watching.save({ 'project.yml': 'name: shop\nvars: {n: 5}\n' })).built).toEqual(['apart']);
  const tested = await watching.save({
    'models/top.yml': 'models: [{name: top, columns: [{name: id, data_tests: [unique]}]}]',
  });
  expect(tested.results).toMatchObject([{ name: 'unique_top_id', status: 'pass' }]);
  expect((await watching.save({ 'models/top.sql': chain['models/top.sql'] })).results).toEqual([]);
  await watching.stop();
  expect(await watched(project, 'select score, n from top, apart')).toEqual([[23, 5]]);
});

test('a macro that is called only when the model runs counts too', async () => {
  const project = new TestProject({
    ...chain,
    'models/late.sql': table('select {% if execute %}{{ bonus() }}{% endif %} as n'),
  });
  const { watching } = await watch(project);
  expect((await watching.save({ 'macros/bonus.sql': '{% macro bonus() %}20{% endmacro %}' })).built).toEqual([
    'late',
    'top',
  ]);
});

test('it starts on a broken project, and edits made while it is broken are built once it is mended', async () => {
  const project = new TestProject({ ...chain, 'models/top.yml': 'models: [' });
  const { watching, first } = await watch(project);
  expect(first.diagnostics).toMatchObject([{ file: 'models/top.yml' }]);
  expect((await watching.save({ 'models/top.yml': null })).built).toHaveLength(4);

  const broken = await watching.save({ 'models/top.sql': "select * from {{ ref('bsae') }}" });
  expect(broken).toMatchObject({ ok: false, diagnostics: [{ file: 'models/top.sql', line: 1 }] });
  expect(
    (await watching.save({ 'seeds/people.csv': 'id,name\n3,Cy\n', 'models/apart.sql': chain['models/apart.sql'] })).ok,
  ).toBe(false);
  const mended = await watching.save({ 'models/top.sql': chain['models/top.sql'] });
  expect(mended).toMatchObject({ ok: true, built: ['base', 'people', 'top'] });
});

test('a failure is remembered, and tried again only when it could pass', async () => {
  const unique = 'models: [{name: base, columns: [{name: level, data_tests: [unique]}]}]';
  const project = new TestProject({ ...chain, 'models/base.yml': unique });
  const { watching, first } = await watch(project);
  expect(first.failing).toEqual(['base', 'unique_base_level']);

  const elsewhere = await watching.save({ 'models/apart.sql': table('select 2 as n') });
  expect(elsewhere.results).toMatchObject([{ name: 'apart' }]);
  expect(elsewhere.failing).toEqual(first.failing);
  expect(await watching.save({ 'models/base.yml': null })).toMatchObject({ ok: true, built: ['base', 'top'] });

  const wrong = await watching.save({ 'models/base.sql': table('select nme from {{ ref("people") }}') });
  expect(wrong).toMatchObject({
    failing: ['base'],
    previews: [],
    diagnostics: [{ file: 'models/base.sql', line: 2, column: 8 }],
  });
  expect(await watching.save({ 'models/base.sql': chain['models/base.sql'] })).toMatchObject({
    ok: true,
    built: ['base', 'top'],
  });
});

test('new, renamed and deleted files, and a save by rename', async () => {
  const project = new TestProject(chain);
  const { watching } = await watch(project);
  const added = await watching.save({ 'models/deep/er/extra.sql': "select * from {{ ref('top') }}" });
  expect(added).toMatchObject({ built: ['extra'], previews: [{ rows: 2 }] });

  renameSync(project.path('models/deep/er/extra.sql'), project.path('models/deep/more.sql'));
  expect((await watching.round()).built).toEqual(['more']);

  project.write({ 'models/.apart.sql.swp': table('select 7 as n') });
  renameSync(project.path('models/.apart.sql.swp'), project.path('models/apart.sql'));
  expect((await watching.round()).previews).toMatchObject([{ sample: [{ n: '7' }] }]);

  expect(await watching.save({ 'models/deep': null })).toMatchObject({ ok: true, built: [] });
  expect((await watching.save({ 'models/base.sql': table('select 1 as id') })).built).toEqual(['base', 'top']);
});

test('a save interrupts a build, and what that left is built as well', async () => {
  const project = new TestProject(chain);
  const { watching } = await watch(project, '--threads 1');
  const endless =
    "{% if execute %}{{ log('started', info=true) }}{% endif %} select max(hash(range)) as id from range(1e15::bigint)";
  project.write({
    'models/base.sql': table(endless),
    'models/top.sql': table("select id * 2 as score from {{ ref('base') }}"),
  });
  await watching.until(({ message }) => message === 'started');
  expect(await watching.save({ 'models/base.sql': table('select 21 as id') })).toMatchObject({
    ok: true,
    built: ['base', 'top'],
  });
  await watching.stop();
  expect(await watched(project, 'select * from top')).toEqual([[42]]);
});

test('hundreds of files at once, and saves in quick succession, end as a fresh run does', async () => {
  const branch = (n: number, count: number) =>
    Object.fromEntries(
      Array.from({ length: 200 }, (_, index) => [
        `models/g${index % 7}/m${index}.sql`,
        index >= count
          ? null
          : index < 4
            ? `select ${n + index} as n`
            : `select n + ${n} as n from {{ ref('m${index % 4}') }}`,
      ]),
    );
  const project = new TestProject(branch(1, 20));
  const { watching } = await watch(project);
  project.write(branch(2, 200));
  await watching.until(({ event }) => event === 'plan');
  project.write(branch(3, 150));
  for (let n = 0; n <= 30; n++) {
    project.write({ 'models/g0/m0.sql': `select ${n} as n` });
    await new Promise((resolve) => setTimeout(resolve, n % 4 === 0 ? 30 : 2));
  }
  await watching.until(({ node, sample }) => node === 'model.shop.m0' && sample?.[0].n === '30');
  await watching.stop();
  expect(await watched(project, 'select m148.n as a, m149.n as b from m148, m149')).toEqual([[33, 7]]);
  expect((await project.ok('run --env watch')).stdout).toContain('up to date');
});

test('--select bounds what a save builds, and a wrong call ends at once', async () => {
  const project = new TestProject(chain);
  const { watching, first } = await watch(project, '--select base');
  expect(first.built).toEqual(['base', 'people']);
  expect((await watching.save({ 'models/apart.sql': 'select 2 as n' })).results).toEqual([]);
  expect((await watching.save({ 'models/base.sql': 'select 2 as id' })).built).toEqual(['base']);
  expect((await project.wh('watch --select bsae')).code).toBe(2);
});

test('people read a code frame, the change and the rows', async () => {
  const project = new TestProject({ 'models/a.sql': 'select 1 as n' });
  const saves = ['select nope', "select 1 as n, '北京' as city union all select 2, null"];
  const stop = new AbortController();
  const onOutput = (text: string) => {
    if (!text.includes('Watching for changes')) return;
    if (saves.length === 0) stop.abort();
    else project.write({ 'models/a.sql': saves.shift()! });
  };
  const { code, output } = await wh(project.argv('watch'), { signal: stop.signal, onOutput });
  expect(code).toBe(0);
  expect(output).toMatch(/── \d\d:\d\d:\d\d models\/a\.sql/);
  expect(output).toContain('1 | select nope\n    |        ^');
  expect(output).toContain('a: 2 rows (+1), 2 columns\n  + city VARCHAR\nn │ city\n──┼─────\n1 │ 北京\n2 │ NULL\n');
});
