import { expect, test } from 'vitest';
import { D2, DAILY, projectFile } from '../support/days.ts';
import { TestProject } from '../support/project.ts';

const sales = (more = '') => `{{ config(${DAILY}${more}) }} select '{{ target.name }}' as built_in`;
const TABLES =
  "select table_schema || '.' || table_name from information_schema.tables where table_schema <> '_wh' order by 1";

test('targets that share a file neither drop nor rename the tables of each other', async () => {
  const project = new TestProject({
    'project.yml': projectFile(D2, 'targets: {dev: {schema: dev}, prod: {schema: prod}}'),
    'models/sales.sql': sales(),
    'models/report.sql': "{{ config(materialized='table', enabled=target.name == 'prod') }} select 1 as n",
    'models/gone.sql': "{{ config(materialized='table') }} select 1 as n",
  });
  await project.ok('run');
  await project.ok('run --target prod');
  await project.write({ 'models/gone.sql': null }).ok('clean --orphans --yes');
  expect((await project.values(TABLES)).flat()).toEqual(['dev.sales', 'prod.gone', 'prod.report', 'prod.sales']);

  await project.ok('run --target prod');
  project.write({ 'models/sales.sql': null, 'models/daily.sql': sales(", renamed_from='sales'") });
  await project.ok('run');
  expect((await project.ok('run --target prod')).stdout).toContain('Everything is up to date');
  await project.ok('clean --orphans --yes --target prod');
  expect((await project.values(TABLES)).flat()).toEqual(['dev.daily', 'prod.daily', 'prod.report']);
  expect(await project.values('select distinct built_in from dev.daily')).toEqual([['dev']]);
});
