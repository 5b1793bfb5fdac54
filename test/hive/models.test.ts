import { expect, test } from 'vitest';
import { TestProject, type Files } from '../support/project.ts';
import { IN_HIVE, SHOP } from './shop.ts';

const PROJECT = JSON.stringify({ name: 'shop', start_date: '2022-06-08', end_date: '2022-06-10', models: IN_HIVE });
const shop = (files: Files = {}) => new TestProject({ 'project.yml': PROJECT, ...SHOP, ...files });
const built = (project: TestProject) =>
  JSON.parse(project.read('target/run_results.json')).results.map(({ unique_id }) => unique_id.split('.').at(-1));

test("models give Hive's results, and a corrected day rebuilds only the days that read it", async () => {
  const project = shop();
  await project.ok('check');
  await project.ok('run');
  expect(await project.values("select * exclude (dt) from {{ ref('orders') }} where id < 3 order by id")).toEqual([
    [1, 7, 3.95, 'a|b!', 'a', '138*'],
    [2, null, null, null, null, '139*'],
  ]);
  expect(await project.values("select * from {{ ref('report') }} where id = 1")).toEqual([[1, 3.5, '20220608']]);
  const totals = () => project.values("select whole::int from {{ ref('total') }} order by dt");
  expect(await totals()).toEqual([[7], [17], [18]]);

  project.write({ 'raw/2022-06-08.csv': 'id,amount,tags,phone\n1,100,z,\n' });
  const { output } = await project.ok('run --dry-run');
  expect(
    [...output.matchAll(/^2022-06-(\d+) +build +(\w+)/gm)].map(([, day, name]) => `${name} ${day}`).sort(),
  ).toEqual(['native 08', 'orders 08', 'raw 08', 'tags 08', 'tags 09', 'total 08', 'total 09', 'total 10']);
  await project.ok('run');
  expect(await totals()).toEqual([[100], [110], [111]]);
  expect(await project.values("select tag from {{ ref('tags') }} where dt = '2022-06-09' order by 1")).toEqual([
    ['b'],
    ['z'],
  ]);
  expect((await project.ok('show --select report --output json --quiet')).stdout).toContain('20220610');

  // Only to Hive is this a comment within a string.
  const saying = (word: string) => ({
    'models/hive/note.sql': `{{ config(materialized='table') }} select 'it\\'s -- ${word}' note`,
  });
  await project.write(saying('old')).ok('run');
  await project.write(saying('new')).ok('run');
  expect(built(project)).toEqual(['note']);
  expect(await project.values("from {{ ref('note') }}")).toEqual([["it's -- new"]]);
});

test("the days that a model reads are found in Hive's idioms", async () => {
  const reading = (condition: string) => `{{ config(materialized='incremental', day_column='dt') }}
    select count(*) n from {{ source('raw', 'orders') }} where ${condition}`;
  const project = shop({
    'models/hive/week.sql': reading("dt >= date_add(next_day('{{ run_date }}', 'MO'), -7)"),
    'models/hive/compact.sql': reading(`regexp_replace(dt, "-", '') = "{{ run_date.format('yyyyMMdd') }}"`),
  });
  const { output } = await project.ok('run --dry-run --select +week +compact');
  expect(output).toMatch(/^2022-06-10 +build +week .*reads raw.orders 2022-06-06 to 2022-06-10$/m);
  expect(output).toMatch(/^2022-06-10 +build +compact .*reads raw.orders 2022-06-10$/m);
});

test('compile, lineage and unit tests need nothing to be built', async () => {
  const project = shop({
    'models/tests.yml': `
unit_tests:
  - name: cuts_fractions
    model: orders
    given: [{input: "ref('cleaned')", rows: [{id: 1, whole: 2, dt: 2022-06-10}]}]
    expect: {rows: [{id: 1, whole: 2, first_tag: null}]}
  - name: cleans
    model: cleaned
    given: [{input: "source('raw', 'orders')", rows: [{amount: '2.9'}]}]
    expect: {rows: [{whole: 2, half: 1.45}]}
`,
  });
  expect((await project.ok('compile --select tags')).stdout).toContain('unnest(');
  expect((await project.ok('lineage tags.tag')).stdout).toContain('raw.orders.tags');
  expect((await project.ok('test --select test_type:unit')).output).toContain('cuts_fractions');
});

test.each([
  ['a column', "select id,\n  amout from {{ source('raw', 'orders') }}", /bad\.sql:3:3: .*amout/],
  ['a function', "select id,\n  my_udf(id) x from {{ ref('orders') }}", /bad\.sql:3:3: .*my_udf[^]*Jinja macro/],
  ['a table', 'select id\nfrom ordrs', /bad\.sql:3:6: .*ordrs/],
  ['syntax', "select id from {{ ref('orders') }}\n  where (id = ", /bad\.sql:3:/],
  ['a leak', "select\n  x from {{ source('raw', 'orders') }} lateral view explode(array(phone)) t as x", /personal/],
])('a mistake in %s is shown at its line', async (_, sql, message) => {
  const project = shop({ 'models/hive/bad.sql': `{{ config(materialized='table') }}\n${sql}` });
  for (const command of ['check', 'run --select +bad']) {
    const { code, output } = await project.wh(command);
    expect(code, output).not.toBe(0);
    expect(output).toMatch(message);
  }
});

