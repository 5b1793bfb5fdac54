import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository, TestProject } from '../support/project.ts';
import * as styles from './styles.ts';
import { buildOutOfOrder, folderOf, importHive, runScripts, tablesOf } from './support.ts';

const DAYS = ['2024-02-28', '2024-02-29', '2024-03-01'];
const RANGE = ['--start-date', DAYS[0], '--end-date', DAYS[2]];

test('the bike warehouse gives the tables that Hive gave', async () => {
  const bike = join(repository, 'test/fixtures/hive/bike');
  const { project, code, output } = await importHive(bike, '--set', `DATA_ROOT=${bike}/data`, ...RANGE);
  expect(code, output).toBe(0);
  expect(output).toMatch(
    /--first-day 'bash \S*nightly.sh \{day\} first'\n.*--daily 'bash \S*nightly.sh \{day\}'\nImported 17 of 17/,
  );
  await buildOutOfOrder(project, DAYS);
  const { tables } = JSON.parse(readFileSync(join(bike, 'expected.json'), 'utf8'));
  const found = await tablesOf(project).contents(Object.keys(tables));
  for (const [name, { columns, rows }] of Object.entries<{ columns: string[]; rows: string[][] }>(tables)) {
    expect(
      found[name][0].map((column) => column.split(' ')[0]),
      name,
    ).toEqual(columns);
    expect(found[name][1], name).toEqual(['', ...rows.map((row) => row.join('\t'))].sort());
  }
  expect(project.read('models/dim/dim_station_full.sql')).not.toContain('is_first_day');
  expect(project.read('models/dim/dim_rider_zip.sql')).toContain("-- A rider's newest version stays open.");
  expect(project.read('models/dim/dim.yml')).toContain('description: 会员拉链');
  expect(project.read('IMPORT.md')).toMatch(/bike.dim_rider_zip.*build_dim_init.sh:12, \S*build_dim.sh:15/);
}, 120_000);

const LEGACY =
  'ods.readers ods.loans library.dim_reader_history library.dwd_loan library.dwd_fine library.dws_branch_metric library.ads_daily_total'.split(
    ' ',
  );

function legacy() {
  const folder = TestProject.copyOf(join(repository, 'examples/legacy'));
  const nightly = `bash ${folder.path('nightly.sh')}`;
  const variables = { LANDING: folder.path('landing') };
  const nights = [`${nightly} 20240228 init`, `${nightly} 20240229`, `${nightly} 20240301`];
  const args = [
    '--daily',
    `${nightly} {day:yyyyMMdd}`,
    '--first-day',
    `${nightly} {day:yyyyMMdd} init`,
    '--set',
    `LANDING=${variables.LANDING}`,
  ];
  return { folder, args, run: (count = 3) => runScripts(nights.slice(0, count), variables) };
}

test('the example equals its scripts run in order, also once a file of the second day is corrected', async () => {
  const { folder, run } = legacy();
  const { project, code, output } = await importHive(
    folder.root,
    '--set',
    `LANDING=${folder.path('landing')}`,
    ...RANGE,
  );
  expect(code, output).toBe(0);
  await buildOutOfOrder(project, DAYS);
  const before = await tablesOf(project).contents(LEGACY);
  expect(before).toEqual(await (await run()).contents(LEGACY));

  folder.write({ 'landing/readers/20240229.txt': '1,ada moss,south\n' });
  expect((await project.ok('run')).output).not.toContain('2024-02-28');
  const after = await tablesOf(project).contents(LEGACY);
  expect(after).not.toEqual(before);
  expect(after).toEqual(await (await run()).contents(LEGACY));
}, 120_000);

test('a project can start from exported tables, in text or in Parquet', async () => {
  const { folder, args, run } = legacy();
  const hive = await run(2);
  const exported = folderOf({});
  const queries = {
    'library.db/dim_reader_history': 'select * from library.dim_reader_history',
    'library.db/ads_daily_total': 'select * from library.ads_daily_total',
    'library.db/dwd_fine/month=2024-02': 'select loan_id, reader_id, fine from library.dwd_fine',
  };
  await hive.hive(
    '-e',
    Object.entries(queries)
      .map(([path, sql]) => `insert overwrite local directory '${exported.path(path)}' ${sql};`)
      .join(''),
  );
  const copies = [
    ['dwd_loan', 'ds'],
    ['dws_branch_metric', 'dt, metric'],
  ].map(
    ([name, keys]) =>
      `copy library.${name} to '${exported.path('library.db', name)}' (format parquet, partition_by (${keys}));`,
  );
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const database = await DuckDBInstance.create(hive.file);
  const connection = await database.connect();
  await connection.run(copies.join(''));
  connection.closeSync();
  database.closeSync();

  const names = LEGACY.filter((name) => name.startsWith('library.'));
  const wanted = await (await run()).contents(names);
  folder.write({
    'landing/readers/20240228.txt': null,
    'landing/readers/20240229.txt': null,
    'landing/loans/20240228.txt': null,
    'landing/loans/20240229.txt': null,
  });
  const { project, code, output } = await importHive(
    ...args,
    '--exported',
    exported.root,
    '--start-date',
    DAYS[1],
    '--end-date',
    DAYS[2],
  );
  expect(code, output).toBe(0);
  expect(output).toContain('ods.loans is empty on the first day');
  await project.ok('run');
  await project.ok(`run --date ${DAYS[2]}`);
  expect(await tablesOf(project).contents(names)).toEqual(wanted);
}, 120_000);

test('each way of filling a table gives the rows of the scripts', async () => {
  const folder = folderOf(styles.FILES);
  const line = `bash ${folder.path('night.sh')} -d`;
  const range = ['--start-date', styles.DAYS[0], '--end-date', styles.DAYS[3]];
  const args = [
    '--daily',
    `${line} {day}`,
    '--first-day',
    `${line} {day} -i`,
    '--set',
    `DATA=${folder.root}`,
    '--root',
    folder.root,
  ];
  const { project, code, output } = await importHive(...args, ...range);
  expect(code, output).toBe(0);
  await project.ok('check');
  await buildOutOfOrder(project, styles.DAYS);
  const nights = styles.DAYS.map((day, at) => `${line} ${day} ${at === 0 ? '-i' : ''}`);
  const wanted = await (await runScripts(nights, { DATA: folder.root }, folder.root)).contents(styles.TABLES);
  const found = await tablesOf(project).contents(styles.TABLES);
  for (const name of styles.TABLES) expect.soft(found[name][1], name).toEqual(wanted[name][1]);
}, 120_000);
