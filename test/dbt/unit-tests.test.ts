import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';

const PROJECT = 'name: shop\nstart_date: 2022-06-08\nend_date: 2022-06-11\n';

const SOURCES = `
sources:
  - name: raw
    tables:
      - name: users
        path: "feeds/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: integer}
          - {name: city, data_type: varchar}
          - {name: seq, data_type: integer}
          - {name: gone, data_type: boolean}
`;

const OF_DAY = "from {{ source('raw', 'users') }} where dt = '{{ run_date }}'";

function projectWith(model: string, unitTest: string) {
  return new TestProject({
    'project.yml': PROJECT,
    'models/sources.yml': SOURCES,
    'models/subject.sql': model,
    'models/tests.yml': `unit_tests:\n  - name: works\n    model: subject\n${unitTest}`,
  });
}

test('a daily model is tested on a chosen day, with nothing built or loaded', async () => {
  const project = projectWith(
    `{{ config(materialized='incremental', day_column='dt') }}
    select count(*) {% if is_incremental() %} + (select max(total) from {{ this }}) {% endif %} as total ${OF_DAY}`,
    `
    overrides: {macros: {run_date: 2022-06-09}}
    given:
      - input: source('raw', 'users')
        rows: [{id: 1}, {id: 2}, {id: 3, dt: 2022-06-08}]
      - input: this
        rows: [{total: 10, dt: 2022-06-08}]
    expect:
      rows: [{total: 12, dt: 2022-06-09}]`,
  );
  expect((await project.ok('test')).output).toContain('works');
  expect(await project.values("select count(*) from duckdb_tables() where schema_name <> '_wh'")).toEqual([[0]]);
});

test.each([
  ['{run_date: 20220608}', true],
  ['{run_date: 2022-06-09}', false],
  ['{run_date: 2022-06-09, is_first_day: true}', true],
])('with %s, is_first_day() is %s', async (macros, isFirst) => {
  const project = projectWith(
    'select {{ is_first_day() }} as is_first',
    `    overrides: {macros: ${macros}}\n    given: []\n    expect: {rows: [{is_first: ${isFirst}}]}`,
  );
  expect((await project.ok('test')).output).toContain('works');
});

const HISTORY = `
      - input: this
        rows:
          - {id: 1, city: Oslo, start_date: 2022-06-08, end_date: 9999-12-31}
          - {id: 2, city: Rome, start_date: 2022-06-08, end_date: 9999-12-31}
          - {id: 3, city: Bern, start_date: 2022-06-08, end_date: 9999-12-31}`;

const HISTORY_AFTER = `
    expect:
      format: csv
      rows: |
        id,city,start_date,end_date
        1,Oslo,2022-06-08,2022-06-09
        1,Riga,2022-06-10,9999-12-31
        2,Rome,2022-06-08,2022-06-09
        3,Bern,2022-06-08,9999-12-31`;

test.each([
  [
    "strategy='changes', order_by='seq', deleted_flag='gone') }} select id, city, seq, gone",
    '[{id: 1, city: Lima, seq: 1}, {id: 1, city: Riga, seq: 2}, {id: 2, gone: true}]',
  ],
  ["strategy='full') }} select id, city", '[{id: 1, city: Riga}, {id: 3, city: Bern}]'],
])('expected rows with dates are the history after the day: %s', async (settings, rows) => {
  const project = projectWith(
    `{{ config(materialized='snapshot', unique_key='id', ${settings} ${OF_DAY}`,
    `
    overrides: {macros: {run_date: 2022-06-10}}
    given:
      - {input: "source('raw', 'users')", rows: ${rows}}${HISTORY}${HISTORY_AFTER}`,
  );
  await project.ok('test');
  project.write({ 'models/tests.yml': project.read('models/tests.yml').replace('1,Riga', '1,Lima') });
  expect((await project.wh('test')).code).toBe(1);
});

test("expected rows without dates are the snapshot's select", async () => {
  const project = projectWith(
    `{{ config(materialized='snapshot', unique_key='id', strategy='full') }} select id, upper(city) as city ${OF_DAY}`,
    `
    given: [{input: "source('raw', 'users')", rows: [{id: 1, city: Oslo}]}]
    expect: {rows: [{id: 1, city: OSLO}]}`,
  );
  expect((await project.ok('test')).output).toContain('works');
});

test('a failure shows the rows that differ', async () => {
  const project = projectWith(
    `select id, city ${OF_DAY}`,
    `
    given: [{input: "source('raw', 'users')", rows: [{id: 1, city: Oslo}, {id: 2, city: ""}]}]
    expect: {rows: [{id: 1, city: Oslo}, {id: 2, city: null}]}`,
  );
  const { code, output } = await project.wh('test');
  expect(code).toBe(1);
  expect(output).toMatch(/- +2 +NULL\n *\+ +2 +""/);
  expect(output).not.toContain('Oslo');
});

test.each([
  ['    given: []\n    expect: {rows: []}', /tests\.yml:4.*reads raw\.users, which works doesn't give/],
  [
    `    given: [{input: "source('raw', 'users')", rows: [{citty: x}]}]\n    expect: {rows: []}`,
    /no column "citty"[^]*Did you mean "city"/,
  ],
  ['    overrides: {macros: {run_date: soon}}\n    given: []\n    expect: {rows: []}', /tests\.yml:4.*isn't a day/],
  [
    `    given: [{input: "source('raw', 'users')", format: csv, rows: "city, id\\nOslo,x1"}]\n    expect: {rows: []}`,
    /tests\.yml:4.*These rows can't be read.*x1/,
  ],
])('a wrong unit test is explained: %#', async (unitTest, message) => {
  const { code, output } = await projectWith(`select id ${OF_DAY}`, unitTest).wh('test');
  expect(code).toBe(1);
  expect(output).toMatch(message);
});
