import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { SHOP } from './shop.ts';

/** Both are of the target prod, and the comparisons are made in dev. dbt-core 1.11.7 wrote the second. */
const manifests = {
  wh: '',
  dbt: readFileSync(new URL('../fixtures/selection/manifest.json', import.meta.url), 'utf8'),
};
beforeAll(async () => {
  const project = new TestProject(SHOP);
  await project.ok('parse --target prod');
  manifests.wh = project.read('target/manifest.json');
});

async function selected(project: TestProject, selector: string) {
  const { stdout } = await project.ok('ls --output name --indirect-selection empty --state saved -s', selector);
  return stdout.split('\n').filter((line) => line !== '');
}

const MARTS = ['customers', 'orders', 'plans.v1', 'plans.v2', 'plans.v3', 'revenue'];

describe.each(['wh', 'dbt'] as const)('against a manifest of %s', (writer) => {
  const saved = () => new TestProject({ ...SHOP, 'saved/manifest.json': manifests[writer] });

  test('another target, line ends and tags change nothing', async () => {
    const project = saved();
    for (const file of ['macros/money.sql', 'snapshots/history.sql'])
      project.write({ [file]: project.read(file).replaceAll('\n', '\r\n') });
    project.write({ 'dbt_project.yml': project.read('dbt_project.yml').replace('staged', 'other') });
    expect(await selected(project, 'state:modified')).toEqual([]);
    expect(await selected(project, 'state:unmodified,revenue')).toEqual(['revenue']);
  });

  test.each([
    ['modified.body', 'models/marts/customers.sql', '*', 'id', ['customers']],
    ['modified.body', 'seeds/countries.csv', 'DE', 'FR', ['countries']],
    ['modified.body', 'models/marts/marts.yml', 'field: id', 'field: key', ['orders_have_customers']],
    ['modified.body', 'models/marts/marts.yml', 'expect: {rows: [{id: 1', 'expect: {rows: [{id: 2', ['keeps_rows']],
    ['modified.body', 'models/marts/marts.yml', 'dashboard', 'notebook', ['board']],
    ['modified.macros', 'macros/money.sql', ' / ', ' // ', ['stg_orders']],
    ['modified.configs', 'dbt_project.yml', 'select 1', 'select 2', MARTS],
    ['modified.configs', 'models/marts/marts.yml', 'severity: warn', 'severity: error', ['orders_have_customers']],
    ['modified.configs', 'models/sources.yml', 'count: 1', 'count: 2', ['raw.orders']],
    ['modified.relation', 'dbt_project.yml', "'marts'", "'gold'", MARTS],
    ['modified.contract', 'models/marts/marts.yml', 'integer', 'bigint', ['plans.v1', 'plans.v2', 'plans.v3']],
    ['modified.persisted_descriptions', 'models/marts/marts.yml', 'One row', 'A row', ['orders']],
  ])('%s sees an edit of %s (%s)', async (state, file, before, after, expected) => {
    const project = saved();
    project.write({ [file]: project.read(file).replace(before, after) });
    expect(await selected(project, `state:${state}`)).toEqual(expected);
    expect(await selected(project, 'state:modified')).toEqual(expected);
    expect(await selected(project, 'state:new')).toEqual([]);
  });

  test('a new model is new and modified', async () => {
    const project = saved().write({ 'models/extra.sql': 'select 1' });
    expect(await selected(project, 'state:new')).toEqual(['extra']);
    expect(await selected(project, 'state:modified')).toEqual(['extra']);
  });
});

test('results and freshness of earlier runs select', async () => {
  const loaded = (orders: string) =>
    JSON.stringify({
      results: [
        { unique_id: 'source.shop.raw.orders', max_loaded_at: orders },
        { unique_id: 'source.shop.raw.customers', max_loaded_at: '2024-01-01T00:00:00Z' },
      ],
    });
  const project = new TestProject({
    ...SHOP,
    'saved/run_results.json': JSON.stringify({ results: [{ unique_id: 'model.shop.revenue', status: 'error' }] }),
    'saved/sources.json': loaded('2024-01-01T00:00:00Z'),
    'target/sources.json': loaded('2024-01-02T00:00:00Z'),
  });
  expect(await selected(project, 'result:error+')).toEqual(['board', 'revenue']);
  expect(await selected(project, 'result:fail')).toEqual([]);
  expect(await selected(project, 'source_status:fresher')).toEqual(['raw.orders']);
});

test('finding no change is no error under strict selectors, and a changed path of a source is one', async () => {
  const sources = (path: string) => ({
    'models/sources.yml': `sources: [{name: a, tables: [{name: b, path: ${path}}]}]`,
  });
  const project = new TestProject(sources('old.csv'));
  await project.ok('parse --target-path saved');
  expect(await selected(project, 'state:modified+,source:a')).toEqual([]);
  expect(await selected(project.write(sources('new.csv')), 'state:modified')).toEqual(['a.b']);
});
