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
      'models/orders.sql': SHOP['models/orders.sql']
        .replace('total', 'paid')
        .replace('config(', "config(renamed_columns={'total': 'paid'}, "),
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
      'models/revenue.sql': SHOP['models/revenue.sql']
        .replace('city', 'town')
        .replace('config(', "config(renamed_columns={'city': 'town'}, "),
    });
  });

  test("a macro's argument, a setting and the rows of a unit test are renamed too", async () => {
    const texts = (name: string, setting = '') => ({
      'models/a.sql': `{{ config(${setting}materialized='incremental', unique_key=['${name}']) }} select 1 as ${name}`,
      'models/b.sql': `select {{ cents('${name}') }} as c, 'n' as text -- n\nfrom {{ ref('a') }}`,
      'models/b.yml': `unit_tests: [{name: u, model: b, given: [{input: "ref('a')", rows: [{${name}: 1}]}], expect: {rows: [{c: 100}]}}]`,
    });
    for (const [file, text] of Object.entries(texts('n'))) await editor.type(file, text);
    expect(await rename('models/a.sql', 'as ‸n', 'amount')).toEqual(
      texts('amount', "renamed_columns={'n': 'amount'}, "),
    );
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
    ['an unpivot', 'paid', `unpivot ${orders} on total into name k value v`, /becomes a value/],
    ['an unpivot of all', 'paid', `unpivot (select total from ${orders}) on columns(*)`, /becomes a value/],
    ['a whole row', 'paid', `select to_json(o) ->> 'total' as n from ${orders} o`, /becomes a value/],
    [
      'a macro that makes a label',
      'paid',
      "{{ long_table_unpivot(ref('orders'), 'order_id', ['total']) }}",
      /becomes a value/,
    ],
    [
      'files of earlier days',
      'paid',
      `{{ config(materialized='external', day_column='dt') }} select * from ${orders}`,
      /files of earlier days/,
    ],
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
    ["select orders.total from {{ ref('orders') }}", /would break.*other.sql:1/s],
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

test('a column keeps its stored values, however often it is renamed between runs', async () => {
  const editor = await Editor.start({
    ...SHOP,
    'snapshots/kept.sql': ['first', 'second']
      .map(
        (name) =>
          `{% snapshot ${name} %}\r\n{{ config(strategy='check', unique_key='order_id', check_cols=['total']) }}\r\nselect * from {{ ref('orders') }}\r\n{% endsnapshot %}\r\n`,
      )
      .join(''),
  });
  const { project } = editor;
  const rename = async (name: string, newName: string) => {
    await editor.apply(await editor.at('rename', 'models/orders.sql', `amount as ‸${name}`, { newName }));
    await editor.saveAll();
  };
  await project.ok('build');
  await rename('total', 'paid');
  await rename('paid', '金额');
  await project.ok('build');
  expect(await project.values("select top::double from {{ ref('largest') }}")).toEqual([[10.5]]);
  await rename('金额', 'total');
  await project.ok('build');
  for (const name of ['orders', 'first', 'second'])
    expect(await project.values(`select total::double from {{ ref('${name}') }} order by 1`)).toEqual([[7.25], [10.5]]);
});

test('a rename sees a file that was saved just before it', async () => {
  const editor = await Editor.start(SHOP);
  await editor.type('models/revenue.sql');
  await editor.problems();
  editor.project.write({ 'models/all_orders.sql': `-- Every sale.\n${SHOP['models/all_orders.sql']}` });
  const texts = await editor.apply(
    await editor.at('rename', 'models/revenue.sql', "ref('ord‸ers')", { newName: 'sold' }),
  );
  expect(texts['models/all_orders.sql']).toBe("-- Every sale.\nselect * from {{ ref('sold') }}\n");
});
