import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderOf, importHive } from '../import/support.ts';
import { startMariaDb, type TestServer } from './mariadb.ts';

let server: TestServer;
beforeAll(async () => void (server = await startMariaDb()));
afterAll(() => server.stop());

const script = (port: number) => String.raw`
pull() { sqoop import --connect jdbc:mysql://127.0.0.1:${port}/shop?useSSL=false --username wh --password hunter2 "$@"; }
pull --table orders --hive-import --hive-overwrite --hive-table copy
pull --table orders --columns id,is_paid,made --where "date(made) = '$1'" --hive-import --hive-overwrite --hive-table fresh \
  --hive-partition-key dt --hive-partition-value $1
filter="(date_format(made,'%Y-%m-%d')='$1' or date_format(edited,'%Y-%m-%d')='$1')"
[ "$2" = first ] && filter="1=1"
pull --query "select o.id, 'x' from orders o where $filter and id < 9 and \$CONDITIONS" --target-dir /in/$1 --delete-target-dir
hive -e "load data inpath '/in/$1' overwrite into table changed partition (dt='$1')"
`;

test("Sqoop's imports become sources in the matching modes, which give the day's rows", async () => {
  await server.query(`create table orders (id int, is_paid tinyint(1), made datetime, edited datetime);
    insert into orders values (1, 1, '2024-01-01', '2024-02-29 08:00'), (2, 0, '2024-02-28 23:59', null), (3, null, '2024-02-29', null), (9, 1, '2024-02-29', null)`);
  const folder = folderOf({
    'night.sh': script(server.port),
    'ddl.sql': `create table copy (id bigint, is_paid boolean, made string, edited timestamp);
      create table fresh (n int, paid boolean, at string) partitioned by (dt string);
      create table changed (id int, mark string) partitioned by (dt string);`,
  });
  const line = `${folder.path('night.sh')} {day}`;
  const args = ['--daily', line, '--first-day', `${line} first`, '--ddl', folder.path('ddl.sql')];
  const { project, code, output } = await importHive(...args, '--start-date', '2024-02-28', '--end-date', '2024-02-29');
  expect(code, output).toBe(0);
  expect(project.read('models/sources.yml')).toMatch(/load: full[^]*load: new[^]*load: changed/);
  project.env.SHOP_PASSWORD = decodeURIComponent(new URL(server.url).password);
  await project.ok('run');
  expect(await project.values("select id, is_paid from {{ ref('copy') }} order by id")).toEqual([
    [1, true],
    [2, false],
    [3, null],
    [9, true],
  ]);
  expect(await project.values("select n, dt from {{ ref('fresh') }} order by n")).toEqual([
    [2, '2024-02-28'],
    [3, '2024-02-29'],
    [9, '2024-02-29'],
  ]);
  expect(await project.values("select dt, id, mark from {{ ref('changed') }} order by dt, id")).toEqual([
    ['2024-02-28', 1, 'x'],
    ['2024-02-28', 2, 'x'],
    ['2024-02-28', 3, 'x'],
    ['2024-02-29', 1, 'x'],
    ['2024-02-29', 3, 'x'],
  ]);
});
