import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { referenceProject, TABLES } from '../../reference/warehouse.ts';
import { repository } from '../../support/project.ts';
import { canonicalRows, type GetSpark, parseExactly } from './project.ts';

const USERS = 'seeds/raw/gmall/user_info/dt=2022-06-10/part-0.jsonl';
const STORES = 'seeds/raw/retail/t_store/dt=2022-06-10/part-0.csv';

export function referenceWarehouse(spark: GetSpark) {
  it('ends with the expected rows after a kill and a corrected day', async () => {
    const project = referenceProject();
    project.env = { SPARK_HOST: '127.0.0.1', SPARK_PORT: String(spark().port) };
    project.flags = ['--target', 'spark'];
    const right = { [USERS]: project.read(USERS), [STORES]: project.read(STORES) };
    project.write({
      [USERS]: project.read(USERS.replace('06-10', '06-11')),
      [STORES]: `${right[STORES].split('\n')[0]}\n`,
    });

    const { child, printed, ended } = project.spawn('run');
    await printed(/2022-06-09 +dim_user_zip/);
    child.kill('SIGKILL');
    expect((await ended).code).toBeNull();
    await project.ok('run');
    await project.write(right).ok('run');
    expect((await project.ok('run')).output).toMatch(/up to date/i);

    expect(TABLES).toHaveLength(30);
    for (const table of TABLES) {
      const sql = `select * ${table === 'feature_log' ? 'except (update_time)' : ''} from {{ ref('${table}') }}`;
      const { stdout } = await project.ok('show --output json --limit -1 --quiet --inline', sql);
      const lines = readFileSync(join(repository, 'test/fixtures/expected', `${table}.jsonl`), 'utf8')
        .trimEnd()
        .split('\n');
      expect
        .soft(canonicalRows(parseExactly(stdout, '').show), table)
        .toEqual(canonicalRows(lines.map((line) => parseExactly(line, ''))));
    }
  });
}
