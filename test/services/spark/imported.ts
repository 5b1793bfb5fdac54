import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { importHive } from '../../import/support.ts';
import { repository } from '../../support/project.ts';
import { SparkProject, type GetSpark } from './project.ts';

export function importedWarehouse(spark: GetSpark) {
  it('has the tables that it has on DuckDB, also after a rerun', async () => {
    const bike = join(repository, 'test/fixtures/hive/bike');
    const imported = await importHive(
      bike,
      '--set',
      `DATA_ROOT=${bike}/data`,
      '--start-date',
      '2024-02-28',
      '--end-date',
      '2024-03-01',
    );
    expect(imported.code, imported.output).toBe(0);
    const project = new SparkProject(spark(), {}, parse(imported.project.read('project.yml')));
    for (const folder of ['models', 'macros'])
      cpSync(imported.project.path(folder), project.path(folder), { recursive: true });
    await project.onBoth('run');
    await project.ok('run --date 2024-02-29');
    await project.ok('run');
    const { tables } = JSON.parse(readFileSync(join(bike, 'expected.json'), 'utf8'));
    await project.expectSame(...Object.keys(tables).map((name) => `ref('${name.split('.')[1]}')`));
  });
}
