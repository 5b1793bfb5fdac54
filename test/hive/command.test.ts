import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { repository, TestProject, wh } from '../support/project.ts';
import { HiveFolder } from './support.ts';

describe('the command line', () => {
  test('takes variables, settings and a first script as hive does', async () => {
    const folder = new HiveFolder({
      'init.hql': 'create database shop; set hivevar:inner=${a}${b};',
      'more.hql':
        "\ufeff-- it's; a comment\r\nselect '${inner}', '${hiveconf:c}', '${env:TZ}', '${unset}', ';', current_database();\r\n",
    });
    await folder.hive('-i', folder.path('init.hql'), '-e', '');
    folder.write({ 'init.hql': 'set hivevar:inner=${a}${b};' });
    const flags = [
      '-i',
      folder.path('init.hql'),
      '-d',
      'a=1',
      '-hivevar',
      'b=x=y',
      '-hiveconf',
      'c=/a/*',
      '--database',
      'shop',
    ];
    expect(await folder.lines('source ${dir}/more.hql; set c; set nothing; quit; select 1', ...flags)).toEqual([
      '1x=y\t/a/*\tUTC\t${unset}\t;\tshop',
      'c=/a/*',
      'nothing is undefined',
    ]);
  });

  test('reads standard input, keeps its remarks out of the rows, and makes hive.duckdb', () => {
    const folder = new HiveFolder();
    const input = 'set hive.cli.print.header=true; create table t as select 1 a; select *, a + 1, a b from t';
    const { stdout, stderr, status } = spawnSync(process.execPath, [join(repository, 'bin/wh.cjs'), 'hive'], {
      input,
      cwd: folder.root,
      encoding: 'utf8',
    });
    expect([status, stdout]).toEqual([0, 't.a\t_c1\tb\n1\t2\t1\n']);
    expect(stderr).toMatch(/^OK\nTime taken/);
    expect(existsSync(folder.path('hive.duckdb'))).toBe(true);
  });

  test('stops at a failed statement, whose place it gives in the text as written', async () => {
    const folder = new HiveFolder({
      'a.hql': "create table t (amount int);\nselect '${dir}', amuont\nfrom t;\ndrop table t;",
    });
    const { code, stderr } = await folder.hive('-f', folder.path('a.hql'));
    expect(code).toBe(1);
    expect(stderr).toContain('a.hql:2:18');
    expect(stderr).toContain('Did you mean "amount"?');
    expect(await folder.lines('set hive.cli.errors.ignore=true; select nothing; show tables')).toEqual(['t']);
  });

  test('counts seconds in the time zone of the process, or of the setting', async () => {
    const folder = new HiveFolder();
    folder.env.TZ = 'Asia/Shanghai';
    const query =
      "select from_unixtime(0), unix_timestamp('1970-01-02 00:00:00'), cast(cast(0 as timestamp) as bigint)";
    expect(await folder.lines(`${query}; set hive.local.time.zone=GMT-1; ${query}`)).toEqual([
      '1970-01-01 08:00:00\t57600\t0',
      '1969-12-31 23:00:00\t90000\t0',
    ]);
  });
});

test.each([
  [
    "create temporary function f as 'com.x.F'; select f(1)",
    "f is the Java function com.x.F, which wh can't run.",
    '1:50',
  ],
  ["select transform(a) using 'cat' from t", "can't send rows through a program", '1:21'],
  ['select * from t tablesample (10 percent)', "can't take this sample", '1:15'],
  ['select input__file__name from t', 'wh has no input__file__name', '1:8'],
  ["select 'x' rlike '\\\\G'", "doesn't know \\G", '1:8'],
  ['select date_format(a, a) from t', 'must be the same for every row', '1:8'],
  [
    "select cast(concat('2020-01-01 00:00:00.123456789', a) as timestamp) from t",
    'keeps timestamps to the microsecond',
    '1:1',
  ],
  ['select a, count(*) from t group by 1', 'hive.groupby.position.alias', '1:8'],
  ['insert into t select 1, 2', 'takes 1 columns here (a), but the query has 2', '1:1'],
  ['alter table t change a a int', 'which a int would lose', '1:1'],
  ['set hive.compat=latest', "can't run with hive.compat=latest", '1:1'],
  ['select ${day}', 'The variable ${day} is not set', '1:8'],
  ['set hivevar:a=${b}; set hivevar:b=x${a}; select ${a}', 'in terms of itself', '1:42'],
  [
    "create table o (a int) stored as orc; load data local inpath '${dir}/x' into table o",
    'which is stored as orc',
    '1:39',
  ],
  ["insert overwrite local directory '${dir}' select 1", 'wh deletes no files of yours', '1:1'],
  ['drop database _hive cascade', "is wh's own", '1:1'],
])('%s is refused', async (sql, cause, place) => {
  const folder = new HiveFolder({ x: '1\n' });
  await folder.lines("create table t as select '' a");
  const said = await folder.failure(sql);
  expect(said).toContain(cause);
  expect(said).toContain(`-e:${place}`);
});

