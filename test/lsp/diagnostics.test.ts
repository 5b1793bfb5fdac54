import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { Editor } from './editor.ts';
import { SHOP } from './shop.ts';

describe('in unsaved buffers', () => {
  let editor: Editor;
  beforeAll(async () => void (editor = await Editor.start(SHOP)));
  afterEach(async () => {
    await editor.closeAll();
    expect(await editor.problems()).toEqual([]);
  });

  async function quickFixes(file: string) {
    const [diagnostic] = editor.published.get(file)!;
    const context = { diagnostics: [diagnostic], only: ['quickfix'] };
    const textDocument = { uri: editor.uriOf(file) };
    return editor.request('textDocument/codeAction', { textDocument, range: diagnostic.range, context });
  }

  test.each([
    ['models/largest.sql', 'all_orders', 'all_ordrs', 'unknown-ref all_ordrs'],
    ['models/customers.sql', "'customers'", "'custmers'", "unknown-source crm', 'custmers"],
    ['models/largest.sql', 'total', 'totl', 'unknown-column totl'],
    ['models/largest.sql', 'total', 'ttoal', 'unknown-column ttoal'],
    ['models/revenue.sql', 'c.city', 'c.cty', 'unknown-column c.cty'],
    ['models/revenue.sql', 'sum(', 'summ(', 'unknown-function summ'],
    ['models/revenue.sql', '{{ cents(', '{{ cnts(', 'undefined-value cnts'],
    ['models/revenue.sql', "'w.spent'", "'w.spnt'", 'unknown-column spnt'],
    ['models/revenue.sql', 'materialized=', 'materialised=', 'unknown-setting materialised'],
    ['models/revenue.sql', "'incremental'", "'incremntal'", 'unknown-materialization incremntal'],
    ['models/orders.sql', 'least', 'lest', 'missing-var lest'],
    ['models/models.yml', 'name: total', 'name: totl', 'unknown-documented-column totl'],
    ['models/models.yml', 'description: One', 'descripton: One', 'unknown-setting descripton'],
    ['models/models.yml', 'not_null', 'not_nul', 'unknown-test not_nul'],
    ['project.yml', 'end_date', 'end_dat', 'unknown-setting end_dat'],
  ])('%s: %s written as %s is marked, and a quick fix undoes it', async (file, right, wrong, problem) => {
    await editor.replace(file, right, wrong);
    expect(await editor.problems()).toContain(`${file} ${problem}`);
    const [fix] = await quickFixes(file);
    expect(await editor.apply(fix.edit)).toEqual({ [file]: editor.project.read(file) });
  });

  test.each([
    ['models/largest.sql', ' }}', '', 'template-syntax {{'],
    ['models/largest.sql', 'as top from', 'as top, from from', 'syntax-error from'],
    ['models/largest.sql', 'max(total)', "max(total) + date '2024-01-01'", 'type-error +'],
    ['models/largest.sql', 'max(total)', "'年😀' as a,\r\n  '年😀' || nothing", 'unknown-column nothing'],
    ['models/models.yml', '[not_null]', '[not_null]]', 'invalid-yaml ]'],
    ['macros/money.sql', '{{ scale }}', '{{ scale + }}', 'template-syntax }}'],
  ])('%s: %s written as %j is marked, and nothing else', async (file, right, wrong, problem) => {
    await editor.replace(file, right, wrong);
    expect(await editor.problems()).toEqual([`${file} ${problem}`]);
  });

  test('a leak is marked at its column, and a quick fix masks it', async () => {
    await editor.replace('models/customers.sql', 'contact, city', 'contact, email, city');
    expect(await editor.problems()).toEqual(['models/customers.sql personal-data email']);
    await editor.apply((await quickFixes('models/customers.sql'))[0].edit);
    expect(editor.textOf('models/customers.sql')).toContain("contact, {{ mask_email('email') }} as email, city");
    expect(await editor.problems()).toEqual([]);
  });

  test('a new mark in YAML shows the models that now leak', async () => {
    await editor.replace(
      'models/sources.yml',
      'city, data_type: string',
      'city, data_type: string, meta: {pii: address}',
    );
    expect(await editor.problems()).toEqual([
      'models/customers.sql personal-data city',
      'models/revenue.sql personal-data c.city',
    ]);
  });

  test('an edit shows in the files that it breaks, through a star too', async () => {
    await editor.replace('models/orders.sql', 'as total', 'as paid');
    expect(await editor.problems()).toEqual([
      'models/largest.sql unknown-column total',
      'models/models.yml unknown-column not_null',
      'models/models.yml unknown-documented-column total',
      'models/revenue.sql unknown-column total',
    ]);
  });

  test('so does an edit of a macro, and of a type', async () => {
    await editor.replace('macros/money.sql', '{{ scale }}', 'rate');
    await editor.replace('models/orders.sql', 'amount as total', '[amount] as total');
    expect((await editor.problems()).map((problem) => problem.split(' ', 2).join(' '))).toEqual([
      'models/revenue.sql type-error',
    ]);
    await editor.type('models/orders.sql', SHOP['models/orders.sql']);
    expect(await editor.problems()).toEqual([expect.stringContaining('unknown-column')]);
  });

  test('a model that was never saved can be read by another', async () => {
    await editor.type('models/largest.sql', "select n, m from {{ ref('fresh') }}");
    await editor.type('models/fresh.sql', 'select 1 as n');
    expect(await editor.problems()).toEqual(['models/largest.sql unknown-column m']);
  });

  test('a cycle is shown, and the other models are still checked', async () => {
    await editor.replace('models/all_orders.sql', "'orders'", "'largest'");
    await editor.replace('models/revenue.sql', 'c.city', 'c.town');
    expect(await editor.problems()).toEqual([
      expect.stringContaining(' cycle '),
      'models/revenue.sql unknown-column c.town',
    ]);
  });

  test('every prefix of a model is taken without a fault of the server', async () => {
    const text = SHOP['models/revenue.sql'];
    for (let length = 0; length < text.length; length += 7) {
      await editor.type('models/revenue.sql', text.slice(0, length));
      const place = `${text.slice(0, length)}‸`;
      for (const method of ['completion', 'hover', 'definition']) await editor.at(method, 'models/revenue.sql', place);
    }
    await editor.type('models/revenue.sql', text);
    expect(await editor.problems()).toEqual([]);
  });
});

