import { expect, test } from 'vitest';
import { dbtProject } from './project.ts';

test.each([
  ['meta: {external_location: "data/{name}.csv"}', "'data/users.csv'"],
  [`config: {external_location: "read_csv('{schema}')"}`, "read_csv('raw')"],
  ['config: {external_location: "%(identifier)s%%", formatter: oldstyle}', "'users%'"],
  ['meta: {external_location: "f({a: $name}, ${dir})", formatter: template, dir: x}', 'f({a: users}, x)'],
])('external_location: %s', async (setting, expected) => {
  const project = dbtProject({ 'models/sources.yml': `sources: [{name: raw, ${setting}, tables: [{name: users}]}]` });
  expect((await project.ok('compile --inline', "{{ source('raw', 'users') }}")).stdout.trim()).toBe(expected);
});

test("source freshness reads a time without a zone on the project's clock", async () => {
  const limits = 'freshness: {warn_after: {count: 2, period: hour}, error_after: {count: 4, period: hour}}';
  const loaded = (hours: number) => `loaded_at_query: "select (now() - interval ${hours} hour)::timestamp"`;
  const project = dbtProject(
    {
      'models/sources.yml': `
sources:
  - name: raw
    config: {${limits}}
    tables:
      - {name: fresh, config: {${loaded(1)}}}
      - {name: late, config: {${loaded(3)}}}
      - {name: stale, config: {${loaded(5)}}}
      - {name: unsaid}`,
    },
    'timezone: Asia/Shanghai',
  );
  const { code, output } = await project.wh('source freshness');
  expect(code).toBe(1);
  expect(output).toMatch(/late +raw\.late +loaded 3 h 0 min ago/);
  expect(output).toContain('Add loaded_at_field or loaded_at_query.');
  expect(JSON.parse(project.read('target/sources.json')).results).toMatchObject([
    { unique_id: 'source.shop.raw.fresh', status: 'pass', max_loaded_at_time_ago_in_s: expect.closeTo(3600, -2) },
    { status: 'warn' },
    { status: 'error' },
    { status: 'runtime error' },
  ]);
  await project.ok('source freshness --select source:raw.late');
  expect((await project.wh('source freshness --select source:raw.late --warn-error')).code).toBe(1);
});
