import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { repository, TestProject, type Files } from '../support/project.ts';
import { check, models, SHOP, workspaceOf } from './support.ts';

const shop = (selects: Record<string, string>, files: Files = {}) =>
  new TestProject({ ...SHOP, ...models(selects), ...files });

describe('mistakes', () => {
  test('all are reported at once, each at its place', async () => {
    const { code, places, found } = await check(
      shop(
        {
          names:
            "-- 订单\nselect '金额' as label, amuont,\n  lowr(city) as c, o.nope\nfrom ORDERS o join USERS using (id)",
          types: 'select\n  placed > 5 as late from ORDERS',
          syntax: '{% set x = 1 %}\nselect id,, amount from ORDERS',
          field: 'select profile.levle from USERS',
          table: 'with joined as (from ORDERS)\nfrom joind',
          grouped: 'select id, count(*) from ORDERS',
          after: "select label, amuont, missing from {{ ref('names') }}",
          keyed: "{{ config(\n  materialized='incremental',\n  unique_key=['id', 'day']) }}\nselect id from ORDERS",
          documented: 'select id from ORDERS',
        },
        {
          'tests/positive.sql': "select * from {{ ref('documented') }} where amount < 0",
          'models/docs.yml': 'models:\n  - name: documented\n    columns:\n      - name: ID\n      - name: idd\n',
        },
      ),
    );
    expect(code).toBe(1);
    expect(places).toEqual([
      'models/after.sql:1:23 unknown-column',
      'models/docs.yml:5:9 unknown-documented-column',
      'models/field.sql:1:16 unknown-column',
      'models/grouped.sql:1:8 sql-error',
      'models/keyed.sql:3:3 missing-column',
      'models/names.sql:2:23 unknown-column',
      'models/names.sql:3:20 unknown-column',
      'models/names.sql:3:3 unknown-function',
      'models/syntax.sql:2:11 syntax-error',
      'models/table.sql:2:6 unknown-table',
      'models/types.sql:2:10 type-error',
      'tests/positive.sql:1:45 unknown-column',
    ]);
    expect(found.find(({ message }) => message.includes('amuont'))?.hint).toBe('Did you mean "amount"?');
  });

  test('one in a branch for later days, in an ephemeral model or in a generic test is found once', async () => {
    const { found } = await check(
      shop(
        {
          later:
            "{{ config(materialized='incremental') }} select id, typo from ORDERS {% if is_incremental() %} where id > (select max(idd) from {{ this }}) {% endif %}",
          inlined: "{{ config(materialized='ephemeral') }} select id from ORDERS where nope",
          reader: "from {{ ref('inlined') }}",
        },
        { 'models/tests.yml': 'models:\n  - name: reader\n    data_tests:\n      - unique: {column_name: absent}\n' },
      ),
    );
    expect(found.map(({ file, message }) => `${file} ${/"(\w+)"/.exec(message)?.[1]}`).toSorted()).toEqual([
      'models/inlined.sql nope',
      'models/later.sql idd',
      'models/later.sql typo',
      'models/tests.yml absent',
    ]);
  });

  test('settings and documentation are held against the columns that a table really gets', async () => {
    const { places } = await check(
      shop(
        {
          daily: "{{ config(materialized='incremental', day_column='dt', partition_by='dt') }} select id from ORDERS",
          partitioned:
            "{{ config(materialized='incremental', incremental_strategy='insert_overwrite', partition_by='region') }} from ORDERS",
          zipped:
            "{{ config(materialized='snapshot', strategy='changes', unique_key='id', order_by='placed') }} from ORDERS",
          nested: 'select {a: id} as s from ORDERS',
        },
        {
          'models/docs.yml': `models:
  - {name: daily, columns: [{name: dt}]}
  - {name: zipped, columns: [{name: end_date}, {name: placed}]}
  - {name: nested, columns: [{name: s.a}, {name: s.b}]}`,
        },
      ),
    );
    expect(places).toEqual([
      'models/docs.yml:3:49 unknown-documented-column',
      'models/docs.yml:4:44 unknown-documented-column',
      'models/partitioned.sql:1:80 missing-column',
    ]);
  });

  test('selects that are bound together each get their own columns and their own errors', async () => {
    const fine = Array.from({ length: 40 }, (_, n) => [
      [`made_${n}`, `select id as c${n} from ORDERS`],
      [`read_${n}`, `select c${n === 7 ? 8 : n} from {{ ref('made_${n}') }}`],
    ]).flat();
    const unclosed = { opens: "select 'a from ORDERS", closes: "select a' from ORDERS" };
    const { places } = await check(shop({ ...unclosed, ...Object.fromEntries(fine) }));
    expect(places).toEqual([
      'models/closes.sql:1:9 syntax-error',
      'models/opens.sql:1:8 syntax-error',
      'models/read_7.sql:1:8 unknown-column',
    ]);
  });

  test('--select reports on the selection alone', async () => {
    const project = shop({ broken: 'select id, nope from ORDERS', fine: "select id from {{ ref('broken') }}" });
    expect((await check(project, '--select', 'fine')).code).toBe(0);
    expect((await check(project, '--select', '+fine')).code).toBe(1);
  });
});

