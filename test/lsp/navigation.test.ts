import { beforeAll, expect, test } from 'vitest';
import { Editor } from './editor.ts';
import { SHOP } from './shop.ts';

let editor: Editor;
beforeAll(async () => {
  editor = await Editor.start({
    ...SHOP,
    'models/north.sql': "select region from {{ ref('regions') }}\n{% if false %}, {{ ref('orders') }}{% endif %}",
  });
});

test.each([
  ['models/revenue.sql', "ref('ord‸ers')", 'models/orders.sql:1'],
  ['models/orders.sql', "'sa‸les'", 'models/sources.yml:11 sales'],
  ['models/revenue.sql', '{{ ce‸nts', 'macros/money.sql:2 cents'],
  ['models/orders.sql', 'lea‸st', 'project.yml:5 least'],
  ['models/largest.sql', 'tot‸al', 'models/orders.sql:2 total'],
  ['models/revenue.sql', 'c.ci‸ty', 'models/sources.yml:10 city'],
  ['models/revenue.sql', 'w.sp‸ent,', 'models/revenue.sql:3 spent'],
  ['models/revenue.sql', "'w.sp‸ent'", 'models/revenue.sql:3 spent'],
  ['models/revenue.sql', 'from we‸ek', 'models/revenue.sql:2 week'],
  ['models/north.sql', 'reg‸ion ', 'seeds/regions.csv:1 region'],
  ['models/models.yml', 'name: to‸tal', 'models/orders.sql:2 total'],
  ['models/models.yml', "ref('cus‸tomers')", 'models/customers.sql:1'],
])('in %s, %s is defined at %s', async (file, place, expected) => {
  expect(editor.places(await editor.at('definition', file, place))).toEqual([expected]);
});

test.each([
  [
    'models/revenue.sql',
    "ref('ord‸ers')",
    [
      'models/all_orders.sql:1 orders',
      'models/models.yml:2 orders',
      'models/north.sql:2 orders',
      'models/revenue.sql:4 orders',
    ],
  ],
  ['models/sources.yml', 'name: sa‸les', ['models/orders.sql:3 sales']],
  ['macros/money.sql', 'macro ce‸nts', ['models/revenue.sql:8 cents']],
  [
    'models/orders.sql',
    'as to‸tal',
    [
      'models/largest.sql:1 total',
      'models/models.yml:5 total',
      'models/models.yml:7 not_null',
      'models/revenue.sql:3 total',
    ],
  ],
  ['models/sources.yml', 'name: em‸ail', ['models/customers.sql:1 email']],
])('in %s, %s has its references', async (file, place, expected) => {
  const found = await editor.at('references', file, place, { context: { includeDeclaration: false } });
  expect(editor.places(found)).toEqual(expected);
});

test.each([
  [
    'models/largest.sql',
    'tot‸al',
    '`all_orders.total` DECIMAL(12,2)\n\nWhat was paid, with tax.\n\nA copy of `crm.sales.amount`.',
  ],
  ['models/revenue.sql', 'as spent_‸cents', '`spent_cents` BIGINT\n\nMade from `crm.sales.amount`.'],
  [
    'models/customers.sql',
    "'em‸ail'",
    '`crm.customers.email` VARCHAR\n\nWhere receipts go.\n\n**Personal data** (email).',
  ],
  [
    'models/customers.sql',
    'con‸tact',
    '`contact` VARCHAR\n\nMade from `crm.customers.email`.\n\n**Personal data** (email), masked.',
  ],
  ['models/revenue.sql', '{{ ce‸nts', '`cents(amount, scale=100)`\n\nAn amount in cents.'],
  ['models/orders.sql', 'lea‸st', '`least = 5`'],
  [
    'models/orders.sql',
    "'sa‸les'",
    expect.stringContaining('For 2024-03-02, this model reads the day 2024-03-02 of `crm.sales`.'),
  ],
  [
    'models/revenue.sql',
    "ref('ord‸ers')",
    expect.stringContaining('reads the 7 days from 2024-02-25 to 2024-03-02 of `orders`.'),
  ],
  ['models/all_orders.sql', 'ord‸ers', expect.stringMatching(/One row for each sale[^]*- `total` DECIMAL\(12,2\)/)],
  ['models/orders.sql', 'day_‸column', expect.stringContaining('day')],
])('hover in %s over %s', async (file, place, expected) => {
  expect((await editor.at('hover', file, place)).contents.value).toEqual(expected);
});

test('a keyword has no definition and no hover', async () => {
  expect(await editor.at('definition', 'models/largest.sql', 'sel‸ect')).toEqual([]);
  expect(await editor.at('hover', 'models/largest.sql', 'sel‸ect')).toBeNull();
});

test("in a dbt project, a package's macro, a version of a model and a snapshot's column are found", async () => {
  const dbt = await Editor.start({
    'dbt_project.yml': 'name: shop\nprofile: shop',
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: dev.duckdb}}}',
    'dbt_packages/tools/dbt_project.yml': 'name: tools',
    'dbt_packages/tools/macros/twice.sql': '{% macro twice(x) %}{{ x }} * 2{% endmacro %}',
    'models/plans.yml': 'models: [{name: plans, versions: [{v: 1}, {v: 2}]}]',
    'models/plans_v1.sql': 'select 1 as id',
    'models/plans_v2.sql': 'select 2 as id, 5 as price',
    'snapshots/all.sql': ['first', 'second']
      .map(
        (name, at) => `{% snapshot ${name} %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
select id, {{ tools.twice('id') }} as twice from {{ ref('plans', v=${at + 1}) }}
{% endsnapshot %}`,
      )
      .join('\n'),
  });
  const file = 'snapshots/all.sql';
  const definition = async (place: string) => dbt.places(await dbt.at('definition', file, place));
  expect(await definition('tools.tw‸ice')).toEqual(['dbt_packages/tools/macros/twice.sql:1 twice']);
  expect(await definition("pl‸ans', v=1")).toEqual(['models/plans_v1.sql:1']);
  const second = "select i‸d, {{ tools.twice('id') }} as twice from {{ ref('plans', v=2";
  expect(await definition(second)).toEqual(['models/plans_v2.sql:1 id']);
  expect((await dbt.at('completion', file, second)).map(({ label }) => label)).toContain('price');
  await dbt.type('dbt_packages/tools/macros/twice.sql', '{% macro twice(x) %}{{ x }} * rate{% endmacro %}');
  expect(await dbt.problems()).toEqual(Array(2).fill(expect.stringContaining(`${file} unknown-column`)));
});
