import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { STATE_FORMAT } from '../../src/engine/state.ts';
import { D1, D2, D3, states, table } from '../support/days.ts';
import { repository, TestProject } from '../support/project.ts';

const formats = Array.from({ length: STATE_FORMAT }, (_, index) => index + 1);

test.each(formats)('a warehouse of state format %i opens whole, and its days can be restated', async (format) => {
  const project = TestProject.copyOf(join(repository, `test/fixtures/state-format-${format}`));
  const instance = await DuckDBInstance.create(project.path('warehouse.duckdb'));
  const connection = await instance.connect();
  await connection.run(project.read('warehouse.sql'));
  connection.closeSync();
  instance.closeSync();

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
