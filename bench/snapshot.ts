// One day of changes to a large SCD2 history. Half of the changes are to keys that it has, and half are new keys.
import { deepStrictEqual } from 'node:assert';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench, Contender } from './bench.ts';
import { query } from './database.ts';
import { measureFloor } from './floor.ts';
import { measure, measuredRun, withProject } from './measured-run.ts';

const [FIRST, SECOND] = ['2022-06-08', '2022-06-09'];
const DATABASE = 'bench.duckdb';
const COLUMNS = 'id, name, email, level';
const KEY_TESTS = 'columns: [{name: id, data_tests: [not_null]}]';

const FILES = {
  'wh/project.yml': `name: bench
start_date: ${FIRST}
end_date: ${SECOND}
targets: {dev: {type: duckdb, path: ${DATABASE}}}
`,
  'wh/models/users.sql': `{{ config(materialized='snapshot', unique_key='id', strategy='changes') }}
select ${COLUMNS} from '../{{ run_date }}.parquet'`,
  'wh/models/users.yml': `models: [{name: users, data_tests: [{scd2_history: {unique_key: id}}], ${KEY_TESTS}}]`,

  'dbt/dbt_project.yml': 'name: bench\nprofile: bench\nflags: {send_anonymous_usage_stats: false}\n',
  'dbt/profiles.yml': `bench:
  target: dev
  outputs: {dev: {type: duckdb, path: ${DATABASE}, settings: {autoinstall_known_extensions: false}}}
`,
  'dbt/snapshots/users.sql': `{% snapshot users %}
{{ config(unique_key='id', strategy='timestamp', updated_at='updated_at') }}
select * from '../{{ env_var("DAY") }}.parquet'
{% endsnapshot %}`,
};

/** How a zip table is kept in Hive: the open versions and the changes are ranked, and the table is written again. */
const REWRITE = `create or replace table users as
  select ${COLUMNS}, start_date, if(place = 1, end_date, date '${FIRST}') as end_date
  from (
    select *, row_number() over (partition by id order by start_date desc) as place
    from (
      from users where end_date = '9999-12-31'
      union all select ${COLUMNS}, date '${SECOND}', date '9999-12-31' from '../${SECOND}.parquet'
    )
  )
  union all from users where end_date < '9999-12-31'`;

function writeDay(root: string, day: string, ids: string): Promise<unknown> {
  return query(
    ':memory:',
    `copy (
      select id, 'user ' || id as name, left(md5(id || '${day}'), 12) || '@example.com' as email, (id % 7)::int as level,
        timestamp '${day}' as updated_at
      from (${ids}) as ids(id)
    ) to '${join(root, day)}.parquet'`,
  );
}

export function snapshot(bench: Bench): Promise<void> {
  const half = bench.sized(50_000);
  const keys = half * 200;
  return withProject(FILES, async (root) => {
    const [own, peer] = [join(root, 'wh'), join(root, 'dbt')];
    await writeDay(root, FIRST, `from range(${keys})`);
    await writeDay(root, SECOND, `from range(0, ${keys}, 200) union all from range(${keys}, ${keys + half})`);
    const [[sum] = []] = await query(
      ':memory:',
      `select sum(hash(${COLUMNS})) from (
        from '${root}/*.parquet' qualify updated_at = max(updated_at) over (partition by id))`,
    );
    const onSecondDay = (folder: string, isOpen: string): Pick<Contender, 'prepare' | 'check'> => ({
      prepare: () => copyFileSync(join(folder, FIRST), join(folder, DATABASE)),
      check: async () =>
        deepStrictEqual(
          await query(join(folder, DATABASE), `select count(*), sum(hash(${COLUMNS})) filter (${isOpen}) from users`),
          [[String(keys + 2 * half), sum]],
        ),
    });
    const dbtSnapshot = (day: string): string[] => ['env', `DAY=${day}`, ...(bench.settings.peer ?? []), 'snapshot'];

    await measuredRun(own, ['run', '--date', FIRST]);
    if (bench.settings.peer) await measure(peer, dbtSnapshot(FIRST));
    for (const folder of bench.settings.peer ? [own, peer] : [own])
      copyFileSync(join(folder, DATABASE), join(folder, FIRST));

    const zip = onSecondDay(own, "end_date = '9999-12-31'");
    const statements = [{ id: 'users', sql: REWRITE, after: [] }];
    const [wh, rewrite, dbt] = await bench.race(`One SCD2 day, ${keys} keys and ${2 * half} changes`, [
      { name: 'wh, with two tests', ...zip, run: () => measuredRun(own, ['run', '--date', SECOND]) },
      {
        name: 'rewrite',
        ...zip,
        run: () => measureFloor(own, { database: DATABASE, threads: 1, setup: [], statements }),
      },
      bench.peer(() => ({
        ...onSecondDay(peer, 'dbt_valid_to is null'),
        run: () => measure(peer, dbtSnapshot(SECOND)),
      })),
    ]);
    bench.target('times as fast as the rewrite', rewrite.seconds / wh.seconds, { atLeast: 5 });
    bench.timesAsFast(wh, dbt, 1);
  });
}