test('a Java function runs once it has a definition in SQL, even one that makes rows', async () => {
  const folder = new HiveFolder({ '.hiverc': "create temporary macro items(j string) from_json(j, 'array<string>');" });
  const script = `add jar /x.jar; create temporary function items as 'com.x.Items';
    select item from (select '[{"a": 1}, "b"]' j) t lateral view items(j) v as item`;
  expect(await folder.lines(script)).toEqual(['{"a":1}', 'b']);
});

test('what Hive 3 and Spark added is accepted', async () => {
  const folder = new HiveFolder();
  await folder.lines('create table t as select explode(array(1, 2, 2, 3)) a');
  expect(
    await folder.each([
      'select a from t intersect select 2 except select 3',
      'select a, (select max(b.a) + t.a from t b where b.a < t.a) from t where a > (select avg(a) from t)',
      'select count(*) n from t group by a order by sum(a) desc, a limit 1',
      "select * from (select 1 a, 'x' b) x left join (select 1 a, 'y' c) y using (a)",
      'select a, explode(array(a, 0)) from t left anti join (select 2 a union select 3) u on t.a = u.a',
      'create table u (a int not null); insert into u values (1), (2); update u set a = a * 5 where a = 1; delete from u where a = 2; select * from u',
    ]),
  ).toEqual([['2'], ['3\t5'], ['2'], ['1\tx\ty'], ['1\t1', '1\t0'], ['5']]);
});

describe('tables', () => {
  test('are ordinary ones, which other clients read and may replace', async () => {
    const folder = new HiveFolder();
    await folder.lines(`create database hive; create table hive.t (a varchar(2) comment 'c') partitioned by (dt string);
      insert into hive.t partition (dt='d') values ('abc'); create view v as select concat(a, 1.50) c from hive.t`);
    const instance = await DuckDBInstance.create(folder.path('hive.duckdb'));
    const connection = await instance.connect();
    expect((await connection.runAndReadAll('from hive.hive.t, v')).getRows()).toEqual([['ab', 'd', 'ab1.5']]);
    await connection.run(
      `create or replace table hive.hive.t as select 1::hugeint "Total", {'A': [uuid '${'0'.repeat(32)}']} s`,
    );
    connection.closeSync();
    instance.closeSync();
    expect(await folder.lines('select total / 2, length(s.a[0]) from hive.t')).toEqual(['0.5\t36']);
  });

  test('are left as they were by a statement that fails half way', async () => {
    const folder = new HiveFolder();
    await folder.lines('create table a as select 1 n; create table b (n int not null)');
    await folder.failure('from a insert overwrite table a select 2 insert into b select null');
    expect(await folder.lines('select * from a')).toEqual(['1']);
  });

  test('that wh run built can be read, but not written', async () => {
    const project = new TestProject({ 'models/orders.sql': "{{ config(materialized='table') }} select sum(1) as n" });
    const database = ['--database', project.path('w.duckdb')];
    await project.ok('run', ...database);
    const hive = (sql: string) => wh(['hive', '-S', ...database, '-e', sql]);
    expect((await hive('create table copy as select n + 1 m from orders; select * from copy')).output).toBe('2\n');
    for (const sql of [
      'insert into orders select 1',
      'drop table orders',
      'alter table orders rename to o',
      'truncate table orders',
    ]) {
      expect((await hive(sql)).stderr).toContain('default.orders is built by wh run');
    }
  });

  test('are read by a filter on a partition column without reading the other partitions', async () => {
    const folder = new HiveFolder();
    const plan = await folder.lines(
      "create table t (a int) partitioned by (dt string); insert into t partition (dt) values (1, '2020-01-01'), (1, '2020-06-14'); explain select a from t where dt between date_sub('2020-06-14', 6) and '2020-06-14'",
    );
    expect(plan.slice(1).join('').replaceAll(/[│\s]/g, '')).toMatch(/SEQ_SCAN.*Filters:.*dt>='2020-06-05'/);
  });
});

