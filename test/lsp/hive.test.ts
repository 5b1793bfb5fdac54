import { afterEach, beforeAll, expect, test } from 'vitest';
import { IN_HIVE, SHOP } from '../hive/shop.ts';
import { TestProject } from '../support/project.ts';
import { Editor } from './editor.ts';

const DRAFT = 'models/hive/draft.sql';

let editor: Editor;
beforeAll(async () => {
  const settings = { name: 'shop', start_date: '2022-06-08', end_date: '2022-06-08', models: IN_HIVE };
  const project = new TestProject({ ...SHOP, 'project.yml': JSON.stringify(settings) });
  await project.ok('run --select +orders');
  editor = await Editor.start(project);
});
afterEach(() => editor.closeAll());

test('an edit of HiveQL shows in the models that it breaks', async () => {
  expect(await editor.problems()).toEqual([]);
  await editor.replace('models/hive/orders.sql', 'first_tag', 'head');
  expect(await editor.problems()).toEqual(['models/hive/report.sql hive-refused o.first_tag']);
});

test("columns have Hive's types, through a CTE and a lateral view", async () => {
  const text = `with a as (select id / 2 ratio, "x" \`the text\`, {{ mask_phone('phone') }} p, tag from {{ ref('cleaned') }} c
    lateral view explode(c.tags) t as tag) select a.‸ from a`;
  await editor.type(DRAFT, text.replace('‸', ''));
  const items = await editor.at('completion', DRAFT, text);
  expect(items.map(({ textEdit, detail }) => `${textEdit.newText} ${detail}`)).toEqual([
    'ratio DOUBLE',
    '`the text` VARCHAR',
    'p VARCHAR',
    'tag VARCHAR',
  ]);
});

test('a column is found and renamed in HiveQL and in native SQL alike', async () => {
  expect(editor.places(await editor.at('definition', 'models/native.sql', 'wh‸ole'))).toEqual([
    'models/hive/cleaned.sql:2 whole',
  ]);
  expect((await editor.at('hover', 'models/hive/orders.sql', 'ha‸lf')).contents.value).toContain('DOUBLE');
  const texts = await editor.apply(await editor.at('rename', 'models/native.sql', 'wh‸ole', { newName: 'units' }));
  expect(texts['models/hive/orders.sql']).toBe(
    SHOP['models/hive/orders.sql']
      .replace('whole', 'units')
      .replace('config(', "config(renamed_columns={'whole': 'units'}, "),
  );
  expect(await editor.problems()).toEqual([]);
});

test("a CTE's preview has Hive's values, without the personal ones", async () => {
  await editor.type(
    DRAFT,
    "with a as (select cast(amount as int) n, phone from {{ source('raw', 'orders') }}) select n from a",
  );
  expect((await editor.command('wh.preview', DRAFT, { cte: 'a' })).text).toMatch(/\b7 │ \(hidden\)/);
});
