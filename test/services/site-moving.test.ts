import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import type { SiteData } from '../../src/site/data.ts';
import { boxesOf, eventually, heading, madeUpNode, PHONE, visitMadeUp } from './site-browser.ts';

const nameOf = (index: number) => `a_model_with_quite_a_long_name_${index}`;
const nodes = Array.from({ length: 150 }, (_, index) =>
  madeUpNode(nameOf(index), {
    parents: index % 5 === 0 ? [] : [nameOf(index - 1)],
    columns: Array.from({ length: 30 }, (__, at) => ({
      name: `a_column_with_a_long_name_${at}`,
      type: 'STRUCT(street VARCHAR, city VARCHAR)',
      description: 'Some words about it.',
      privacy: at === 0 ? 'personal' : undefined,
      from: index % 5 === 0 ? [] : [{ node: nameOf(index - 1), column: `a_column_with_a_long_name_${at}` }],
    })),
    tests: [
      { name: 'accepted_values', column: 'a_column_with_a_long_name_0', detail: 'values: a, b', warnsOnly: true },
    ],
    code: 'select 1',
    compiled: 'select 2',
    state: index % 10 === 0 ? 'built' : 'stale',
    days: [{ from: '2023-01-01', to: '2023-12-31', state: 'stale', reason: `${nameOf(0)} {day} is newer` }],
  }),
);
const lastRun: SiteData['lastRun'] = {
  command: 'run',
  startedAt: '2024-01-01T02:30:00Z',
  seconds: 2,
  ending: 'failed',
  totals: { built: 0, failed: 1, skipped: 0, tests: { passed: 0, warned: 0, failed: 0 } },
  steps: [
    {
      label: nameOf(0).repeat(3),
      day: '2023-12-31',
      status: 'error',
      worker: 1,
      start: 0,
      seconds: 2,
      reason: 'its SQL failed',
    },
  ],
};

const scrollOf = (page: Page) => page.locator('main').evaluate((main) => Math.round(main.scrollTop));

test('Back and Forward return to the scroll, the filters and the view of a graph', async () => {
  const page = await visitMadeUp({ nodes }, 'days');
  await page.keyboard.press('PageDown');
  await eventually(() => scrollOf(page)).toBeGreaterThan(500);
  await page.getByRole('button', { name: 'Needs a run' }).click();
  await page.getByRole('button', { name: 'Earlier' }).click();
  await page.getByRole('button', { name: 'Show more (15 left)' }).click();
  const link = page.locator('.matrix').getByRole('link', { name: nameOf(147) });
  await link.scrollIntoViewIfNeeded();
  const onDays = await scrollOf(page);
  await link.click();
  await heading(page, nameOf(147));
  expect(await scrollOf(page)).toBe(0);

  await page.getByRole('link', { name: 'a_column_with_a_long_name_3', exact: true }).click();
  await page.getByRole('button', { name: 'Compiled' }).click();
  const onNode = await scrollOf(page);
  await page.getByRole('link', { name: 'Graph', exact: true }).click();
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await page.getByRole('group', { name: 'Graph' }).press('ArrowLeft');
  const [box] = await boxesOf(page);

  await page.goBack();
  await page.getByRole('button', { name: 'Compiled', pressed: true }).waitFor();
  await page.getByRole('group', { name: 'Column lineage' }).waitFor();
  expect(await scrollOf(page)).toBe(onNode);
  await page.evaluate(() => history.go(-2));
  await page.getByRole('button', { name: 'Needs a run', pressed: true }).waitFor();
  await page.getByRole('heading', { name: 'November 2023 – December 2023' }).waitFor();
  expect(await scrollOf(page)).toBe(onDays);
  await page.evaluate(() => history.go(3));
  await heading(page, 'Graph');
  await eventually(async () => (await boxesOf(page))[0]).toEqual(box);

  // A link, unlike Back, leads to the page as it is at first.
  await page.getByRole('link', { name: 'Days', exact: true }).click();
  await page.getByRole('button', { name: 'All', exact: true, pressed: true }).waitFor();
  expect(await scrollOf(page)).toBe(0);
});

test('at 390 px nothing is off the screen, and the models are in a menu', async () => {
  const page = await visitMadeUp({ nodes, lastRun, overview: 'Hello' }, 'days', PHONE);
  const offScreen = () =>
    page
      .locator('header *, main *:not(.frame *, .sql *)')
      .evaluateAll((all) =>
        all.filter((each) => each.getBoundingClientRect().right > 390.5).map((each) => each.outerHTML.slice(0, 80)),
      );
  await page.getByRole('img', { name: '2023-12-31: stale' }).first().waitFor();
  expect(await offScreen()).toEqual([]);
  for (const name of ['Last run', 'Personal data']) {
    await page.getByRole('link', { name }).tap();
    await heading(page, name);
    expect(await offScreen()).toEqual([]);
  }

  await page.getByRole('button', { name: 'Models', exact: true }).tap();
  await page.getByRole('button', { name: 'models 150' }).tap();
  await page
    .getByRole('link', { name: nameOf(2) })
    .first()
    .tap();
  await heading(page, nameOf(2));
  await page.getByRole('link', { name: 'a_column_with_a_long_name_3', exact: true }).tap();
  const lineage = page.getByRole('group', { name: 'Column lineage' });
  await lineage.waitFor();
  expect(await offScreen()).toEqual([]);
  const centre = (await lineage.locator('.centre').boundingBox())!;
  expect([centre.x > 0, centre.x + centre.width < 390]).toEqual([true, true]);
});

test('in a page, a finger scrolls up and down, moves the graph sideways, pinches and taps', async () => {
  const page = await visitMadeUp({ nodes: nodes.slice(0, 5) }, `node?id=${nameOf(2)}`, PHONE);
  const browser = await page.context().newCDPSession(page);
  const centre = async () => (await page.locator('.box.centre').boundingBox())!;
  /** Each finger is where it starts, and how far it goes. */
  const swipe = async (...fingers: [x: number, dx: number, dy: number][]) => {
    const top = (await page.locator('.frame').boundingBox())!.y + 30;
    for (let step = 0; step <= 5; step++) {
      const touchPoints = fingers.map(([x, dx, dy], id) => ({ id, x: x + (dx * step) / 5, y: top + (dy * step) / 5 }));
      await browser.send('Input.dispatchTouchEvent', { type: step === 0 ? 'touchStart' : 'touchMove', touchPoints });
    }
    await browser.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  };
  const start = await centre();
  await swipe([150, 100, 0]);
  await eventually(async () => Math.round((await centre()).x - start.x)).toBe(100);
  await swipe([150, -50, 0], [250, 50, 0]);
  await eventually(async () => Math.round((await centre()).width / start.width)).toBe(2);
  expect(await scrollOf(page)).toBe(0);

  await page.getByRole('button', { name: 'Show all' }).tap();
  await page.locator('.box').first().tap();
  await heading(page, nameOf(1));
  await swipe([150, 0, -100]);
  await eventually(() => scrollOf(page)).toBeGreaterThan(50);
});

test('in a page, the wheel scrolls, and zooms only with Ctrl', async () => {
  const page = await visitMadeUp({ nodes: nodes.slice(0, 5) }, `node?id=${nameOf(2)}`);
  const width = async () => (await page.locator('.box.centre').boundingBox())!.width;
  const start = await width();
  await page.locator('.box.centre').hover();
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await eventually(async () => ((await width()) / start).toFixed(2)).toBe('1.25');
  await page.mouse.wheel(0, 100);
  await eventually(() => scrollOf(page)).toBe(100);
  expect(((await width()) / start).toFixed(2)).toBe('1.25');
});
