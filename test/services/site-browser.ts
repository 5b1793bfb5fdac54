import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import type { SiteData, SiteNode } from '../../src/site/data.ts';
import { toJson, toPage } from '../../src/site/page.ts';
import { temporaryFolder, type TestProject } from '../support/project.ts';

const FLAGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

let browser: Browser;
const complaints: string[] = [];

beforeAll(async () => {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need chromium on the PATH.');
  browser = await chromium.launch({ executablePath, args: FLAGS });
});
afterAll(() => browser?.close());

// No page may throw, break its own policy, or ask for anything from elsewhere.
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  expect(complaints.splice(0)).toEqual([]);
});

export async function visit(url: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
  const own = new URL('.', url).href;
  page.on('pageerror', (error) => complaints.push(String(error.stack)));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(own) || complaints.push(`asked for ${request.url()}`));
  await page.goto(url);
  await page.locator('main').waitFor();
  return page;
}

export function fileUrl(path: string, hash = '') {
  return `${pathToFileURL(path).href}#${hash}`;
}

export function madeUpNode(id: string, details: Partial<SiteNode> = {}): SiteNode {
  const lists = { tags: [], facts: [], parents: [], columns: [], tests: [], days: [] };
  return { id, label: id, kind: 'model', form: 'table', layer: 'models', description: '', ...lists, ...details };
}

export function visitMadeUp(details: Partial<SiteData>, hash = '', options: BrowserContextOptions = {}) {
  const data = { name: 'shop', target: 'dev', generatedAt: new Date().toISOString(), nodes: [], ...details };
  const path = join(temporaryFolder(), 'index.html');
  writeFileSync(path, toPage(toJson(data), { live: false }));
  return visit(fileUrl(path, hash), options);
}

export async function heading(page: Page, name: string) {
  await page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
}

export function boxesOf(page: Page) {
  return page.locator('.box').evaluateAll((boxes) =>
    boxes.map((box) => {
      const { left, right, top, bottom } = box.getBoundingClientRect();
      const text = box.querySelector('.text > span')!;
      return { name: text.textContent!, left, right, top, bottom, isCut: text.scrollWidth > text.clientWidth };
    }),
  );
}

export function overlaps(boxes: Awaited<ReturnType<typeof boxesOf>>) {
  return boxes.flatMap((a, index) =>
    boxes
      .slice(index + 1)
      .filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
      .map((b) => `${a.name} covers ${b.name}`),
  );
}

/** The limit only catches a hang. */
export function eventually<T>(read: () => Promise<T>) {
  return expect.poll(read, { timeout: 30_000 });
}

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

export async function visitGenerated(project: TestProject, hash: string, options: BrowserContextOptions = {}) {
  await project.ok('docs generate');
  return visit(fileUrl(project.path('target/index.html'), hash), options);
}

/** The text of each cell in the rows of a section. */
export function rowsOf(page: Page, section: string) {
  return page
    .getByRole('region', { name: section, exact: true })
    .locator('tbody tr')
    .evaluateAll((rows) =>
      rows.map((row) => [...row.children].map((cell) => (cell as HTMLElement).innerText.replace(/\s+/g, ' ').trim())),
    );
}

export async function tilesOf(page: Page) {
  const tiles = await page.locator('.tiles > div').allInnerTexts();
  return Object.fromEntries(tiles.map((text) => text.split('\n')).map(([name, value]) => [name, Number(value)]));
}

/** For a test that stops its server, after which the browser reports each try to reach it. */
export function forgiveLostConnections() {
  complaints.splice(0, Infinity, ...complaints.filter((text) => !text.includes('net::ERR_')));
}
