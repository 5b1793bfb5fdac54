import { expect, test } from 'vitest';
import { serve, shop } from '../site/support.ts';
import { TestProject } from '../support/project.ts';
import { eventually, fileUrl, forgiveLostConnections, rowsOf, visit } from './site-browser.ts';

const columns = Array.from({ length: 60 }, (_, index) => `amount + ${index} as c${index}`).join(', ');
const wide = (first: string) => `select\n  ${first},\n  ${columns}\nfrom {{ source('raw', 'orders') }}`;
const files = {
  ...shop,
  'models/wide.sql': wide('phone'),
  'models/below.sql': "select * from {{ ref('wide') }}",
};

test('a served page shows an error in SQL above the last good columns, and keeps its place', async () => {
  const project = new TestProject(files);
  const { url, stop } = await serve(project);
  const page = await visit(`${url}#node?id=model.shop.below`);
  try {
    const before = await rowsOf(page, 'Columns');
    const scroll = () => page.locator('main').evaluate((main) => main.scrollTop);
    await page.locator('main').evaluate((main) => main.scrollTo(0, 1500));
    for (const [mistake, shown] of [
      ['phone phone phone', /models\/wide\.sql:2:\d+: error: .*\[syntax-error\]/],
      ['phoen', /models\/wide\.sql:2:3: error: .*\[unknown-column\][^]*2 \|\s+phoen/],
    ] as const) {
      project.write({ 'models/wide.sql': wide(mistake) });
      await page.getByRole('alert').getByText(shown).waitFor();
      expect([await rowsOf(page, 'Columns'), await scroll()]).toEqual([before, 1500]);
    }

    // The rest of the site goes on while one model is broken.
    project.write({ 'models/added.sql': 'select 1 as n' });
    await page.getByRole('link', { name: 'added' }).waitFor();
    expect(await rowsOf(page, 'Columns')).toEqual(before);

    project.write({ 'models/wide.sql': wide('id') });
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await eventually(async () => (await rowsOf(page, 'Columns'))[0][0]).toBe('id');
  } finally {
    await page.close();
    await stop();
  }
});

test('docs generate tells of an error in the terminal, above each page, and among the personal columns', async () => {
  const project = new TestProject({ ...files, 'models/wide.sql': wide('phone phone phone') });
  const { stderr } = await project.ok('docs generate --quiet');
  expect(stderr).toMatch(/models\/wide\.sql:2:\d+: warning/);
  expect(stderr).toContain('may lack columns of wide, below, personal ones among them');
  const page = await visit(fileUrl(project.path('target/index.html'), 'personal'));
  expect(await page.getByRole('alert').textContent()).toContain('models/wide.sql:2');
  expect(await page.getByText('This list may lack columns').getByRole('link').allTextContents()).toEqual([
    'wide',
    'below',
  ]);
  expect((await project.wh('docs generate --warn-error')).code).toBe(2);
});

test('a page says that its server has stopped, and goes on when one is back', async () => {
  const project = new TestProject({ 'models/a.sql': 'select 1 as n' });
  const first = await serve(project);
  const page = await visit(first.url);
  await first.stop();
  await page.getByRole('alert').getByText('The server has stopped').waitFor();
  const second = await serve(project.write({ 'models/added.sql': 'select 1 as n' }), new URL(first.url).port);
  try {
    await page.getByRole('navigation', { name: 'Layers' }).getByRole('link', { name: 'added' }).waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
  } finally {
    await page.close();
    await second.stop();
    forgiveLostConnections();
  }
});
