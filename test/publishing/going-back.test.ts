import { copyFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { D1, D2, D3, DAILY, planned, projectFile, table } from '../support/days.ts';
import { TestProject } from '../support/project.ts';
import { FILE } from './support.ts';

const priced = (config: string) => `{{ config(${config}) }} select {{ var('price', 1) }} as price`;
const OUTSIDE = ['attached', 'attached_days', 'file', 'file_days'];

test('what lies outside the file is built again once the ledger has gone back without it', async () => {
  const project = new TestProject({
    'project.yml': projectFile(D2, 'targets: {dev: {attach: [{path: side.duckdb, alias: side}]}}'),
    'models/attached.sql': priced("materialized='table', database='side'"),
    'models/attached_days.sql': priced(`${DAILY}, database='side'`),
    'models/file.sql': priced("materialized='external'"),
    'models/file_days.sql': priced("materialized='external', day_column='dt'"),
  });
  const prices = () => project.values(OUTSIDE.map((name) => `select price from {{ ref('${name}') }}`).join(' union '));
  await project.ok('run');
  copyFileSync(project.path(FILE), project.path('backup'));

  await project.ok('run --vars', '{price: 0}');
  expect((await project.ok('undo --yes')).stdout).not.toMatch(/attached\w* is restored/);
  expect(await planned(project)).toEqual(['attached', `attached_days ${D2}`]);
  await project.ok('run');
  expect(await prices()).toEqual([[1]]);

  await project.ok(`run --from ${D1} --vars`, '{price: 0}');
  copyFileSync(project.path('backup'), project.path(FILE));
  await project.ok('run');
  expect(await prices()).toEqual([[1]]);
  expect(await planned(project)).toEqual([]);
});

test('the days that an interrupted run built with mistaken code are not published', async () => {
  const project = new TestProject({
    'project.yml': projectFile(D3),
    'models/prices.sql': `${priced(DAILY)} from (select count(*) from range({{ var('work', 1) if run_date|string == '${D3}' else 1 }}) where hash(range) > 0)`,
    'models/doubled.sql': `{{ config(${DAILY}) }} select price * 2 as price from {{ ref('prices') }} where dt = '{{ run_date }}'`,
  });
  await project.ok('run');
  const run = project.spawn(`run --from ${D1} --vars`, '{price: 0, work: 1000000000000}');
  await run.printed(new RegExp(`${D1} +doubled`));
  run.child.kill('SIGINT');
  await run.ended;

  expect((await project.ok('run')).code).toBe(0);
  expect(await table(project, 'prices', 'price')).toEqual([[1], [1], [1]]);
  expect(await table(project, 'doubled', 'price')).toEqual([[2], [2], [2]]);
});