test("a value that wh can't match stops the model, and is shown unless it may be personal", async () => {
  const failing = (from: string) => ({
    'models/hive/bad.sql': `{{ config(materialized='table') }}
      select max(cast(concat('2022-06-08 00:00:00.1234567', id) as timestamp)) t from ${from}`,
  });
  const project = shop(failing('(select 8 id) t'));
  expect((await project.wh('run --select bad')).output).toMatch(
    /bad\.sql.*error: wh keeps .* is 2022-06-08 00:00:00.12345678/,
  );
  const { output } = await project.write(failing("{{ source('raw', 'orders') }}")).wh('run --select +bad');
  expect(output).toContain('wh keeps timestamps to the microsecond');
  expect(output).not.toContain('00.1234567');
});

test("the library's macros give in HiveQL what they give in DuckDB's SQL", async () => {
  const calls = [
    "mask_name('s')",
    "mask_email('s')",
    "mask_middle('s')",
    "mask_id_card('id')",
    `mask_hash('s', "it's a \\\\ salt")`,
    "split_text('s', '.')",
    "regex_capture('s', '(\\\\w+)@')",
    "get_json_object('j', '$.a[1]')",
    "parse_url('u', 'QUERY', 'q')",
    "text_to_integer('n')",
    "epoch_ms_to_local('1592121909123', 'Asia/Shanghai')",
    "named_struct(['s', 'n'])",
  ];
  const select = `select ${calls.map((call, at) => `{{ ${call} }} as c${at}`).join(', ')} from (
    select 'ann@shop.example' s, '11010519491231002X' id, '{"a": [1, 2]}' j, 'http://h/p?q=1' u, '8.5' n) t`;
  const project = new TestProject({
    'models/ours.sql': select,
    'models/theirs.sql': `{{ config(dialect='hive', materialized='table') }} ${select}`,
  });
  await project.ok('run');
  expect(await project.rows("from {{ ref('theirs') }}")).toEqual(await project.rows("from {{ ref('ours') }}"));
});

test("a macro of the project's may have a version for HiveQL alone", async () => {
  const macros = (sql: string) => ({
    'macros/m.sql': `{% macro first(list) %}{{ adapter.dispatch('first')(list) }}{% endmacro %}
      {% macro hive__first(list) %}${sql}{% endmacro %}`,
  });
  const project = new TestProject({
    'models/a.sql': `{{ config(dialect='hive', materialized='table') }} select {{ first("array('a', 'b')") }} x`,
  });
  await project.write(macros('{{ list }}[0]')).ok('run');
  expect(await project.values("from {{ ref('a') }}")).toEqual([['a']]);
  await project.ok('check');
  expect((await project.write(macros('{{ list }}[nothing]')).wh('check')).output).toContain('no column nothing');
});

test('a template may query the warehouse, name a table by hand, and read a file', async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\nmodels: {+dialect: hive, +materialized: table}',
    'models/raw.yml': 'sources: [{name: raw, tables: [{name: f, config: {external_location: f.csv}}]}]',
    'f.csv': 'n\n4\n',
    'models/a.sql': "{{ config(dialect='native') }} select 5 as n",
    'models/b.sql': `{% set query = 'select max(n) from ' ~ ref('a') %}
      {% set most = run_query(query).rows[0][0] if execute else 0 %}
      select {{ most }} + n n from {{ source('raw', 'f') }}`,
    'models/c.sql': `select concat(n, 'it\\'s') n from main.b`,
  });
  await project.ok('run');
  expect(await project.values("from {{ ref('c') }}")).toEqual([["9it's"]]);
  await project.write({ 'f.csv': 'n\n40\n' }).ok('run');
  expect(await project.values("from {{ ref('c') }}")).toEqual([["45it's"]]);
});

test('what only wh can compute may be stored in a table, and not in a view', async () => {
  const select = "select regexp_replace(s, '(?<=a)b', '-') s from (select 'abb' s) t";
  const project = new TestProject({ 'models/a.sql': `{{ config(dialect='hive', materialized='view') }} ${select}` });
  expect((await project.wh('run')).output).toContain("materialized='table'");
  await project.write({ 'models/a.sql': `{{ config(dialect='hive', materialized='table') }} ${select}` }).ok('run');
  expect(await project.values("from {{ ref('a') }}")).toEqual([['a-b']]);
});

test('rows of an undated source are picked by a date in HiveQL', async () => {
  const project = new TestProject({
    'project.yml': 'name: shop\nstart_date: 2022-06-08\nend_date: 2022-06-09',
    'models/raw.yml': 'sources: [{name: raw, tables: [{name: f, path: f.csv}]}]',
    'f.csv': 'seconds\n1654650000\n1654740000\n',
    'models/a.sql': `{{ config(dialect='hive', materialized='incremental', day_column='dt') }}
      select count(*) n from {{ source('raw', 'f') }} where from_unixtime(\`seconds\`, "yyyy-MM-dd") = '{{ run_date }}'`,
  });
  await project.ok('run');
  await project.write({ 'f.csv': 'seconds\n1654650000\n1654740000\n1654650001\n' }).ok('run');
  expect(await project.values("select n::int from {{ ref('a') }} order by dt")).toEqual([[2], [1]]);
});
