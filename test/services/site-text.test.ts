import { expect, test } from 'vitest';
import { withHiddenModels } from '../site/support.ts';
import { TestProject } from '../support/project.ts';
import { eventually, heading, madeUpNode, PHONE, rowsOf, visitGenerated, visitMadeUp } from './site-browser.ts';

test('search counts its hits and gives them all, and one page lists every personal column', async () => {
  const personal = { privacy: 'personal', holds: ['phone'], from: [] } as const;
  const nodes = Array.from({ length: 17 }, (_, index) =>
    madeUpNode(`m${index}`, {
      columns: [
        ...['a', 'b', 'c'].map((name) => ({ name, ...personal })),
        { name: 'd', privacy: 'masked', from: [] },
        { name: 'e', from: [] },
      ],
    }),
  );
  const page = await visitMadeUp({ nodes });
  await page.keyboard.press('/');
  const count = () => page.getByRole('dialog').getByRole('status').textContent();
  for (const word of ['personal', 'PII', 'phone']) {
    await page.getByRole('combobox').fill(word);
    await eventually(count).toBe('40 of 51 results');
    await page.getByRole('button', { name: 'Show more' }).click();
    await eventually(() => page.getByRole('option').count()).toBe(51);
  }
  await page.getByRole('combobox').fill('personal');
  for (let presses = 0; presses < 40; presses++) await page.keyboard.press('ArrowDown');
  await eventually(count).toBe('51 results');

  await page.getByRole('link', { name: 'All personal columns' }).click();
  await heading(page, 'Personal data');
  await page.getByText('51 columns in 17 tables').waitFor();
  const rows = await rowsOf(page, 'Columns');
  expect([rows.length, rows[0]]).toEqual([51, ['m0', 'a', 'phone', '']]);
  await page.getByRole('button', { name: 'Masked' }).click();
  await page.getByText('17 columns in 17 tables').waitFor();
});

const heads = Array.from({ length: 14 }, (_, index) => `heading_number_${index}`);
const MARKDOWN = `Amounts **include** [tax](https://example.com/hidden-address) and \`fees\`.

1. first
2. second

Then:

3. third

| left | middle | right | ${heads.join(' | ')} |
|:--|:-:|--:|${'---|'.repeat(14)}
| unbreakable | b | 1 |${' extraordinarily |'.repeat(14)}

https://example.com/${'long'.repeat(60)}`;

test.each([
  ['a desk', {}],
  ['a phone', PHONE],
])('Markdown keeps its numbers, words and alignment, and stays inside the page on %s', async (_, options) => {
  const node = madeUpNode('m', { description: MARKDOWN, columns: [{ name: 'c', description: MARKDOWN, from: [] }] });
  const page = await visitMadeUp({ nodes: [node] }, 'node?id=m', options);
  expect(
    await page.locator('ol').evaluateAll((lists) => lists.map((list) => (list as HTMLOListElement).start)),
  ).toEqual([1, 3, 1, 3]);
  for (const table of await page.locator('.prose table').all()) {
    const cells = await table.locator('th, td').evaluateAll((all) =>
      all.map((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return { lines: range.getClientRects().length, align: getComputedStyle(cell).textAlign };
      }),
    );
    expect(cells.filter(({ lines }) => lines !== 1)).toEqual([]);
    expect([0, 1, 2, 17, 18, 19].map((at) => cells[at].align).join()).toBe('left,center,right,left,center,right');
  }
  const overflow = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((each) => each.scrollWidth > each.clientWidth));
  expect(await overflow('html, main, .card, .prose')).not.toContain(true);
  expect(await overflow('.scrolls')).toEqual([true, true]);

  await page.getByRole('button', { name: 'Search' }).click();
  await page.getByRole('combobox').fill('include tax');
  await eventually(() => page.locator('.about').first().textContent()).toMatch(
    /^Amounts include tax and fees\. first second Then: third left middle right /,
  );
  await page.getByRole('combobox').fill('hidden-address');
  await page.getByText('Nothing matches.').waitFor();
});

test('a hidden model gives nothing away, and lineage still leads through it', async () => {
  const project = new TestProject(withHiddenModels);
  expect((await project.ok('run')).stdout).toContain('covert_other');
  const page = await visitGenerated(project, 'node?id=model.shop.report&column=person');
  expect(project.read('target/index.html')).not.toContain('covert');
  const boxes = page.getByRole('group', { name: 'Column lineage' }).locator('.box');
  expect(await boxes.evaluateAll((all) => all.map((box) => box.getAttribute('title')))).toEqual([
    'people.id',
    'staff.(not shown)',
    'inner.(not shown)',
    'report.person',
  ]);
  await boxes.nth(1).click();
  await heading(page, 'staff');
  expect(await page.getByRole('region', { name: /Tests|Columns|SQL/ }).count()).toBe(0);
  await page.getByRole('link', { name: 'Last run' }).click();
  await heading(page, 'Last run');
  expect((await rowsOf(page, 'Failures and warnings'))[0][0]).toBe('a test of staff');
  await page.getByRole('link', { name: 'Personal data' }).click();
  await page.getByText("which aren't shown").getByRole('link', { name: 'staff' }).waitFor();
});

test("meta replaces none of wh's own facts, and a link to a missing column or page says so", async () => {
  const project = new TestProject({
    'models/a.sql': "{{ config(meta={'File': 'x', 'Table': 'y'}) }} select 1 as n",
  });
  const page = await visitGenerated(project, 'node?id=model.shop.a&column=gone');
  expect((await page.locator('.facts > div').allInnerTexts()).map((text) => text.replace('\n', ': '))).toEqual([
    'Table: main.a',
    'File: models/a.sql',
    'meta.File: x',
    'meta.Table: y',
  ]);
  await page.getByText('a has no column gone.').waitFor();
  await page.evaluate(() => (location.hash = 'node?id=model.shop.a&column=N'));
  await page.getByRole('link', { name: 'n', exact: true, expanded: true }).waitFor();
  await page.evaluate(() => (location.hash = 'nowhere'));
  await page.getByText('This site has no such page.').waitFor();
});
