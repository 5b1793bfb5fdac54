import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sources, table, texts, typed, types, type Settings } from '../ingest/support.ts';
import { projectFile } from '../support/days.ts';
import { repository, TestProject, wh } from '../support/project.ts';
import { changingTables } from './changing-tables.ts';
import { freePort, PASSWORD, type TestServer } from './mariadb.ts';
import { certificates, relay } from './network.ts';
import { POSTGRES_TABLE, POSTGRES_VALUES } from './postgres-values.ts';
import { startPostgres } from './postgres.ts';

const pem = certificates();
const ROWS = 200_000;
let server: TestServer;

beforeAll(async () => {
  const unusual = ['timezone=America/Lima', 'datestyle=SQL,DMY', 'intervalstyle=sql_standard', 'extra_float_digits=-3'];
  server = await startPostgres(['ssl=on', ...unusual], {
    'server.crt': pem('server'),
    'server.key': pem('server-key'),
  });
  await server.query(`create table many as select id, 0 as balance, repeat('x', 50) as pad from generate_series(1, ${ROWS}) as id;
    create index on many (id); create table small as select 1 as id, '08/06/2022' as day, 1.7 as price`);
});
afterAll(() => server.stop());

function from(tables: Record<string, Settings>, url = server.url) {
  const project = sources(tables, {}, { connection: "{{ env_var('URL') }}" });
  project.env = { URL: url };
  return project;
}

test('values arrive exact, with types and comments from the server', async () => {
  await server.query(
    `${POSTGRES_TABLE}; comment on table every_type is '类型'; comment on column every_type.c0 is 'it''s'`,
  );
  const project = from({ every_type: {}, masked: { remote_table: 'every_type', masks: { c20: 'lower(c20)' } } });
  await project.ok('run');
  expect(Object.values(await types(project, table('every_type')))).toEqual(POSTGRES_VALUES.map(([, , type]) => type));
  expect(await texts(project, table('every_type'))).toEqual([
    POSTGRES_VALUES.map(([, written, , value = written]) => value),
    POSTGRES_VALUES.map(() => null),
  ]);
  // With a mask, the rows take another way.
  expect(await texts(project, table('masked'))).toEqual(await texts(project, table('every_type')));
  const comments = `select comment from duckdb_tables() where table_name = 'every_type'
    union all select comment from duckdb_columns() where table_name = 'every_type' and column_index = 1 order by 1`;
  expect(await project.values(comments)).toEqual([["it's"], ['类型']]);
});

test('a table whose rows are all hidden from the user is refused, and not copied as empty', async () => {
  await server.query(`create table guarded as select generate_series(1, 2) as id;
    alter table guarded enable row level security;
    create policy others on guarded to admin using (true);
    create policy writes on guarded for update using (true)`);
  const project = from({ guarded: {} });
  const { code, output } = await project.wh('run');
  expect(code).toBe(1);
  expect(output).toContain('row-level security hides all its rows');
  await server.query('create policy reads on guarded for select to pg_read_all_data using (id = 2)');
  await project.ok('run');
  expect(await project.values(`from ${table('guarded')}`)).toEqual([[2]]);
});

test('a row of many megabytes arrives whole', async () => {
  await server.query("create table large as select repeat('张\"', n) as text from unnest(array[1, 3000000]) as n");
  const project = from({ large: {} });
  await project.ok('run');
  expect(await project.values(`select length(text) from ${table('large')} order by 1`)).toEqual([[2], [6_000_000]]);
});

test('a value that no type of the warehouse holds is refused, and loads as text', async () => {
  await server.query(`create table odd (n numeric(5,2), grid int[], shifted text[], until timestamp);
    insert into odd values ('NaN', '{{1},{2}}', '[0:0]={a}', 'infinity')`);
  const only = (name: string) => ({ remote_table: 'odd', only_columns: [name] });
  const { output } = await from({ n: only('n'), grid: only('grid'), shifted: only('shifted') }).wh('run');
  for (const part of ['"NaN" in column "n"', '"{{1},{2}}" in column "grid"', '"[0:0]={a}" in column "shifted"'])
    expect(output).toContain(part);
  const project = from({ odd: { columns: typed({ n: 'varchar', grid: 'varchar', shifted: 'varchar' }) } });
  await project.ok('run');
  expect(await texts(project, table('odd'))).toEqual([['NaN', '{{1},{2}}', '[0:0]={a}', 'infinity']]);
});