describe('what it cannot know', () => {
  test('is said, and fails the check only under --warn-error', async () => {
    const project = shop(
      {
        pivoted: 'pivot ORDERS on placed using sum(amount)',
        after_pivot: `select id, "2024-03-01" from {{ ref('pivoted') }}`,
        undeclared: "select a, b + 1 as c from {{ source('ext', 'things') }}",
        outside: 'from elsewhere.things',
        file: "from 'absent.csv'",
        hooked: `{{ config(pre_hook='create macro twice(x) as x * 2') }} select twice(id) as n from ORDERS`,
        queried: `{% set rows = run_query('select max(id) from ' ~ ref('orders')) %} select {{ rows[0][0] + 1 if execute }} as n`,
      },
      { 'models/ext.yml': 'sources: [{name: ext, tables: [{name: things}]}]' },
    );
    const { code, found } = await check(project);
    expect(found.map((each) => `${each.level} ${each.code}`)).toEqual(Array(7).fill('warning unchecked'));
    expect(code).toBe(0);
    expect((await check(project, '--warn-error')).code).toBe(1);
  });

  test('names are still checked below a model whose types are unknown', async () => {
    const { of } = await check(
      shop(
        {
          staged: "select a, b from {{ source('ext', 'things') }}",
          fine: "select year(a) as y, b + 1 as n from {{ ref('staged') }}",
          wrong: "select c from {{ ref('staged') }}",
        },
        { 'models/ext.yml': 'sources: [{name: ext, tables: [{name: things}]}]' },
      ),
    );
    expect([of('fine'), of('wrong')]).toEqual([['unchecked'], ['unknown-column']]);
  });

  test('a seed that cannot be loaded is unchecked', async () => {
    const { found } = await check(shop({}, { 'seeds/orders.csv': 'a,b\n1,2,3\n' }));
    expect(found).toMatchObject([{ code: 'unchecked', file: 'seeds/orders.csv' }]);
  });

  test('a source has the columns of its files, or without files those that are declared', async () => {
    const project = shop(
      { reader: 'select id, undeclared from USERS' },
      { 'feeds/users.jsonl': SHOP['feeds/users.jsonl'].replace('{', '{"undeclared": 1, ') },
    );
    expect((await check(project)).found).toEqual([]);
    expect((await check(project.write({ feeds: null }))).of('reader')).toEqual(['unknown-column']);
  });

  test("for Spark, a wrong column is an error and Spark's own SQL is unchecked", async () => {
    const { of, code } = await check(
      shop(
        {
          wrong: 'select nope from ORDERS',
          own_function: "select from_unixtime(id, 'yyyy') as y from ORDERS",
          own_syntax: 'select id from ORDERS distribute by id',
          own_text: 'select "text" as t from ORDERS',
        },
        {
          'project.yml':
            'name: shop\ntarget: spark\ntargets: {spark: {type: spark, host: 127.0.0.1, port: 1, schema: shop}}\n',
        },
      ),
    );
    expect(['wrong', 'own_function', 'own_syntax', 'own_text'].map(of)).toEqual([
      ['unknown-column'],
      ['unchecked'],
      ['unchecked'],
      ['unchecked'],
    ]);
    expect(code).toBe(1);
  });
});

describe('it changes nothing', () => {
  test('no warehouse is made, and no statement of a template or a hook runs', async () => {
    const project = shop({});
    const copy = `copy (select 1) to '${project.path('written.csv')}'`;
    project.write(models({ eager: `{{ config(pre_hook="${copy}") }} {% do run_query("${copy}") %} select 1 as one` }));
    const {
      project: { target },
    } = await workspaceOf(project);
    await project.ok('check');
    expect([target.type === 'duckdb' && existsSync(target.path), existsSync(project.path('written.csv'))]).toEqual([
      false,
      false,
    ]);
  });

  test('it works while the warehouse is locked', async () => {
    const project = shop({ fine: 'from ORDERS' });
    const warehouse = await (await workspaceOf(project)).engine.open({ access: 'write' });
    const { stdout } = await project.ok('check').finally(() => warehouse.close());
    expect(stdout).toBe('Checked 1 model and 0 tests: no errors.\n');
  });
});

test.each(['dev', 'spark'])(
  'the reference warehouse passes for the target %s, with nothing unchecked',
  async (target) => {
    const project = TestProject.copyOf(repository, ['project.yml', 'models', 'seeds', 'project_macros']);
    expect(await check(project, '--target', target)).toMatchObject({ code: 0, found: [] });
  },
);
