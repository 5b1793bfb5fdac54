import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, TestProject, wh } from '../support/project.ts';

const emptyFolder = () => new TestProject({ 'project.yml': null });

test('a new project runs, tests, checks and documents itself without a warning', async () => {
  const project = emptyFolder().write({ 'package.json': '{}' });
  await project.ok('init');
  for (const call of ['check', 'run', 'test', 'check', 'docs generate']) {
    expect((await project.ok(call)).output).not.toMatch(/warn/i);
  }

  expect(existsSync(project.path('target/index.html'))).toBe(true);
  expect(project.read('.gitignore')).toContain('*.duckdb');
  expect(
    await project.values("select * from {{ ref('customers') }} where customer_id = 2 order by start_date"),
  ).toEqual([
    [2, 'B*', '139*', '*@example.org', 'Chengdu', '2024-03-01', '2024-03-01'],
    [2, 'B*', '139*', '*@example.org', 'Xiamen', '2024-03-02', '9999-12-31'],
  ]);
  expect(
    await project.values(
      "select attr_key, attr_value from {{ ref('customer_features') }} where customer_id = 3 and dt = '2024-03-03' order by 1",
    ),
  ).toEqual([
    ['order_amount', '37.25'],
    ['order_count', '2'],
  ]);
});

test('each YAML file names a schema that the project holds, and --schemas renews them', async () => {
  const project = emptyFolder();
  await project.ok('init');
  await project.write({ '.schemas/project.schema.json': '{}' }).ok('init --schemas');
  for (const [file, name] of [
    ['project.yml', 'project'],
    ['models/models.yml', 'properties'],
    ['models/sources.yml', 'properties'],
  ]) {
    const [, named] = /^# yaml-language-server: \$schema=(.+)/.exec(project.read(file))!;
    expect(project.read(join(file, '..', named))).toBe(
      readFileSync(join(repository, `schemas/${name}.schema.json`), 'utf8'),
    );
  }
  expect((await emptyFolder().wh('init --schemas')).code).toBe(2);
});

test('corrections go as its README says', async () => {
  const project = emptyFolder();
  await project.ok('init');
  await project.ok('run');
  const feed = 'feeds/orders/dt=2024-03-02/orders.csv';
  const amount = "select order_amount from {{ ref('daily_orders') }} where dt = '2024-03-02' and customer_id = 2";

  const { output } = await project.write({ [feed]: project.read(feed).replace('64.50', '60.00') }).ok('run');
  expect(output).not.toMatch(/2024-03-0[13]/);
  expect(await project.values(amount)).toEqual([[60]]);

  expect((await project.write({ [feed]: project.read(feed).replace('60.00', '-1') }).wh('run')).code).toBe(1);
  expect(await project.values(amount)).toEqual([[60]]);
});

test.each([
  ['shop', 'shop'],
  ['my-shop 2', 'my_shop_2'],
  ['2024', 'project_2024'],
  ['wh', 'project_wh'],
  ['true', 'true'],
  ['nested/商店', '商店'],
])('the folder %s names the project %s', async (folder, name) => {
  const parent = emptyFolder();
  await parent.ok('init', folder);
  const { stdout } = await wh([
    'ls',
    '--select',
    'daily_orders',
    '--resource-type',
    'model',
    '--project-dir',
    parent.path(folder),
  ]);
  expect(stdout).toBe(`${name}.daily_orders\n`);
});

test('nothing that exists is overwritten', async () => {
  const parent = emptyFolder().write({ 'shop/README.md': 'mine', notes: 'mine' });
  expect(await parent.wh('init shop')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already holds README.md'),
  });
  expect((await parent.wh('init notes')).code).toBe(2);
  expect([parent.read('shop/README.md'), parent.read('notes')]).toEqual(['mine', 'mine']);
});
