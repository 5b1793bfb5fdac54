import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { STATE_FORMAT } from '../../src/engine/state.ts';
import { D1, D2, D3, D4, planned, states, table } from '../support/days.ts';
import { repository, TestProject } from '../support/project.ts';

const formats = Array.from({ length: STATE_FORMAT }, (_, index) => index + 1);

async function stored(fixture: string) {
  const project = TestProject.copyOf(join(repository, 'test/fixtures', fixture));
  const instance = await DuckDBInstance.create(project.path('warehouse.duckdb'));
  const connection = await instance.connect();
  await connection.run(project.read('warehouse.sql'));
  connection.closeSync();
  instance.closeSync();
  return project;
}

test('a warehouse of state format 1 opens whole, and its days can be restated', async () => {
  const project = await stored('state-format-1');
  expect(Object.values(await states(project)).flat()).toEqual(Array(9).fill('built'));
  expect((await project.ok('status')).stdout).toContain('main.retired');
  await project.write({ [`feeds/${D2}.csv`]: 'id,value\n1,b\n' }).ok('run');
  expect(await table(project, 'appended', 'value')).toEqual([['a'], ['a'], ['b']]);
  expect(await table(project, 'history')).toEqual([
    [1, 'a', D1, D1],
    [1, 'a', D3, '9999-12-31'],
    [1, 'b', D2, D2],
  ]);
});

describe.each(formats)('a shop that was stored in format %i', (format) => {
  const shop = () => stored(`state-format-${format}-shop`);
  const LEVELS = [['bronze'], ['gold'], ['silver']];

  test('has nothing rebuilt, and no history lost to a rerun', async () => {
    const project = await shop();
    expect((await project.ok('run')).stdout).toBe('Everything is up to date.\n');
    expect(await project.values('from _wh.format')).toEqual([[STATE_FORMAT]]);
    const { stdout } = await project.ok(`run --from ${D1}`);
    expect(/levels is kept.*raw.users has changed since/.test(stdout)).toBe(format === 1);
    expect((await project.wh('run --full-refresh')).code).not.toBe(0);
    for (const name of ['levels', 'by_level', 'log']) expect(await table(project, name, 'level'), name).toEqual(LEVELS);
  });

  test('follows a correction as far as its SQL reads, and keeps a day that has lost a file', async () => {
    const project = await shop();
    project.write({ [`feeds/${D1}/am.csv`]: null, [`feeds/${D2}/am.csv`]: 'id,amount\n1,1009\n' });
    const { stderr } = await project.ok('run');
    expect(await table(project, 'to_date', 'amount')).toEqual([[108], [1217], [1327]]);
    expect(await project.values("select amount, level from {{ ref('by_level') }} order by dt")).toEqual([
      [108, 'bronze'],
      [format === 1 ? 109 : 1109, 'silver'],
      [110, 'gold'],
    ]);
    expect(stderr.includes('by_level is out of date, but kept')).toBe(format === 1);
  });

  test('takes an edit that was made meanwhile, and goes on to the next night', async () => {
    const project = await shop();
    project.write({ 'project.yml': project.read('project.yml').replace('times: 2', 'times: 3') });
    expect(await planned(project)).toEqual([`latest ${D3}`, `sales ${D3}`]);
    const night = { 'feeds/users.csv': 'id,level\n1,lead\n', [`feeds/${D4}/am.csv`]: 'id,amount\n1,1\n' };
    await project.write({ ...night, 'project.yml': project.read('project.yml').replace(D3, D4) }).ok('run');
    await project.ok(`run --from ${D3}`);
    expect(await table(project, 'levels', 'level')).toEqual([['bronze'], ['gold'], ['lead'], ['silver']]);
  });
});
