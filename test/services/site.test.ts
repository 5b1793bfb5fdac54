import { beforeAll, expect, test } from 'vitest';
import { serve, shop } from '../site/support.ts';
import { TestProject } from '../support/project.ts';
import { boxesOf, eventually, fileUrl, heading, visit } from './site-browser.ts';

let file: string;

beforeAll(async () => {
  const project = new TestProject(shop);
  await project.ok('run --to 2024-02-01');
  await project.ok('docs generate');
  file = project.path('target/index.html');
});

test('from the graph to a page, its column lineage and its SQL, offline', async () => {
  const page = await visit(fileUrl(file), { offline: true });
  expect((await boxesOf(page)).map(({ name }) => name)).toEqual(['raw.orders', 'orders', 'revenue']);
  expect(await page.locator('.bands div').allTextContents()).toEqual(['sources', 'detail', 'report']);

  await page.locator('.box').nth(1).click();
  await heading(page, 'orders');
  expect(await page.locator('.page > .prose strong').textContent()).toBe('order');
  expect(await page.getByRole('region', { name: 'Columns' }).textContent()).toContain('amountDECIMAL(8,2)');
  expect(await page.getByRole('region', { name: 'Tests' }).textContent()).toMatch(/not_null.*passed/);
  await page.getByRole('img', { name: '2024-02-01: built' }).waitFor();
  await page.getByRole('img', { name: '2024-02-02: missing' }).waitFor();

  await page.getByRole('link', { name: 'contact masked' }).click();
  const lineage = page.getByRole('group', { name: 'Column lineage' });
  await lineage.waitFor();
  const marks = await lineage
    .locator('.box')
    .evaluateAll((boxes) => boxes.map((box) => [box.getAttribute('title'), box.querySelector('.privacy')?.ariaLabel]));
  expect(marks).toEqual([
    ['raw.orders.phone', 'personal'],
    ['orders.contact', 'masked'],
    ['revenue.contact', 'masked'],
  ]);

  expect(await page.locator('.sql code').textContent()).toBe(shop['models/detail/orders.sql'].trimEnd());
  await page.getByRole('button', { name: 'Compiled' }).click();
  await eventually(() => page.locator('.sql code').textContent()).toContain("where dt = '2024-02-02'");

  await page.goBack();
  await page.goBack();
  await heading(page, 'Graph');
});

test('the days and the last run', async () => {
  const page = await visit(fileUrl(file, 'days'));
  const days = page.getByRole('row', { name: /^orders/ }).getByRole('img');
  expect(await days.evaluateAll((cells) => cells.map((cell) => cell.ariaLabel))).toEqual([
    '2024-01-30: built',
    '2024-01-31: built',
    '2024-02-01: built',
    '2024-02-02: missing',
  ]);
  await page.getByRole('link', { name: 'Last run' }).click();
  await heading(page, 'Last run');
  expect(await page.locator('.bar[title^="orders ·"]').count()).toBe(3);
  expect(await page.getByRole('region', { name: 'Failures and warnings' }).textContent()).toMatch(
    /accepted_values.*warned/,
  );
});

test('everything can be reached by keyboard, and search finds Chinese', async () => {
  const page = await visit(fileUrl(file));
  await page.keyboard.press('Tab');
  await page.getByRole('link', { name: 'Skip to content' }).and(page.locator(':focus')).waitFor();
  for (const key of ['Enter', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await heading(page, 'orders');

  const search = async (key: string, text: string) => {
    await page.keyboard.press(key);
    await page.getByRole('combobox').waitFor();
    await page.keyboard.insertText(text);
  };
  await search('/', '总金额');
  await page.getByRole('option', { name: 'revenue' }).waitFor();
  await page.getByRole('combobox').dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  expect(await page.getByRole('dialog').isVisible()).toBe(true);
  await page.keyboard.press('Enter');
  await heading(page, 'revenue');

  await search('Control+k', 'ＣＯＮＴＡＣＴ');
  await eventually(() => page.locator('[role=option] .name').allTextContents()).toEqual([
    'orders.contact',
    'revenue.contact',
  ]);
  await page.keyboard.press('ArrowDown');
  await page.getByRole('option', { name: 'revenue.contact', selected: true }).waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('group', { name: 'Column lineage' }).waitFor();

  await search('/', 'no such thing');
  await page.getByText('Nothing matches.').waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

test('the theme follows the system until it is switched, and is remembered', async () => {
  const page = await visit(fileUrl(file), { colorScheme: 'dark' });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe('rgb(14, 17, 22)');
  await page.getByRole('button', { name: 'light and dark' }).click();
  await eventually(background).toBe('rgb(247, 248, 250)');
  await page.reload();
  await eventually(background).toBe('rgb(247, 248, 250)');
});

test('a served page follows saves, errors and runs', async () => {
  const project = new TestProject(shop);
  const { url, stop } = await serve(project);
  try {
    const page = await visit(`${url}#node?id=model.shop.revenue`);
    await page.getByText('Nothing is built yet.').waitFor();

    project.write({ 'models/report/revenue.sql': "select * from {{ ref('ordres') }}" });
    await page.getByRole('alert').getByText('models/report/revenue.sql:1').waitFor();
    project.write({ 'models/report/revenue.sql': "select contact, 1 as added from {{ ref('orders') }}" });
    await page.getByRole('link', { name: 'added' }).waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);

    await project.ok('run');
    await page.locator('.title').getByText('built').waitFor();
    await page.close();
  } finally {
    await stop();
  }
});
