import { execFileSync } from 'node:child_process';
import { createServer } from 'node:tls';
import { expect, it, onTestFinished } from 'vitest';
import { wh } from '../../support/project.ts';
import { freePort } from '../mariadb.ts';
import { type GetSpark, source, SparkProject } from './project.ts';
import { Relay } from './relay.ts';
import { startSpark } from './server.ts';

const ONE_DAY = { end_date: '2022-06-08' };
const table = (select: string) => ({ 'models/m.sql': `{{ config(materialized='table') }} ${select}` });
/** It keeps one core busy for hours. */
const ENDLESS = 'select max(hash(id)) as endless from range(0, 10000000000000, 1, 1)';
const STAGING_ENDLESS = /create table[^]*endless/;

async function relayTo(spark: GetSpark, listen?: ConstructorParameters<typeof Relay>[1]) {
  const relay = await new Relay(spark().port, listen).start();
  onTestFinished(() => relay.stop());
  return relay;
}

export function faults(spark: GetSpark) {
  it('repairs a connection that is lost at any step of a publish', async () => {
    const relay = await relayTo(spark);
    const select = (version: number) =>
      `select 'k' as id, ${version} as version from (select 1) where '{{ run_date }}' <> ''`;
    const kinds = {
      daily: "materialized='incremental', day_column='dt'",
      whole: "materialized='table'",
      appended: "materialized='incremental', incremental_strategy='append'",
    };
    const project = new SparkProject(spark(), {}, ONE_DAY, { port: relay.port });
    const change = (kind: keyof typeof kinds, version: number) =>
      project.write({ [`models/${kind}.sql`]: `{{ config(${kinds[kind]}) }} ${select(version)}` });
    for (const kind of ['daily', 'whole', 'appended'] as const) change(kind, 0);
    await project.ok('run');

    const intent = /insert into \S+ledger[^]*steps/;
    const record = /insert into \S+ledger[^]*_publishing","key":"[\w-]+","value":null/;
    const cuts = [
      ['daily', 'after', /create table \S+wh_work/],
      ['daily', 'after', intent],
      ['daily', 'after', /insert overwrite/],
      ['daily', 'before', record],
      ['daily', 'before', /drop table if exists/],
      ['whole', 'before', /rename to \S+wh_work/],
      ['whole', 'before', /rename to \S+whole/],
      ['whole', 'after', record],
      ['appended', 'before', /rename to \S+wh_work/],
      ['appended', 'before', record],
    ] as const;
    for (const [index, [kind, when, statement]] of cuts.entries()) {
      relay.cut(when, statement);
      const cutOff = await change(kind, index + 1).wh('run');
      if (!statement.source.startsWith('drop'))
        expect(cutOff.output, `${kind} ${when} ${statement}`).toContain('Lost the connection to Spark');
      await project.ok('run');
      expect(await project.values(`select version from {{ ref('${kind}') }}`), `${kind} ${when} ${statement}`).toEqual([
        [index + 1],
      ]);
    }
    await project.expectNoWorkLeft();
  });

  it('finishes a snapshot that was cut off between its partitions, though its input is gone', async () => {
    const relay = await relayTo(spark);
    const project = new SparkProject(
      spark(),
      {
        'models/raw.yml': source('users', { path: 'raw/{{ run_date }}.csv' }),
        'models/history.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='id') }}
          select id, name from {{ source('raw', 'users') }} where dt = '{{ run_date }}'`,
        'raw/2022-06-08.csv': 'id,name\n1,a\n',
        'raw/2022-06-09.csv': 'id,name\n1,b\n',
      },
      { end_date: '2022-06-09' },
      { port: relay.port },
    );
    await project.ok('run');
    relay.cut('before', /drop if exists partition/);
    expect((await project.write({ 'raw/2022-06-09.csv': 'id,name\n1,a\n' }).wh('run')).code).not.toBe(0);
    await project.write({ raw: null }).ok('run');
    expect(await project.values("select * from {{ ref('history') }}")).toEqual([[1, 'a', '2022-06-08', '9999-12-31']]);
  });

  it('keeps a second run out, and cancels the statement on Ctrl-C', async () => {
    const relay = await relayTo(spark);
    const project = new SparkProject(spark(), table('select 1 as n'), ONE_DAY, { port: relay.port, lock_timeout: 1 });
    await project.ok('run');
    const started = relay.sent(STAGING_ENDLESS);
    const stop = new AbortController();
    const first = wh(project.write(table(ENDLESS)).argv('run'), { signal: stop.signal });
    await started;

    const second = await project.wh('run');
    expect(second.code).not.toBe(0);
    expect(second.output).toContain(`Another run is writing to ${project.schema} on Spark: process ${process.pid}`);
    expect(await project.values("select * from {{ ref('m') }}")).toEqual([[1]]);

    stop.abort();
    expect((await first).code).not.toBe(0);
    await project.expectNoWorkLeft();
    await project.write(table('select 2 as n')).ok('run');
  });

  it('takes over from a run that has gone silent, which then publishes nothing', async () => {
    const relay = await relayTo(spark);
    const project = new SparkProject(spark(), table('select 1 as n'), ONE_DAY, { port: relay.port, lock_lease: 4 });
    const counting = relay.sent(/select count\(\*\) from \S+wh_work/);
    const paused = project.spawn('run');
    onTestFinished(() => void paused.child.kill('SIGKILL'));
    await counting;
    paused.child.kill('SIGSTOP');

    await project.write(table('select 2 as n')).ok('run');
    paused.child.kill('SIGCONT');
    expect((await paused.ended).code).not.toBe(0);
    expect(await project.values("select * from {{ ref('m') }}")).toEqual([[2]]);
  });

  it('keeps its lock on a server that forgets idle statements, and logs in to one without SASL', async () => {
    const forgetful = await startSpark(process.env['SPARK_HOME']!, {
      hiveSettings: [
        'hive.server2.authentication=NOSASL',
        'hive.server2.idle.operation.timeout=10s',
        'hive.server2.session.check.interval=3s',
      ],
    });
    onTestFinished(() => forgetful.stop());
    const relay = await relayTo(() => forgetful);
    // With the short lease the statement that shows the holder alive is renewed, and with the long one there is none.
    for (const lock_lease of [5, 60]) {
      const target = { port: relay.port, auth: 'NOSASL', lock_lease, lock_timeout: 25 };
      const project = new SparkProject(forgetful, table(ENDLESS), ONE_DAY, target);
      const started = relay.sent(STAGING_ENDLESS);
      const stop = new AbortController();
      const first = wh(project.argv('run'), { signal: stop.signal });
      await started;
      const second = await project.write(table('select 2 as n')).wh('run');
      stop.abort();
      await first;
      expect(second.output).toContain('Another run is writing');
    }
  });

  it('refuses state of a newer format', async () => {
    const project = new SparkProject(spark(), table('select 1 as n'), ONE_DAY);
    await project.ok('run');
    await project.values(`create or replace view _wh_${project.schema}.format as select 99 as version`);
    expect((await project.wh('run')).output).toContain('written by a newer wh');
  });

  it("verifies the server's certificate, and says why it can't connect", async () => {
    const project = new SparkProject(spark(), {});
    const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=IP:127.0.0.1,DNS:localhost'];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'key.pem', '-out', 'ca.pem', ...subject],
      { cwd: project.root, stdio: 'pipe' },
    );
    const asked = new Set<unknown>();
    const relay = await relayTo(spark, (accept) =>
      createServer({ key: project.read('key.pem'), cert: project.read('ca.pem') }, accept).on(
        'secureConnection',
        ({ servername }) => asked.add(servername),
      ),
    );
    const show = async (target: object) =>
      (await project.configure({}, target).wh('show --inline', "select 'reached' as a")).output;

    expect(await show({ port: relay.port, tls: true, tls_ca: 'ca.pem', user: 'me', password: 'sesame' })).toContain(
      'reached',
    );
    expect(await show({ host: 'localhost', port: relay.port, use_ssl: true, tls_ca: 'ca.pem' })).toContain('reached');
    expect(asked).toContain('localhost');
    expect(await show({ port: relay.port, tls: true })).toMatch(/Can't connect to Spark.*self-signed certificate/);
    expect(await show({ port: relay.port })).toContain("Can't connect to Spark");
    expect(await show({ port: await freePort() })).toMatch(/Can't connect to Spark.*ECONNREFUSED/);
    expect(await show({ settings: { 'spark.sql.sources.partitionOverwriteMode': 'static' } })).toContain(
      'wh needs it to be dynamic',
    );
  });

  it('keeps personal values out of errors and stored failures, and out of what earlier code left', async () => {
    const columns = [{ name: 'phone', data_type: 'string', meta: { pii: 'phone' } }];
    const users = "{{ source('raw', 'users') }}";
    const daily = (items: string, allowed = false) => ({
      'models/staged.sql': `{{ config(materialized='incremental', day_column='dt', allow_pii=${allowed}) }} select ${items} from ${users}`,
    });
    const project = new SparkProject(
      spark(),
      {
        'models/raw.yml': source('users', { path: 'users.csv', columns }),
        'users.csv': 'id,phone\n1,13800000001x\n',
        ...daily('id, phone', true),
        ...table(`select id from ${users} where cast(phone as bigint) > 0`),
        'models/wrong.sql': `select phoen from ${users}`,
        'tests/rows.sql':
          "{{ config(store_failures=true, severity='warn') }} select id, phone from {{ ref('staged') }}",
      },
      ONE_DAY,
    );
    const { output } = await project.wh('run');
    expect(output).toMatch(
      /\[CAST_INVALID_INPUT\] The value \(hidden\) of the type "STRING" cannot be cast to "BIGINT"/,
    );
    expect(output).toContain('`phoen` cannot be resolved');
    expect(output + project.read('target/run_results.json')).not.toContain('13800000001');
    expect(await project.values(`select phone from ${project.schema}_dbt_test__audit.rows`)).toEqual([['(hidden)']]);

    project.configure({ end_date: '2022-06-09' });
    project.write({
      ...daily('id'),
      ...table("select * from {{ ref('staged') }}"),
      'models/wrong.sql': null,
      tests: null,
    });
    expect((await project.wh('run')).output).toContain('staged still holds it in rows that earlier code stored.');
  });
}
