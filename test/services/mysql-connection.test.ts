import type { Socket } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sources, table, type Settings } from '../ingest/support.ts';
import { wh } from '../support/project.ts';
import { freePort, startMariaDb, type TestServer } from './mariadb.ts';
import { certificates, relay } from './network.ts';

const pem = certificates();
const ROWS = 300_000;
let server: TestServer;

beforeAll(async () => {
  server = await startMariaDb([
    `--ssl-ca=${pem('ca')}`,
    `--ssl-cert=${pem('server')}`,
    `--ssl-key=${pem('server-key')}`,
  ]);
  await server.query(`create table t as select seq as id, repeat('x', 50) as pad from seq_1_to_${ROWS};
    create user secure@'127.0.0.1' require ssl; create user certified@'127.0.0.1' require x509;
    grant select on shop.* to secure@'127.0.0.1', certified@'127.0.0.1'`);
});
afterAll(() => server.stop());

function from(url: string, settings: Settings = {}) {
  const project = sources({ t: { connection: "{{ env_var('URL') }}", ...settings } });
  project.env = { URL: url };
  return project;
}

const as = (user: string, host = '127.0.0.1') => `mysql://${user}@${host}:${server.port}/shop`;
const few = { where: 'id < 3' };

test.each<[string, number, (client: Socket) => void, string]>([
  ['is closed', 8e6, (client) => client.end(), 'connection was lost'],
  ['is reset', 8e6, (client) => client.resetAndDestroy(), 'connection was lost'],
  ['falls silent', 8e6, () => {}, 'nothing came for 2 s'],
  ['never answers', 0, () => {}, 'nothing came for 2 s'],
])('a connection that %s fails the day and stores none of it', async (_, limit, cut, message) => {
  const project = from(server.url, { load: 'daily', timeout: 2, where: "id < 3 or '{{ run_date }}' = '2022-06-09'" });
  await project.ok('run --date 2022-06-08');
  project.env = { URL: await relay(server, limit, cut) };
  const { code, output } = await project.wh('run');
  expect([code, output]).toEqual([1, expect.stringContaining(message)]);
  expect(await project.values(`select count(*) from ${table('t')}`)).toEqual([[2]]);

  project.env = { URL: server.url };
  await project.ok('run');
  expect(await project.values(`select count(*) from ${table('t')}`)).toEqual([[ROWS + 2]]);
});

test('an interrupt ends the wait for the server', async () => {
  const interrupt = new AbortController();
  const project = from(await relay(server, 1e6, () => interrupt.abort()));
  const { code, output } = await wh(project.argv('run'), { env: project.env, signal: interrupt.signal });
  expect(code, output).not.toBe(0);
  expect(output).toMatch(/interrupted/i);
});

test('a wrong address or password is named, and the password is not', async () => {
  const cases = [
    [as('wh:hunter2'), 'Access denied'],
    [server.url.replace('/shop', '/absent'), "Unknown database 'absent'"],
    [`mysql://wh:hunter2@127.0.0.1:${await freePort()}/shop`, 'server is running'],
    [as('wh:hunter2#'), "isn't of the form"],
    [`${as('wh:hunter2')}?ssl=true`, 'encryption is set with tls'],
  ];
  for (const [connection, message] of cases) {
    const { code, output } = await sources({ t: { connection } }).wh('run');
    expect([code, output]).toEqual([1, expect.stringContaining(message!)]);
    expect(output).not.toContain('hunter2');
  }
});

test('TLS encrypts, checks the server, and shows a client certificate', async () => {
  const ca = pem('ca');
  await from(as('secure'), few).ok('run');
  await from(as('secure'), { ...few, tls: { ca } }).ok('run');
  await from(as('secure', 'localhost'), { ...few, tls: { ca, verify: 'ca' } }).ok('run');
  await from(as('secure'), { ...few, tls: { verify: false } }).ok('run');
  await from(as('certified'), { ...few, tls: { ca, cert: pem('client'), key: pem('client-key') } }).ok('run');

  const refused: [string, unknown, string][] = [
    [as('secure'), false, 'Access denied'],
    [as('certified'), { ca }, 'Access denied'],
    [as('secure'), true, 'Check tls'],
    [as('secure'), { ca: pem('other-ca') }, 'Check tls'],
    [as('secure'), { ca: pem('other-ca'), verify: 'ca' }, 'Check tls'],
    [as('secure', 'localhost'), { ca }, 'Check tls'],
    [as('secure'), { ca: 'absent.pem' }, "Can't read"],
    [as('secure'), { ca, cert: pem('client'), key: pem('server-key') }, 'Check tls'],
  ];
  for (const [url, tls, message] of refused) {
    const { code, output } = await from(url, { ...few, tls }).wh('run');
    expect([code, output], JSON.stringify(tls)).toEqual([1, expect.stringContaining(message)]);
  }
});