test("days are half-open in the project's zone, whatever the type of the column", async () => {
  await server.query(`create schema "Sales"; create table "Sales".events as
    select id, t::timestamp as local, (t || '+08')::timestamptz as "Moment", t::timestamp - interval '8 hours' as utc, t::date as day, t as text
    from unnest(array['2020-01-01 00:00:00', '2022-06-08 23:59:59.5', '2022-06-09 00:00:00', '2022-06-09 23:59:59.999999', '2022-06-10 00:00:00', null])
      with ordinality as times (t, id)`);
  const by = (created_at: string) => ({ remote_table: 'Sales.events', load: 'new', created_at, only_columns: ['id'] });
  const tables = {
    local: by('local'),
    moment: by('moment'),
    utc: { ...by('utc'), datetime_zone: 'UTC' },
    day: by('day'),
    text: by('text'),
    changed: { ...by('local'), load: 'changed', updated_at: 'day' },
  };
  const project = from(tables);
  await project.ok('run');
  for (const name of Object.keys(tables))
    expect(
      await project.values(`select list(id order by id) from ${table(name)} group by dt order by dt`),
      name,
    ).toEqual([[[1, 2, 6]], [[3, 4]]]);
});

test('a daily copy is filtered and masked, and a number without a scale widens as its days need', async () => {
  await server.query(
    'create table users (id int, phone bigint, score numeric); insert into users values (1, 13800001234, 1.25), (2, 1, 0)',
  );
  const project = from({
    users: { load: 'daily', where: "id = 1 and phone::text like '138%' -- ours", masks: { phone: 'mask_phone' } },
  });
  await project.ok('run --date 2022-06-08');
  await server.query('update users set score = 3');
  await project.ok('run');
  expect(await texts(project, table('users'))).toEqual([
    ['1', '138*', '1.25', '2022-06-08'],
    ['1', '138*', '3.00', '2022-06-09'],
  ]);
});

test("the server's complaint about a personal value doesn't show it", async () => {
  await server.query("create table callers as select '13800001234x' as phone");
  const columns = [{ name: 'phone', meta: { pii: 'phone' } }];
  const { output } = await from({ callers: { load: 'full', where: 'phone::bigint > 0', columns } }).wh('run');
  expect(output).toContain('invalid input syntax for type bigint: (hidden)');
  expect(output).not.toContain('13800001234');
});

test('no kind of load brings back a person who was erased, though the server still has them', async () => {
  await server.query(
    "create table members as select id, timestamp '2022-06-08 12:00' as made from generate_series(1, 2) as id",
  );
  const members = { remote_table: 'members', columns: [{ name: 'id', meta: { identifies: 'member' } }] };
  const project = from({
    whole: { ...members, load: 'full' },
    changes: { ...members, load: 'changed', created_at: 'made', updated_at: 'made' },
  }).write({ 'project.yml': projectFile('2022-06-09') });
  await project.ok('run');
  for (const call of ['erase member 1 --yes', 'run', 'run --from 2022-06-08 --reload']) {
    await project.ok(call);
    expect(
      await project.values(`select id from ${table('whole')} union all select id from ${table('changes')}`),
      call,
    ).toEqual([[2], [2]]);
  }
});

test('a table that is written to meanwhile is read as it was at one moment', async () => {
  const project = from({ many: {} });
  const state = { hasEnded: false };
  const run = project.wh('run').finally(() => (state.hasEnded = true));
  while (!state.hasEnded)
    await server.query(`update many set balance = balance + sign(1.5 - id) where id in (1, ${ROWS})`);
  expect((await run).code).toBe(0);
  expect(await project.values(`select count(*), sum(balance), max(balance) > 0 from ${table('many')}`)).toEqual([
    [ROWS, 0, true],
  ]);
});

test.each<[string, number, (client: Socket) => void, string]>([
  ['is closed', 4e6, (client) => client.end(), 'connection was lost'],
  ['is reset', 4e6, (client) => client.resetAndDestroy(), 'connection was lost'],
  ['falls silent', 4e6, () => {}, 'nothing came for 2 s'],
  ['never answers', 0, () => {}, 'nothing came for 2 s'],
])('a connection that %s fails the load', async (_, limit, cut, message) => {
  const { code, output } = await from({ many: { timeout: 2 } }, await relay(server, limit, cut)).wh('run');
  expect([code, output]).toEqual([1, expect.stringContaining(message)]);
});

