import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { asText, macroCases, shownRows } from './cases.ts';

const project = new TestProject({ 'project.yml': 'name: shop\ntimezone: Asia/Shanghai\n' });

test.each(macroCases)('$name', async ({ sql, rows }) => {
  const { stdout } = await project.ok('show --output json --limit -1 --quiet --inline', sql);
  expect(asText(shownRows(stdout).map(Object.values))).toEqual(asText(rows));
});

test.each([
  ["get_json_object('x', \"'$.a'\")", 'not a JSON path'],
  ["parse_url('x', 'PORT')", 'no part PORT'],
  ["parse_url('x', 'HOST', 'a')", 'only with the part QUERY'],
  ["mask_hash('x')", 'needs a salt'],
  ["long_table_unpivot('t', 'id', [])", 'at least one column'],
  ["long_table_unpivot('t', 'id', ['a'], master='m', master_key=['a', 'b'])", 'as many columns'],
])('%s is refused at the line of the call', async (call, cause) => {
  const { code, stderr } = await new TestProject({ 'models/m.sql': `select\n{{ ${call} }}` }).wh('compile');
  expect(code).toBe(2);
  expect(stderr).toMatch(new RegExp(`models/m.sql:2:.*${cause}`));
});

test("a project's macro takes the place of the library's, which keeps calling its own", async () => {
  const own = new TestProject({
    'macros/own.sql': "{% macro mask_name(x) %}'hidden'{% endmacro %} {% macro mask_middle(x) %}'mine'{% endmacro %}",
  });
  expect(await own.values(`select {{ mask_name('1') }} as a, {{ mask_id_card("'000000900101001'") }} as b`)).toEqual([
    ['hidden', '000000******001'],
  ]);
});

test('scd2_merge in a model finds its columns and day by itself', async () => {
  const own = new TestProject({
    'project.yml': 'name: shop\nstart_date: 2022-06-09\nend_date: 2022-06-09\n',
    'models/history.sql':
      "select 1 as id, 'a' as level, date '2022-06-01' as start_date, date '9999-12-31' as end_date",
    'models/changes.sql': "select 1 as id, 'b' as level",
    'models/merged.sql': "{{ config(materialized='table') }} {{ scd2_merge(ref('history'), ref('changes'), 'id') }}",
  });
  await own.ok('run');
  expect(await own.values("select * from {{ ref('merged') }} order by start_date")).toEqual([
    [1, 'a', '2022-06-01', '2022-06-08'],
    [1, 'b', '2022-06-09', '9999-12-31'],
  ]);
});
