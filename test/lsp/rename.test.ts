import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { Editor } from './editor.ts';
import { SHOP } from './shop.ts';

const replaced = (file: keyof typeof SHOP, before: string, after: string) => ({
  [file]: SHOP[file].replaceAll(before, after),
});

describe('in unsaved buffers', () => {
  let editor: Editor;
  beforeAll(async () => void (editor = await Editor.start(SHOP)));
  afterEach(() => editor.closeAll());

  const rename = async (file: string, place: string, newName: string) =>
    editor.apply(await editor.at('rename', file, place, { newName }));

  test('a column is renamed where it gets its name, through stars, and in YAML', async () => {
    expect(await editor.at('prepareRename', 'models/largest.sql', 'to‸tal')).toMatchObject({ placeholder: 'total' });
    expect(await rename('models/largest.sql', 'to‸tal', 'paid')).toEqual({
      ...replaced('models/orders.sql', 'total', 'paid'),
      ...replaced('models/revenue.sql', 'total', 'paid'),
      ...replaced('models/largest.sql', 'total', 'paid'),
      ...replaced('models/models.yml', 'total', 'paid'),
    });
    expect(await editor.problems()).toEqual([]);
  });

  test("another table's column of the same name stays, and a test's field follows its own table", async () => {
    expect(await rename('models/customers.sql', 'as cust‸omer_id', 'person')).toEqual({
      ...replaced('models/customers.sql', 'customer_id', 'person'),
      ...replaced('models/revenue.sql', 'c.customer_id', 'c.person'),
      ...replaced('models/models.yml', 'field: customer_id', 'field: person'),
    });
  });

  test("a source's column keeps its name, and the first model gives it the new one", async () => {
    expect(await rename('models/revenue.sql', 'c.ci‸ty', 'town')).toEqual({
      ...replaced('models/customers.sql', 'city', 'city as town'),
      ...replaced('models/revenue.sql', 'city', 'town'),
    });
  });

  test("a macro's argument, a setting and the rows of a unit test are renamed too", async () => {
    const texts = (name: string) => ({
      'models/a.sql': `{{ config(materialized='incremental', unique_key=['${name}']) }} select 1 as ${name}`,
      'models/b.sql': `select {{ cents('${name}') }} as c, 'n' as text -- n\nfrom {{ ref('a') }}`,
      'models/b.yml': `unit_tests: [{name: u, model: b, given: [{input: "ref('a')", rows: [{${name}: 1}]}], expect: {rows: [{c: 100}]}}]`,
    });
    for (const [file, text] of Object.entries(texts('n'))) await editor.type(file, text);
    expect(await rename('models/a.sql', 'as ‸n', 'amount')).toEqual(texts('amount'));
  });

  const orders = "{{ ref('orders') }}";
  test.each([
    ['a name that is taken', 'order_id', undefined, /would (break|change)/],
    ['a reserved word', 'from', undefined, /without quotes/],
    ['a reader that is broken', 'paid', `select total, from from ${orders}`, /can't be told how other uses/],
    ['a template that is broken', 'paid', 'select {{', /Mend this first/],
    [
      'a branch that is not taken',
      'paid',
      `select 1 as n {% if var('x', 0) %}, total{% endif %} from ${orders}`,
      /branch/,
    ],
    [
      'a name that a template puts together',
      'paid',
      `select {{ 'to' ~ 'tal' }} as n from ${orders}`,
      /a template writes/,
    ],
    ['a pattern of names', 'paid', `select columns('^tot') from ${orders}`, /would (break|change)/],
    ['a natural join', 'paid', `select 1 as n from ${orders} a natural join ${orders} b`, /natural join/],
    [
      'a hook',
      'paid',
      `{{ config(post_hook='delete from {{ this }} where total < 0') }} select * from ${orders}`,
      /hook/,
    ],
    [
      'a template that queries',
      'paid',
      `{% do run_query('select 1') %} select total from ${orders}`,
      /queries the warehouse/,
    ],
    [
      'a name that would be captured',
      'paid',
      `select (select paid from ${orders} limit 1) as n from (select 1 as paid)`,
      /which columns are meant/,
    ],
  ])('a column is not renamed, given %s', async (_, name, other, reason) => {
    if (other) await editor.type('models/other.sql', other);
    await expect(rename('models/orders.sql', 'as to‸tal', name)).rejects.toThrow(reason);
  });

  test.each([
    ['models/revenue.sql', "ref('ord‸ers')", 'customers', /is taken/],
    ['models/revenue.sql', "ref('ord‸ers')", '../x', /letters, digits/],
    ['models/orders.sql', "'sa‸les'", 'x', /only a model/],
    ['models/sources.yml', 'name: am‸ount', 'x', /Give it an alias/],
    ['models/largest.sql', 'sel‸ect', 'x', /Only a column or a model/],
  ])('in %s, %s is not renamed to %s', async (file, place, name, reason) => {
    await expect(rename(file, place, name)).rejects.toThrow(reason);
  });

  test.each([
    ['select 1 as n from main.orders', /without ref/],
    ["select 1 as n from {{ ref('ord' ~ 'ers') }}", /would break/],
  ])('a model is not renamed while another has %s', async (other, reason) => {
    await editor.type('models/other.sql', other);
    await expect(rename('models/revenue.sql', "ref('ord‸ers')", 'sold')).rejects.toThrow(reason);
  });
});

test('a renamed model keeps its rows, and nothing is rebuilt for it', async () => {
  const editor = await Editor.start({
    ...SHOP,
    'project.yml': `${SHOP['project.yml']}models: {shop: {orders: {+tags: [core]}}}\n`,
  });
  const { project } = editor;
  await project.ok('run');
  const texts = await editor.apply(
    await editor.at('rename', 'models/revenue.sql', "ref('ord‸ers')", { newName: 'sold' }),
  );
  expect(texts).toMatchObject({
    ...replaced('models/orders.sql', 'config(', "config(renamed_from='orders', "),
    ...replaced('models/all_orders.sql', 'orders', 'sold'),
    ...replaced('models/models.yml', 'orders', 'sold'),
    'project.yml': expect.stringContaining('{sold: {+tags'),
  });
  expect((await project.ok('run')).output).toContain('Everything is up to date.');
  expect(await project.values("select order_id from {{ ref('sold') }} order by 1")).toEqual([[1], [3]]);

  await editor.type('models/sold.sql');
  await expect(editor.at('rename', 'models/sold.sql', '‸', { newName: 'sales' })).rejects.toThrow(
    /still has renamed_from/,
  );
});
