import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { SHOP } from './shop.ts';

const lines = (text: string) => text.split('\n').filter((line) => line !== '');

describe('a dbt project', () => {
  const shop = new TestProject(SHOP);
  // What dbt-core 1.11.7 printed for each call.
  const listings: Record<string, string[]> = JSON.parse(
    readFileSync(new URL('../fixtures/selection/listings.json', import.meta.url), 'utf8'),
  );

  const likeDbt = new TestProject({
    ...SHOP,
    'dbt_project.yml': `${String(SHOP['dbt_project.yml'])}\nflags: {strict_selectors: false}`,
  });

  test.each(Object.entries(listings))('%s', async (call, expected) => {
    expect(lines((await likeDbt.ok(call)).stdout)).toEqual(expected);
  });

  test('without strict_selectors, a name that matches nothing only warns', async () => {
    const { stdout, stderr } = await likeDbt.ok('ls --output name -s ordrs countries');
    expect(stdout).toBe('countries\n');
    expect(stderr).toContain('Did you mean "orders"?');
  });

  test.each([
    ['run -s ordrs countries', 2],
    ['run -s models/nowhere', 2],
    ['ls -s source:nothing+', 2],
    ['ls -s tag:nothing', 0],
    ['ls -s config.materialized:nothing', 0],
    ['ls -s orders,countries', 0],
    ['ls --exclude ordrs', 0],
  ])('by default, %s exits %i', async (call, code) => {
    const result = await shop.wh(call);
    expect([result.code, result.stderr]).toEqual([code, expect.stringContaining('matches nothing')]);
  });

  test('JSON has one object a line', async () => {
    const { stdout } = await shop.ok('ls -s revenue --output json');
    expect(JSON.parse(stdout)).toMatchObject({
      unique_id: 'model.shop.revenue',
      depends_on: { nodes: ['model.shop.orders', 'model.shop.customers'] },
    });
    const keyed = await shop.ok('ls -s revenue --output-keys name config.materialized');
    expect(JSON.parse(keyed.stdout)).toEqual({ name: 'revenue', 'config.materialized': 'table' });
  });

  test('every line that ls prints selects its node', async () => {
    for (const selector of lines((await shop.ok('ls')).stdout)) {
      expect(lines((await shop.ok('ls --indirect-selection empty -s', selector)).stdout)).toContain(selector);
    }
  });

  test("dbt's environment variables count", async () => {
    const project = new TestProject(SHOP);
    project.env = { DBT_INDIRECT_SELECTION: 'empty', DBT_EXCLUDE_RESOURCE_TYPES: 'source' };
    expect(lines((await project.ok('ls --output name -s +orders')).stdout)).toEqual(['orders', 'stg_orders']);
  });
});

describe('a wh project', () => {
  const files = {
    'models/dwd/shop/clicks.sql': "select * from {{ source('app', 'events') }}",
    'models/dim/dim_user.sql': "{{ config(tags='nightly') }} select 1 as id",
    'models/rpt/report.sql': "select * from {{ ref('dim_user') }}, {{ ref('clicks') }}",
    'models/sources.yml': 'sources: [{name: app, tables: [{name: events}]}]',
  };
  const project = new TestProject(files);
  const names = async (args: string, from = project) =>
    lines((await from.ok(`ls --output name ${args}`.trim())).stdout);

  test.each([
    ['dim+', ['dim_user', 'report']],
    ['dim_*', ['dim_user']],
    ['cl[a-j]cks', ['clicks']],
    ['app.events+1', ['clicks', 'app.events']],
    ['./models/dim/', ['dim_user']],
    ['dim --exclude test_type:unit', ['dim_user']],
  ])('%s', async (selector, expected) => {
    expect(await names(`-s ${selector}`)).toEqual(expected);
  });

  test('a bare word is a folder at any depth, and a path may be absolute', async () => {
    const nested = new TestProject({ 'models/a/deep/x.sql': 'select 1', 'models/y.sql': 'select 1' });
    expect(await names('-s deep', nested)).toEqual(['x']);
    expect(await names(`-s ${nested.path('models/y.sql')}`, nested)).toEqual(['y']);
  });

  test.each([
    ['-s dim_usr+', 'Did you mean "dim_user+"?'],
    ['-s report tag:nighlty', 'Did you mean "tag:nightly"?'],
    ['-s models/dmi', 'Did you mean "models/dim"?'],
    ['-s source:app.evnts', 'Did you mean "source:app.events"?'],
    ['--exclude reprot', 'Did you mean "report"?'],
    ['-s dim,rpt', 'A comma selects what both sides match'],
    ['-s dim, rpt', 'Write no space around a comma'],
    ['-s tga:nightly', 'Did you mean "tag"?'],
    ['-s @dim+', 'has both "@" and a final "+"'],
    ['-s [z-a]', 'matches nothing'],
    ['-s test_type:nope', 'Choose from generic'],
    ['--resource-type modle', 'Did you mean "model"?'],
    ['--selector nightly', 'has no selector "nightly"'],
    ['-s state:modified', '--state'],
    ['-s state:new --state nowhere', 'manifest.json'],
  ])('%s is refused', async (args, message) => {
    const { code, stdout, stderr } = await project.wh(`ls ${args}`);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain(message);
  });

  test("an empty --select, as from an unset shell variable, doesn't select everything", async () => {
    expect((await project.wh('ls -s', '')).code).toBe(2);
  });

  test('the default selector applies only when nothing else is asked for', async () => {
    const chosen = new TestProject({
      ...files,
      'selectors.yml': 'selectors: [{name: main, default: true, definition: "dim rpt"}]',
    });
    expect(await names('', chosen)).toEqual(['dim_user', 'report']);
    expect(await names('-s clicks', chosen)).toEqual(['clicks']);
    expect(await names('--selector main --exclude rpt', chosen)).toEqual(['dim_user']);
  });

  test.each([
    ['{method: tag, value: nightly, parnts: true}', 'Did you mean "parents"?'],
    ['{method: tag, value: nigthly}', 'Did you mean "tag:nightly"?'],
    ['{method: selector, value: main}', 'main -> main'],
    ['{union: dim}', '"union" must be a list'],
    ['{method: tag}', 'needs a "method" and one "value"'],
  ])('the definition %s is refused at its line', async (definition, message) => {
    const faulty = new TestProject({
      ...files,
      'selectors.yml': `selectors:\n  - name: main\n    definition: ${definition}`,
    });
    const { code, stderr } = await faulty.wh('ls --selector main');
    expect(code).toBe(2);
    expect(stderr).toContain(message);
    expect(stderr).toContain('selectors.yml:3');
  });
});
