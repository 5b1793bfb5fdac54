import { expect, test } from 'vitest';
import { failedNight, shop } from '../site/support.ts';
import { TestProject } from '../support/project.ts';
import { heading, rowsOf, tilesOf, visitGenerated } from './site-browser.ts';

test('a failed night is told as the terminal tells it, and its test stays failed while its day does', async () => {
  const project = new TestProject(failedNight);
  const { stdout } = await project.wh('run --to 2024-02-01');
  expect(stdout).toContain('8 built, 1 failed, 4 skipped; tests: 5 passed, 1 failed.');
  let page = await visitGenerated(project, 'run');
  expect(await tilesOf(page)).toEqual({
    built: 8,
    failed: 1,
    skipped: 4,
    'tests passed': 5,
    'tests warned': 0,
    'tests failed': 1,
  });
  expect((await rowsOf(page, 'Failures and warnings')).map((row) => row.slice(0, 3))).toEqual([
    ['orders', '2024-01-31', 'failed not published, because a test failed'],
    ['not_null_orders_id', '2024-01-31', 'failed 2 rows'],
  ]);
  const skipped = (await rowsOf(page, 'Skipped')).map((row) => row.join(' ').trim());
  expect(skipped.sort()).toEqual(
    ['revenue ', 'today 2024-01-31', 'week 2024-01-31', 'week 2024-02-01'].map(
      (step) => `${step} skipped orders failed on 2024-01-31`,
    ),
  );
  expect(await page.locator('main').innerText()).not.toMatch(/\berror\b/);

  // Neither a later day that passes nor the loss of the target folder changes what is known of that day.
  await project.ok('run --date 2024-02-02 -s +today');
  project.write({ target: null });
  page = await visitGenerated(project, 'days');
  const causes = await rowsOf(page, 'Causes');
  expect(causes[0]).toEqual([
    'orders',
    '2024-01-31',
    'failed',
    'not published, because a test failed: not_null_orders_id',
  ]);
  expect(causes).toContainEqual(['today', '2024-01-31', 'missing', 'skipped, because orders failed on 2024-01-31']);
  expect(causes).toContainEqual([
    'week',
    '2024-01-31 to 2024-02-01',
    'missing',
    'skipped, because orders failed on 2024-01-31',
  ]);
  expect(causes).toContainEqual(['revenue', '', 'missing', 'skipped, because orders failed on 2024-01-31']);
  const status = (await project.ok('status')).stdout;
  for (const [, , , cause] of causes) expect(status).toContain(cause);

  await page.getByRole('region', { name: 'Causes' }).getByRole('link', { name: 'orders' }).click();
  await heading(page, 'orders');
  expect((await rowsOf(page, 'Tests'))[0][2]).toBe(
    'failed 2 rows for 2024-01-31 failed: 2024-01-31 passed: 2024-01-30, 2024-02-01 to 2024-02-02',
  );

  await project.write({ 'feeds/2024-01-31.csv': shop['feeds/2024-01-31.csv'] }).ok('run');
  page = await visitGenerated(project, 'node?id=model.shop.orders');
  expect((await rowsOf(page, 'Tests'))[0][2]).toBe('passed passed: 2024-01-30 to 2024-02-02');
});

test('archived, older and stale days have their causes, and a model its window', async () => {
  const project = new TestProject({ ...failedNight, ...shop });
  await project.ok('run');
  project.write({
    'feeds/2024-01-30.csv': null,
    'feeds/2024-02-01.csv': 'id,phone,amount\n3,13800000002,70\n',
    'models/report/today.sql': failedNight['models/report/today.sql'].replace('count(*)', 'count(id)'),
  });
  const page = await visitGenerated(project, 'node?id=source.shop.raw.orders');
  const causes = () =>
    page
      .locator('.causes tbody tr')
      .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  expect(await causes()).toEqual([
    ['2024-02-01', 'stale', 'its files changed'],
    ['2024-01-30', 'archived', 'archived, since files are gone: feeds/2024-01-30.csv'],
  ]);
  await page.getByRole('img', { name: '2024-01-30: archived' }).waitFor();

  const sidebar = page.getByRole('navigation', { name: 'Layers' });
  await sidebar.getByRole('link', { name: 'today' }).click();
  await heading(page, 'today');
  expect(await causes()).toEqual([
    ['2024-02-01', 'stale', 'orders 2024-02-01 is newer'],
    ['2024-02-02', 'stale', 'its code changed'],
    ['2024-01-30 to 2024-01-31', 'older code', 'its code changed'],
  ]);
  expect(await rowsOf(page, 'Window of days')).toEqual([['orders', 'the same day', '2024-02-02']]);

  await sidebar.getByRole('link', { name: 'week' }).click();
  await heading(page, 'week');
  expect(await rowsOf(page, 'Window of days')).toEqual([['orders', 'the last 7 days', '2024-01-27 to 2024-02-02']]);
  expect((await project.ok('run --dry-run')).stdout).toContain('reads main.orders 2024-01-27 to 2024-02-02');
});

test('an environment is shown with how it differs from production, until production moves on', async () => {
  const model = (columns: string) => ({
    'models/prices.sql': `{{ config(materialized='table') }} select id, ${columns} from range(3) t(id)`,
  });
  const project = new TestProject(model('7 as price'));
  await project.ok('run');
  await project.write(model('if(id = 0, 9, 7) as price, 1 as tax')).ok('run --env dev');
  let page = await visitGenerated(project, 'environments');
  expect(await rowsOf(page, 'dev')).toEqual([['prices', 'all', '1 added, 1 removed', 'tax added']]);
  await project.write(model('8 as price')).ok('run');
  page = await visitGenerated(project, 'environments');
  expect(await page.locator('main').innerText()).toContain('Production has moved on');
});
