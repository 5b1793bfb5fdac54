import { get } from 'node:http';
import { expect, test } from 'vitest';
import { serve } from '../site/support.ts';
import { TestProject } from '../support/project.ts';

function statusOf(url: string, path: string, host?: string) {
  return new Promise<number | undefined>((resolve, reject) => {
    get(url, { path, headers: host ? { host } : {} }, (response) => resolve(response.resume().statusCode)).on(
      'error',
      reject,
    );
  });
}

test('the server gives only the site, only under a local name, and a taken port is a clear error', async () => {
  const project = new TestProject({ 'models/a.sql': 'select 1 as n' });
  const { url, stop } = await serve(project);
  try {
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    expect(await statusOf(url, '/')).toBe(200);
    expect(await statusOf(url, '/../project.yml')).toBe(404);
    expect(await statusOf(url, '/data.json', 'elsewhere.example')).toBe(403);

    const second = await project.wh('docs serve --port', new URL(url).port);
    expect(second.code).toBe(2);
    expect(second.stderr).toContain('Choose another with --port');
  } finally {
    await stop();
  }
});
