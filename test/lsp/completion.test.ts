import { afterEach, beforeAll, expect, test } from 'vitest';
import type { CompletionItem } from 'vscode-languageserver';
import { Editor } from './editor.ts';
import { SHOP } from './shop.ts';

let editor: Editor;
beforeAll(
  async () => void (editor = await Editor.start({ ...SHOP, 'models/draft.sql': 'select 1', 'models/draft.yml': '' })),
);
afterEach(() => editor.closeAll());

async function complete(text: string, file = 'models/draft.sql'): Promise<CompletionItem[]> {
  await editor.type(file, text.replace('‸', ''));
  return editor.at('completion', file, text);
}

const labels = (items: CompletionItem[]) => items.map(({ label }) => label);
const columns = (items: CompletionItem[]) =>
  items.filter(({ kind }) => kind === 5).map(({ label, detail }) => `${label} ${detail}`);

const ORDERS = ['order_id BIGINT', 'customer_id BIGINT', 'total DECIMAL(12,2)', 'dt DATE'];
const CUSTOMERS = ['customer_id BIGINT', 'contact VARCHAR', 'city VARCHAR'];
const [orders, customers] = ["{{ ref('orders') }}", "{{ ref('customers') }}"];

test.each([
  [`select ‸ from ${orders}`, ORDERS],
  [`select o.‸ from ${orders} o join ${customers} c on`, ORDERS],
  [`select o.total, c.ci‸\nfrom ${orders} as o left join ${customers} as c using (customer_id)`, CUSTOMERS],
  [`select sum(‸ from ${orders} where (`, ORDERS],
  [`select 1 from ${orders} o join ${customers} c on c.‸`, CUSTOMERS],
  [`select total * 2 as twice from ${orders} order by ‸`, [...ORDERS, 'twice DECIMAL(18,2)']],
  [
    `with a as (select total as t, 'x' as s from ${orders}), b as (select *, 1 as n from a) select b.‸ from b`,
    ['t DECIMAL(12,2)', 's VARCHAR', 'n INTEGER'],
  ],
  [`with a as (select total, 1 + , dt from ${orders}) select ‸ from a`, ['total DECIMAL(12,2)', 'dt DATE']],
  [`with a as (select ‸ from ${customers}\nselect`, CUSTOMERS],
  [`select s.‸ from (select city, count(*) as n from ${customers} group by 1) s`, ['city VARCHAR', 'n BIGINT']],
  [`select 1 from ${orders} o where exists (select 1 from ${customers} c where c.customer_id = o.‸)`, ORDERS],
  [`select city from ${customers} union all select ‸ from ${orders}`, ORDERS],
  [`with a as (select {'x': 1, 'y': 'b'} as p) select p.‸ from a`, ['x INTEGER', 'y VARCHAR']],
  [`select {{ cents('‸') }} from ${orders}`, ORDERS],
  [`select {{ cents( }}\n, ‸ from ${orders}`, ORDERS],
  [`select 1 from ${orders} {% if is_incremental() %} where ‸ {% endif %}`, ORDERS],
  [
    `select ‸ from {{ source('crm', 'sales') }}`,
    ['id BIGINT', 'customer_id BIGINT', 'amount DECIMAL(12,2)', 'dt DATE'],
  ],
  [`select ‸ from {{ ref('regions') }}`, ['city VARCHAR', 'region VARCHAR']],
  [`select 1 -- of ‸\nfrom ${orders}`, []],
  [`select 'a ‸' from ${orders}`, []],
])('the columns in %j', async (text, expected) => {
  expect(columns(await complete(text))).toEqual(expected);
});

test('a column has its description, and one that two tables have is written with its table', async () => {
  const items = await complete(`select ‸ from ${orders} o, ${customers} c`);
  expect(items.find(({ label }) => label === 'total')?.documentation).toMatchObject({
    value: 'What was paid, with tax.',
  });
  const ambiguous = items.filter(({ label }) => label === 'customer_id');
  expect(ambiguous.map(({ textEdit }) => textEdit?.newText)).toEqual(['o.customer_id', 'c.customer_id']);
});

test('a new file has columns before its template has ever parsed', async () => {
  expect(columns(await complete(`select ‸ from ${orders} where {{`, 'models/new.sql'))).toEqual(ORDERS);
});

test("a parent's unsaved column is offered", async () => {
  await editor.replace('models/customers.sql', ', city', ', city, 1.5 as "the score"');
  const items = await complete(`select ‸ from ${customers}`);
  expect(items.map(({ textEdit }) => textEdit?.newText)).toContain('"the score"');
});

test.each([
  ["from {{ ref('‸", ['all_orders', 'customers', 'largest', 'orders', 'regions', 'revenue']],
  ['from {{ source("‸") }}', ['crm']],
  ["from {{ source('crm', 's‸') }}", ['customers', 'sales']],
  ["select {{ var('‸", ['least']],
  ["{{ config(on_schema_change='‸') }}", ['append_new_columns', 'fail', 'ignore', 'sync_all_columns']],
  ["{{ config(materialized='incremental', unique_key='‸') }} select 1 as a, 2 as b", ['a', 'b']],
  ['{# {{ ‸ #}', []],
])('%j offers just %j', async (text, expected) => {
  expect(labels(await complete(text)).sort()).toEqual(expected);
});

test.each([
  ['select {{ ‸', ['cents', 'mask_email', 'ref', 'run_date']],
  ['select {{ dbt.‸', ['date_trunc']],
  ['{{ config(‸', ['materialized', 'day_column', 'unique_key']],
  ["{{ config(materialized='‸", ['table', 'snapshot']],
  ['with a as (select 1) select * from ‸', ['a', 'orders', 'crm.sales']],
])('%j offers %j', async (text, expected) => {
  expect(labels(await complete(text))).toEqual(expect.arrayContaining(expected));
});

test.each([
  ['models:\n  - name: ‸', ['customers', 'revenue']],
  ['models:\n  - name: customers\n    columns:\n      - name: ‸', ['city', 'contact']],
  ['models:\n  - name: customers\n    config:\n      ‸', ['materialized']],
  [
    'models:\n  - name: customers\n    columns:\n      - name: city\n        data_tests:\n          - ‸',
    ['unique', 'relationships'],
  ],
  ["models:\n  - name: customers\n    tests:\n      - relationships:\n          to: ref('‸", ['orders']],
])('in YAML, %j offers %j', async (text, expected) => {
  expect(labels(await complete(text, 'models/draft.yml'))).toEqual(expect.arrayContaining(expected));
});