describe('files', () => {
  test('under the root stand for HDFS, and an external table follows them', async () => {
    const folder = new HiveFolder({ 'hdfs/logs/dt=1/a': 'x\n' });
    folder.env.WH_HDFS_ROOT = folder.path('hdfs');
    await folder.lines(
      "create external table t (s string) partitioned by (dt int) location 'hdfs://name:8020/logs'; msck repair table t",
    );
    folder.write({ 'hdfs/logs/dt=1/b': 'y\n', 'hdfs/logs/dt=02/a': 'z\n' });
    expect(await folder.lines('select * from t')).toEqual(['x\t1', 'y\t1']);
    folder.write({ 'hdfs/logs/dt=1/a': null });
    expect(await folder.lines('msck repair table t; select * from t order by dt')).toEqual(['y\t1', 'z\t2']);
    await folder.lines("insert into t partition (dt=2) select 'w'");
    folder.write({ 'hdfs/logs/dt=02/a': 'changed\n' });
    expect(await folder.failure('select * from t')).toContain('rows there that are in no file any more');
  });

  test('that are loaded stay where they are, and a night can be loaded again but not twice', async () => {
    const folder = new HiveFolder({ 'in/a': '1\n' });
    const load = (mode: string, day: number) =>
      `load data inpath '\${dir}/in' ${mode} into table t partition (dt=${day})`;
    await folder.lines(
      `create table t (a int) partitioned by (dt int); ${load('overwrite', 1)}; ${load('overwrite', 1)}`,
    );
    expect(await folder.failure(load('', 1))).toContain('Hive would have moved it');
    expect(await folder.failure(load('overwrite', 2))).toContain('Hive would have moved it');
    folder.write({ 'in/b': '2\n' });
    expect(await folder.lines(`${load('overwrite', 2)}; select * from t order by dt`)).toEqual(['1\t1', '2\t2']);
    expect(readdirSync(folder.path('in'))).toEqual(['a', 'b']);
  });

  test('of JSON are read by name, with every digit, and a bad line is named', async () => {
    const folder = new HiveFolder({
      'a.json':
        '{"ID": 9007199254740993, "d": {"Price": 1.10, "x": [1, null]}, "m": {"2": true, "1": null}, "other": 1}\n\n{}\n',
      'b.json': '{"id": 1}\n{"id": 2,}\n',
    });
    const table = `create table t (id bigint, d struct<price:string,x:array<int>>, m map<int,boolean>) row format serde 'org.apache.hive.hcatalog.data.JsonSerDe'`;
    expect(
      await folder.lines(`${table}; load data local inpath '\${dir}/a.json' into table t; select * from t`),
    ).toEqual(['9007199254740993\t{"price":"1.10","x":[1,null]}\t{2:true,1:null}', 'NULL\tNULL\tNULL']);
    expect(await folder.failure("load data local inpath '${dir}/b.json' into table t")).toContain(
      'b.json, line 2: The line is not a JSON object.',
    );
  });

  test('of Parquet are read by name, and text may be packed or in another encoding', async () => {
    const folder = new HiveFolder({ 'a.gz': gzipSync(Buffer.from([0xd6, 0xd0, 0x0a])) });
    expect(
      await folder.lines(`insert overwrite directory '\${dir}/p' stored as parquet select 1, named_struct('x', 1, 'y', 'b');
        create external table p (missing int, \`_col1\` struct<y:string>, \`_col0\` bigint) stored as parquet location '\${dir}/p';
        select * from p;
        create table g (s string) tblproperties ('serialization.encoding'='GBK');
        load data local inpath '\${dir}/a.gz' into table g;
        select * from g`),
    ).toEqual(['NULL\t{"y":"b"}\t1', '中']);
  });

  test('that two tables share are not passed off as empty', async () => {
    const folder = new HiveFolder();
    await folder.lines(
      "create table a (n int) location '${dir}/x'; insert into a select 1; create external table b (n int) location '${dir}/x'",
    );
    expect(await folder.failure('select * from b')).toContain('shares the folder');
  });
});
