import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { referenceProject, TABLES } from '../../reference/warehouse.ts';
import { repository, type TestProject } from '../../support/project.ts';
import { startCluster } from './cluster.ts';
import { canonicalRows, type GetSpark, parseExactly } from './project.ts';
import { type Spark, startSpark } from './server.ts';

const USERS = 'seeds/raw/gmall/user_info/dt=2022-06-10/part-0.jsonl';
const STORES = 'seeds/raw/retail/t_store/dt=2022-06-10/part-0.csv';

export function referenceWarehouse(spark: GetSpark) {
  it('ends with the expected rows after a kill and a corrected day', async () => {
    const project = projectOn(spark());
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

    await expectReferenceRows(project);
  });
}

export function referenceOnCluster(home: string) {
  it('ends with the expected rows though a worker dies during a day', async () => {
    const cluster = await startCluster(home);
    onTestFinished(() => cluster.stop());
    const spark = await startSpark(home, { master: cluster.url });
    onTestFinished(() => spark.stop());
    const project = projectOn(spark);

    const { printed, ended } = project.spawn('run');
    await printed(/2022-06-09 +dim_user_zip/);
    const busyAt = spark.log().length;
    // Once both executors have taken a task, the one that dies is likely to be at work.
    const isBusy = (executor: number) =>
      new RegExp(`Starting task .*executor ${executor}`).test(spark.log().slice(busyAt));
    while (!isBusy(0) || !isBusy(1)) await sleep(10);
    cluster.killWorker();
    const { code, output } = await ended;
    expect(code, output).toBe(0);
    expect(spark.log()).toContain('Lost executor');
    await expectReferenceRows(project);
  });
}

function projectOn({ port }: Spark) {
  const project = referenceProject();
  project.env = { SPARK_HOST: '127.0.0.1', SPARK_PORT: String(port) };
  project.flags = ['--target', 'spark'];
  return project;
}

async function expectReferenceRows(project: TestProject) {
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
}
