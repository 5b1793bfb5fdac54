import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { TestProject } from '../support/project.ts';
import { expectFinalRows, referenceProject } from './warehouse.ts';

/** The files of `day`, each with what `contentOf` gives for its path. */
function feedsOf(project: TestProject, day: string, contentOf: (path: string) => string) {
  const names = readdirSync(project.path('seeds/raw'), { recursive: true, encoding: 'utf8' });
  const paths = names.filter((name) => name.includes(`dt=${day}/`)).map((name) => `seeds/raw/${name}`);
  expect(paths).toHaveLength(27);
  return Object.fromEntries(paths.map((path) => [path, contentOf(path)]));
}

test('days run out of order, two of them from wrong files, end right after one plain run', async () => {
  const project = referenceProject();
  const right = ['2022-06-09', '2022-06-11'].map((day) => feedsOf(project, day, (path) => project.read(path)));
  project.write(feedsOf(project, '2022-06-09', (path) => project.read(path.replace('06-09', '06-11'))));
  project.write(feedsOf(project, '2022-06-11', (path) => `${project.read(path).split('\n')[0]}\n`));

  for (const day of ['08', '11', '09', '10']) await project.ok(`run --date 2022-06-${day}`);
  for (const files of right) project.write(files);
  await project.ok('run');

  await expectFinalRows(project);
});

test('runs that are killed outright leave what one plain run completes', async () => {
  const project = referenceProject();
  const moments = [
    /^ok /m,
    /08 +dim_user_zip/,
    /09 +gmall\.user_info/,
    /09 +dws_nshop_sales_daily/,
    /10 +dim_user_zip/,
    /11 +dwd_/,
  ];
  for (const moment of moments) {
    const { child, printed, ended } = project.spawn('run');
    // A quick run can be past the moment already, or have ended before the signal comes.
    await printed(moment).catch(() => {});
    child.kill('SIGKILL');
    const { code, output } = await ended;
    expect(moment === moments[0] ? [null] : [null, 0], output).toContain(code);
  }
  await project.ok('run');
  await expectFinalRows(project);
});
