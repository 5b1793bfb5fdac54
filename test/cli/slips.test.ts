import { expect, test } from 'vitest';
import { asDbt } from '../compile/compiled.ts';
import { TestProject, type Files } from '../support/project.ts';

const SOURCE = (column: string) => `sources:
  - name: ods
    tables:
      - name: users
        columns:
          - {name: phone, ${column}}
`;

/** What a command says of each file, as `code: hint`. */
async function findings(files: Files, call: string) {
  const { output } = await new TestProject(files).wh(`${call} --log-format json`);
  const found: Record<string, string> = {};
  JSON.parse(`[${output.trim().split('\n').join(',')}]`, (_, value) => {
    if (value?.file && value.code) found[value.file] ??= `${value.code}: ${value.hint}`;
    return value;
  });
  return found;
}

async function expectHints(cases: readonly (readonly [string, string])[], call: string, more: Files = {}) {
  const files = Object.fromEntries(cases.map(([sql], index) => [`models/m${index}.sql`, sql]));
  const found = await findings({ ...files, ...more }, call);
  for (const [index, [sql, hint]] of cases.entries()) expect.soft(found[`models/m${index}.sql`], sql).toContain(hint);
}

const HIVE_HABITS = [
  ['select `a` from (select 1 as a)', 'not in backticks'],
  ['select 甲，乙 from (select 1 as 甲, 2 as 乙)', 'SQL reads ， as part of a name'],
  ["select * from ref('other')", 'write {{ ref(...) }}'],
  ["select get_json_object('{}', '$.a') as a", 'write {{ get_json_object(...) }}'],
  ['select NVL(1, 2) as a', 'coalesce'],
  ["select date_sub('2024-03-01', 1) as a", 'cast(a as date) - n'],
  ['select a from (select 1) t lateral view explode([1]) e as a', 'in the select list'],
  ['select a from (select 1 as a) t distribute by a', 'Leave this clause out'],
  ['set hive.exec.dynamic.partition=true;\nselect 1 as a', 'A model is one select'],
  ['insert overwrite table t select 1 as a', 'A model is one select'],
  ["select * from {{ as_of('t') }}", 'Put brackets around'],
  ['select a from (select \'x\' as a) where a = "paid"', 'single quotes'],
] as const;

test.each(['run', 'check'])('%s says what to write in place of a habit from Hive', (call) =>
  expectHints(HIVE_HABITS, call),
);

test('a run explains a day that is not written as a date', () =>
  expectHints(
    [
      ["{{ config(materialized='table') }} select cast('20240301' as date) as a", 'Write a date as 2022-06-08'],
      ["{{ config(materialized='table') }} select current_date = 2024-03-01 as a", 'A day without quotes'],
    ],
    'run',
  ));

test('a name with a Chinese comma in it is one fault', async () => {
  const { output } = await new TestProject({ 'models/a.sql': 'select 甲，乙 from (select 1 as 甲)' }).wh('check');
  expect(output).toContain('1 error');
});

test('a slip in Jinja that would be valid and wrong is refused, and the others name their fix', () =>
  expectHints(
    [
      ['{{ config(materialized=table) }} select 1', "quotes around text: 'table'"],
      ["{{ config(tags=['a', daily]) }} select 1", "quotes around text: 'daily'"],
      ['select {% if is_first_day %} 1 {% endif %}', 'Write is_first_day()'],
      ['select {{ 1 if not is_incremental else 2 }}', 'Write is_incremental()'],
      ['select {{ mask_phone(联系人手机号码) }}', 'put quotes around it'],
      ["{{ config(alias='a'，tags='b') }}", 'Type , in its place'],
      ['{{ config(alias=‘a’) }}', "Type ' in its place"],
      ["select * from {{ ref('users') }}", "source('ods', 'users')"],
      ["select * from {{ ref('ods.users') }}", "source('ods', 'users')"],
    ],
    'parse',
    { 'models/s.yml': SOURCE('') },
  ));

test('a day that SQL would read as something else is a warning', () =>
  expectHints(
    [
      ["select '$do_date' as day", 'shell-variable'],
      ["select 'dt=${hiveconf:day}' as day", 'shell-variable'],
      ['select * from ${APP}.t', 'shell-variable'],
      ['select {{ run_date }} as day', "unquoted-day: Write '{{ run_date }}'"],
      ["select '{{ run_date.format('yyyy') }}' -- it's\nwhere dt > {{ run_date - 7 }}", 'unquoted-day'],
    ],
    'parse',
  ));

test('what only resembles those slips passes, and a dbt project keeps to dbt', async () => {
  const fine = `{{ config(alias='b' if false) }}{% set day %}{{ run_date }}{% endset %}
    -- was '$do_date'
    select '$.a', '$1', 'a$', 'from, {{ run_date }}', '\${{ 5 }}', {{ run_date.year }}, '{"a": 1}', '{{ run_date }}'`;
  const column = SOURCE('meta: {pid: 1, pii_note: a}');
  expect(await findings({ 'models/a.sql': fine, 'models/s.yml': column }, 'parse')).toEqual({});

  const loose = "{{ config(alias=nothing) }} select '$day' {% if is_incremental %} as a {% endif %}";
  const files = { 'models/a.sql': loose, 'models/b.hql': '', 'models/s.yml': SOURCE('meta: {PII: a}') };
  expect(await findings({ ...asDbt(), ...files }, 'parse')).toEqual({});
});

test.each([
  [SOURCE('meta: {PII: phone}'), 'Did you mean "pii"?'],
  [SOURCE('config: {meta: {ppi: phone}}'), 'Did you mean "pii"?'],
  [SOURCE('meta: {pii:phone}'), 'a plain colon and a space'],
  [SOURCE('pii: phone'), 'Put it under "meta:"'],
  [SOURCE('data_type: decimal(10,2)'), 'a comma ends a value'],
  [SOURCE('description: "D:\\data"'), 'write \\ twice'],
  [SOURCE('').replace('name: ods', 'name：ods'), 'only looks like a plain one'],
])('a slip in YAML names its fix: %#', async (yaml, hint) => {
  expect((await findings({ 'models/s.yml': yaml }, 'parse'))['models/s.yml']).toContain(hint);
});

test('a file that is passed over for its extension is mentioned, unless it is ignored', async () => {
  const names = ['models/a.hql', 'models/b.sql.txt', 'seeds/c.xls'];
  const files = Object.fromEntries([...names, 'models/old/d.hql', 'models/notes.txt'].map((name) => [name, 'x']));
  expect(Object.keys(await findings({ ...files, '.dbtignore': 'old/' }, 'parse'))).toEqual(names);
});

test('a model or a day without its flag is answered with the flag', async () => {
  const project = new TestProject();
  expect(await project.wh('run orders')).toMatchObject({ code: 2, stderr: expect.stringContaining('--select orders') });
  expect((await project.wh('run 2024-03-01')).stderr).toContain('--date 2024-03-01');
});