test('files that are broken on disk silence no others', async () => {
  const editor = await Editor.start({
    ...SHOP,
    'models/a.sql': 'select {{ 1 +',
    'models/b.sql': "select x from {{ ref('a') }}",
    'models/bad.yml': 'models: [',
    'models/latin.sql': new Uint8Array([0xe9, 0x20]),
    'macros/bad.sql': '{% macro bad( %}',
    'models/largest.sql': "select nothing from {{ ref('orders') }}",
    'models/lost.sql': "select 1 from {{ ref('gone') }}",
  });
  const problems = await editor.problems();
  expect(problems).toEqual(
    expect.arrayContaining(['models/largest.sql unknown-column nothing', 'models/lost.sql unknown-ref gone']),
  );
  expect(problems.map((problem) => problem.split(' ')[0])).toEqual([
    'macros/bad.sql',
    'models/a.sql',
    'models/bad.yml',
    'models/largest.sql',
    'models/latin.sql',
    'models/lost.sql',
  ]);
});

test('files that change outside the editor are followed, from a project file that cannot be read', async () => {
  const editor = await Editor.start({ ...SHOP, 'project.yml': 'name: [' });
  expect(await editor.problems()).toEqual([expect.stringContaining('project.yml invalid-yaml')]);
  editor.project.write({
    'project.yml': SHOP['project.yml'],
    'models/north.sql': "select region from {{ ref('regions') }}",
  });
  await editor.problemsWhen((problems) => problems.length === 0);
  editor.project.write({ 'seeds/regions.csv': 'city,area\nOslo,north\n', 'models/all_orders.sql': null });
  expect(await editor.problemsWhen((problems) => problems.length === 2)).toEqual([
    'models/largest.sql unknown-ref all_orders',
    'models/north.sql unknown-column region',
  ]);
  expect(await editor.quit()).toBe(0);
});

test('a dbt project learns the columns of its sources from the warehouse', async () => {
  const editor = await Editor.start({
    'dbt_project.yml': 'name: shop\nprofile: shop',
    'profiles.yml': 'shop: {target: dev, outputs: {dev: {type: duckdb, path: dev.duckdb}}}',
    'macros/load.sql':
      "{% macro load() %}{% do run_query('create schema raw; create table raw.t as select 1 as n') %}{% endmacro %}",
    'models/sources.yml': 'sources: [{name: raw, tables: [{name: t}]}]',
    'models/a.sql': "select n, m from {{ source('raw', 't') }}",
  });
  await editor.type('models/a.sql');
  expect(await editor.problems()).toEqual([expect.stringContaining('models/a.sql unchecked')]);
  await editor.project.ok('run-operation load');
  await editor.replace('models/a.sql', 'n, m', 'n,  m');
  expect(await editor.problems()).toEqual(['models/a.sql unknown-column m']);
});

test('a file outside any project gets no answers and no errors', async () => {
  const editor = await Editor.start({ 'project.yml': null, 'a.sql': 'select {{' });
  await editor.type('a.sql');
  expect(await editor.at('completion', 'a.sql', '{{‸')).toBeNull();
  expect(await editor.problems()).toEqual([]);
});