test('an interrupt ends the wait for the server', async () => {
  const interrupt = new AbortController();
  const project = from({ many: {} }, await relay(server, 1e6, () => interrupt.abort()));
  expect((await wh(project.argv('run'), { env: project.env, signal: interrupt.signal })).output).toMatch(
    /interrupted/i,
  );
});

test('TLS is used unless it is switched off, and checks as much as it is asked to', async () => {
  await server.query('create view encrypted as select ssl from pg_stat_ssl where pid = pg_backend_pid()');
  const [ca, byName] = [pem('ca'), server.url.replace('127.0.0.1', 'localhost')];
  const cases: [string, unknown, boolean | string][] = [
    [server.url, undefined, true],
    [server.url, false, false],
    [`${server.url}?sslmode=require`, undefined, true],
    [`${server.url}?sslmode=disable`, undefined, false],
    [server.url, { ca }, true],
    [byName, { ca, verify: 'ca' }, true],
    [byName, { ca }, 'Check tls'],
    [server.url, { ca: pem('other-ca'), verify: 'ca' }, 'Check tls'],
    [`${server.url}?sslmode=verify-full`, undefined, 'Check tls'],
    [`${server.url}?sslmode=require`, false, 'says otherwise'],
  ];
  for (const [url, tls, expected] of cases) {
    const project = from({ encrypted: { tls } }, url);
    const { output } = await project.wh('run');
    if (typeof expected === 'string') expect(output).toContain(expected);
    else expect(await project.values(`from ${table('encrypted')}`), output).toEqual([[expected]]);
  }
});

test('each failure names its cause, and never the password', async () => {
  const at = (url: string) => ({ remote_table: 'small', connection: url });
  const small = (settings: Settings) => ({ remote_table: 'small', ...settings });
  const cases: [Settings, string][] = [
    [at(server.url.replace(/:p.*@/, ':hunter2@')), 'password authentication failed'],
    [at(server.url.replace('/shop', '/absent')), 'database "absent" does not exist'],
    [at(server.url.replace(`${server.port}`, `${await freePort()}`)), 'server is running'],
    [{ remote_table: 'public.absent' }, 'set remote_table'],
    [small({ where: 'nothing > 1' }), "written in the server's SQL"],
    [small({ where: '1 / (id - 1) > 0' }), 'division by zero'],
    [small({ load: 'new', created_at: 'day' }), "isn't written as yyyy-MM-dd"],
    [small({ columns: typed({ price: 'int' }) }), '"1.7" in column "price"'],
  ];
  const { output } = await from(Object.fromEntries(cases.map(([settings], index) => [`t${index}`, settings]))).wh(
    'run',
  );
  for (const [, cause] of cases) expect(output).toContain(cause);
  for (const secret of ['hunter2', PASSWORD, encodeURIComponent(PASSWORD)]) expect(output).not.toContain(secret);
});

describe('a table that changes between runs', () => changingTables(() => server, 'timestamp'));

test("the manual's recipe follows a shop through two weeks of late commits, refunds and deletions", async () => {
  const page = readFileSync(join(repository, 'docs/databases.md'), 'utf8');
  const project = new TestProject(
    Object.fromEntries([...page.matchAll(/^```\w+ (\S+\.\w+)\n([^]*?)^```$/gm)].map(([, path, text]) => [path, text])),
  );
  project.env = { RETAIL_URL: server.url };
  await server.query(
    'select setseed(0.17); create table t_order (id serial primary key, amount int, status text, create_time timestamp, update_time timestamp)',
  );
  const order = (at: string, count: number) =>
    `insert into t_order (amount, status, create_time, update_time) select random() * 100, 'paid', '${at}', '${at}' from generate_series(1, ${count})`;
  const refund = (at: string) => `update t_order set status = 'refunded', update_time = '${at}' where random() < 0.05`;
  let late = '';
  for (let date = 8; date < 22; date++) {
    const day = `2022-06-${String(date).padStart(2, '0')}`;
    await server.query(
      [late, order(`${day} 10:00`, 10), refund(`${day} 12:00`), 'delete from t_order where random() < 0.03'].join(';'),
    );
    await project.write({ 'project.yml': projectFile(day) }).ok('run --select +revenue');
    const expected =
      await server.query(`select to_char(create_time, 'YYYY-MM-DD') as ordered_on, sum(amount)::int as revenue from t_order
      where status <> 'refunded' group by 1 order by 1`);
    expect(await project.rows("from {{ ref('revenue') }} order by 1"), day).toEqual(expected);
    late = [order(`${day} 23:59:59`, 2), refund(`${day} 23:59:59`)].join(';');
  }
});
