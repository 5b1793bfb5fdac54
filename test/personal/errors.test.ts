import { describe, expect, test } from 'vitest';
import type { Files } from '../support/project.ts';
import { ALLOWED, artifactsWith, DAILY, PHONE, table, users } from './support.ts';

describe('an error of the database', () => {
  /** A condition that fails on the personal value, and what is still said of it. */
  const FAILING = {
    cast: ['phone::bigint > 0', 'Conversion error: Could not convert string (hidden) to INT64'],
    date: ["phone::date > '2024-01-01'", 'date field value out of range: (hidden)'],
    time: ["strptime(phone, '%Y') is null", 'Could not parse string'],
    json: ["phone ->> 'a' is null", 'Malformed JSON'],
    overflow: ['left(phone, 11)::bigint * 9000000000 % 7 = 1', 'Overflow in multiplication of INT64'],
    narrow: ['left(phone, 11)::bigint::int % 7 = 1', 'out of range for the destination type INT32'],
    raised: ["error('Bad number: ' || phone) is null", 'Bad number: (hidden)'],
    zone: ["timezone(phone, timestamp '2024-01-01') is null", 'Not implemented error'],
  };
  const project = users({
    ...Object.fromEntries(
      Object.entries(FAILING).map(([name, [condition]]) => [
        `models/${name}.sql`,
        table(`select id from USERS where ${condition}`),
      ]),
    ),
    'models/hooked.sql': `{{ config(post_hook='select phone::int from s.users') }} select 1 as one from {{ source('s', 'users') }}`,
    'models/constrained.sql': `{{ config(materialized='table', allow_pii=true, post_hook='create unique index i on {{ this }} (phone); insert into {{ this }} from {{ this }}') }} select phone from {{ source('s', 'users') }}`,
    'models/queried.sql': `{{ config(allow_pii=true) }}{% do run_query('select phone::int from ' ~ source('s', 'users')) %} select 1 as one`,
    'models/copied.sql': ALLOWED + table('from USERS'),
    'tests/tested.sql': "select id from {{ ref('copied') }} where phone::int > 0",
    'macros/tidy.sql': "{% macro tidy() %}{% do run_query('select phone::int from s.users') %}{% endmacro %}",
    'seeds/codes.csv': 'code\nA7\n',
    'models/harmless.sql': table("select code::int as n from {{ ref('codes') }}"),
  });

  test('says what went wrong, and no value reaches the output or an artifact', async () => {
    const { output } = await project.wh('build');
    for (const [name, [, said]] of Object.entries(FAILING)) {
      expect(output.split('\n').find((line) => line.startsWith(`models/${name}.sql`)) ?? output).toMatch(said!);
    }
    for (const call of ['build --log-format json --debug', 'compile', 'docs generate', 'run-operation tidy']) {
      expect(artifactsWith(project, PHONE), `before ${call}`).toEqual([]);
      expect(output + (await project.wh(call)).output, call).not.toContain(PHONE);
    }
  });

  test('keeps its values where no personal data is read, and in wh show', async () => {
    const { output } = await project.wh('run --select +harmless');
    expect(output).toContain("'A7'");
    expect(output).not.toContain('hidden');
    expect((await project.wh('show --select cast')).output).toContain(PHONE);
  });
});

test('a load still names the line of a value that does not fit', async () => {
  const project = users({ 'in/users.csv': `id,phone\n1,a\n${PHONE}x,b\n` });
  const { output } = await project.wh('run');
  expect(output).toMatch(/in\/users\.csv:3: .*column "id"/);
  expect(output).not.toContain(PHONE);
});

test("wh's own message of a row of another day stays readable", async () => {
  const project = users({
    'project.yml': 'name: shop\nstart_date: 2024-03-01\nend_date: 2024-03-01\n',
    'models/m.sql': `${DAILY} select id, date '2020-01-01' as dt from {{ source('s', 'users') }}`,
  });
  expect((await project.wh('run')).output).toContain('m gave a row of another day while building 2024-03-01');
});

describe('the stored rows of a failed test have their personal values hidden', () => {
  const files = (config: string): Files => ({
    'models/staged.sql':
      "{{ config(materialized='table', allow_pii=true) }} select id, phone, left(phone, 11)::bigint as n from {{ source('s', 'users') }}",
    'tests/rows.sql': `{{ config(fail_calc='count(n) + sum(n) * 0', ${config}) }} select * from {{ ref('staged') }}`,
  });

  test.each([
    ['in a table', "store_failures=true, severity='warn'", 0],
    ['in a view', "store_failures_as='view', severity='warn'", 0],
    ['after the batch is rolled back', 'store_failures=true', 1],
  ])('%s', async (_, config, exit) => {
    const project = users(files(config));
    expect((await project.wh('run')).code).toBe(exit);
    if (exit === 0) await project.ok('test');
    expect(await project.rows('from main_dbt_test__audit.rows')).toEqual([{ id: 1, phone: '(hidden)', n: '(hidden)' }]);
    expect(artifactsWith(project, PHONE)).toEqual([]);
  });
});

test('SQL that a template wrote personal values into is run, and shown nowhere', async () => {
  const listing = (column: string, from: string, config = '') => `{{ config(materialized='table'${config}) }}
    -- depends_on: {{ source('s', 'users') }}
    {% set rows = run_query('select ${column} from ' ~ ${from}) %}
    select '{{ rows[0][0] | lower if execute }}' as first`;
  const project = users({
    'models/phones.sql': listing('phone', "source('s', 'users')", ', allow_pii=true'),
    'models/ids.sql': listing('max(id)', "source('s', 'users')", ', allow_pii=true'),
  });
  for (const call of ['run', 'compile', 'compile --select phones', 'docs generate']) {
    expect((await project.ok(call)).output).not.toContain(PHONE);
    expect(artifactsWith(project, PHONE), call).toEqual([]);
  }
  expect(await project.values("from {{ ref('phones') }}")).toEqual([[`${PHONE}x`]]);
  expect(project.read('target/compiled/shop/models/ids.sql')).toContain("select '1' as first");
});

test('a template that fetches from a table that it names by hand is guarded too', async () => {
  const project = users({
    'models/m.sql': "{% set rows = run_query('select phone from s.users') %} select '{{ rows[0][0] if rows }}' as x",
  });
  expect((await project.wh('check')).output).toContain('m may output unmasked personal data');
});
