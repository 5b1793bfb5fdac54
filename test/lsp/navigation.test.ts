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
