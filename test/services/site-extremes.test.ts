import { expect, test } from 'vitest';
import type { SiteNode } from '../../src/site/data.ts';
import { boxesOf, eventually, heading, madeUpNode, overlaps, visitMadeUp } from './site-browser.ts';

const HOSTILE = `</script><script>window.hit=1</script><!--<img src=x onerror="window.hit=1"> $& \u2028 "'&?#%`;

test('text stays text wherever it is shown', async () => {
  const markdown = `${HOSTILE}\n\n[a](javascript:window.hit=1) ![picture](http://127.0.0.1:1/p.png) [b](https://example.com/?x="y")\n\n    <b>code</b>`;
  const node = madeUpNode(HOSTILE, {
    layer: HOSTILE,
    color: 'red;background:url(http://127.0.0.1:1/)',
    description: markdown,
    tags: [HOSTILE],
    facts: [[HOSTILE, HOSTILE]],
    columns: [
      { name: HOSTILE, type: HOSTILE, description: markdown, from: [{ node: '__proto__', column: 'constructor' }] },
    ],
    parents: ['__proto__'],
    tests: [{ name: HOSTILE, detail: HOSTILE, warnsOnly: false }],
    code: `select '${HOSTILE}' /* {{ never closed`,
  });
  const parent = madeUpNode('__proto__', { columns: [{ name: 'constructor', from: [] }] });
  const page = await visitMadeUp({ name: HOSTILE, overview: markdown, nodes: [parent, node] });
  await page.locator('.box').last().click();
  await page.locator('.columns th a').click();
  await page.getByRole('group', { name: 'Column lineage' }).waitFor();

  expect(await page.locator('h1').textContent()).toBe(HOSTILE);
  expect(await page.locator('.sql code').textContent()).toBe(node.code);
  const description = page.locator('.page > .prose');
  expect(await description.textContent()).toContain(`${HOSTILE}[a](javascript:window.hit=1)`);
  expect(await description.locator('a').evaluateAll((links) => links.map((link) => link.getAttribute('href')))).toEqual(
    ['http://127.0.0.1:1/p.png', 'https://example.com/?x=%22y%22'],
  );
  expect(await page.locator('#app :is(img, script, b)').count()).toBe(0);
  expect(await page.evaluate(() => 'hit' in window)).toBe(false);
});

test('Chinese, Japanese and Korean names fit their boxes', async () => {
  const names = ['每日订单明细宽表', '顧客ごとの売上まとめ', '주문_상세_내역', 'plain_latin_name'];
  const page = await visitMadeUp({
    nodes: names.map((name, index) => madeUpNode(name, { parents: names.slice(0, index).slice(-1) })),
  });
  const boxes = await boxesOf(page);
  expect(boxes.map(({ name, isCut }) => [name, isCut])).toEqual(names.map((name) => [name, false]));
  expect(overlaps(boxes)).toEqual([]);
});

/** Ten layers, in which each model reads a few earlier ones, and all read the first. */
function manyModels(count: number): SiteNode[] {
  let seed = 7;
  const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const width = count / 10;
  return Array.from({ length: count }, (_, index) => {
    const earlier = index - (index % width);
    const parents =
      earlier === 0 ? [] : [...new Set([0, earlier - 1 - below(width), below(earlier)])].map((parent) => `m${parent}`);
    return madeUpNode(`m${index}`, {
      layer: `layer${earlier / width}`,
      parents,
      columns: Array.from({ length: 20 }, (__, at) => ({
        name: `c${at}`,
        from: parents.map((node) => ({ node, column: `c${at}` })),
      })),
      state: 'stale',
      days: [
        { from: '2021-01-01', to: '2023-12-30', state: 'built' },
        { from: '2023-12-31', to: '2023-12-31', state: 'stale' },
      ],
    });
  });
}

test('2,000 models are shown a neighbourhood at a time', async () => {
  const page = await visitMadeUp({ nodes: manyModels(2000) });
  await page.getByText('of 2,000 nodes').waitFor();
  const near = await page.locator('.box').count();
  await page.getByRole('button', { name: 'All', exact: true }).click();
  await eventually(() => page.locator('.box').count()).toBeGreaterThan(near);

  await page.getByRole('button', { name: 'Search' }).click();
  await page.getByRole('combobox').fill('m0.c7');
  await page.getByRole('option', { name: 'm0.c7' }).click();
  await heading(page, 'm0');
  await page.getByRole('group', { name: 'Column lineage' }).waitFor();
  expect(await page.getByRole('group', { name: 'Graph' }).locator('.centre .beyond').textContent()).toBe('+1771');
  await page.getByRole('button', { name: 'Earlier' }).click();
  await page.getByRole('heading', { name: 'August 2023' }).waitFor();

  await page.getByRole('link', { name: 'Open in graph' }).click();
  await page.getByText('100 of 2,000 nodes').waitFor();
  expect(overlaps(await boxesOf(page))).toEqual([]);

  await page.getByRole('link', { name: 'Days' }).click();
  await page.getByText('1880 left').waitFor();
  expect(await page.locator('*').count()).toBeLessThan(10_000);
});

test('in a tangled graph no box covers another, and each is right of its parents', async () => {
  const nodes = manyModels(200);
  const boxes = await boxesOf(await visitMadeUp({ nodes }));
  expect(boxes).toHaveLength(200);
  expect(overlaps(boxes)).toEqual([]);
  const boxOf = (id: string) => boxes.find(({ name }) => name === id)!;
  expect(nodes.filter(({ id, parents }) => parents.some((parent) => boxOf(parent).right >= boxOf(id).left))).toEqual(
    [],
  );
});

test('the graph zooms at the pointer, is dragged without a click, and follows the keyboard', async () => {
  const page = await visitMadeUp({ nodes: [madeUpNode('a'), madeUpNode('b', { parents: ['a'] }), madeUpNode('c')] });
  const box = async () => (await boxesOf(page)).find(({ name }) => name === 'a')!;
  const start = await box();
  await page.mouse.move(start.left + 1, start.top + 10);
  await eventually(() => page.locator('.box.dim').allTextContents()).toEqual(['c']);
  await page.mouse.wheel(0, -100);
  await eventually(async () => (await box()).right).toBeGreaterThan(start.right + 10);
  expect(Math.abs((await box()).left - start.left)).toBeLessThan(1);

  await page.mouse.down();
  await page.mouse.move(start.left + 201, start.top + 10, { steps: 4 });
  await page.mouse.up();
  await eventually(async () => Math.round((await box()).left - start.left)).toBeGreaterThanOrEqual(199);
  await heading(page, 'Graph');

  for (let presses = 0; presses < 20; presses++) await page.keyboard.press('ArrowLeft');
  await eventually(async () => (await box()).left).toBeGreaterThan(1400);
  await page.keyboard.press('Tab');
  await eventually(async () => (await box()).right).toBeLessThan(1400);
  await page.keyboard.press('0');
  await eventually(box).toEqual(start);
});

test('an empty project, a link to a node that is gone, and a phone', async () => {
  await (await visitMadeUp({})).getByText('no models yet').waitFor();
  await (await visitMadeUp({}, 'node?id=gone')).getByText('This project has no gone.').waitFor();
  const page = await visitMadeUp({ nodes: manyModels(20) }, 'node?id=m9', { viewport: { width: 380, height: 700 } });
  expect(
    await page.locator('html, main').evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth)),
  ).toEqual([0, 0]);
});
