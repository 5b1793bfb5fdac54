import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sources, table, texts, types, type Settings } from '../ingest/support.ts';
import { startMysql, type TestServer } from './mariadb.ts';
import { MYSQL_VALUES } from './mysql-values.ts';

const home = process.env['MYSQL_PREFIX'] ?? '';

describe.skipIf(home === '')('MySQL itself, given MYSQL_PREFIX', () => {
  let server: TestServer;
  beforeAll(async () => void (server = await startMysql(home, ['--default-time-zone=-05:00'])));
  afterAll(() => server?.stop());
  const from = (tables: Record<string, Settings>) => sources(tables, {}, { connection: server.url });

  test('values arrive exact', async () => {
    const values = MYSQL_VALUES.filter(([type]) => type !== 'uuid' && type !== 'json');
    await server.query(`create table every_type (${values.map(([type], index) => `c${index} ${type}`).join()}, doc json);
      insert into every_type values (${values.map(([, value]) => value).join()}, '{"n": 18446744073709551615, "s": "😀"}')`);
    const project = from({ every_type: {} });
    await project.ok('run');
    expect(Object.values(await types(project, table('every_type')))).toEqual([
      ...values.map(([, , type]) => type),
      'VARCHAR',
    ]);
    expect(await texts(project, table('every_type'))).toEqual([
      [...values.map(([, , , value]) => value), '{"n": 18446744073709551615, "s": "😀"}'],
    ]);
  });

  test("a default account logs in while the server's cache of passwords is cold, with TLS unless that is off", async () => {
    await server.query(`create view cipher as select variable_value <> '' as encrypted
      from performance_schema.session_status where variable_name = 'Ssl_cipher'`);
    const ca = join(server.data, 'ca.pem');
    for (const [tls, encrypted] of [
      [undefined, 1],
      [false, 0],
      [{ ca, verify: 'ca' }, 1],
    ]) {
      await server.query('flush privileges');
      const project = from({ cipher: { tls } });
      await project.ok('run');
      expect(await project.values(`from ${table('cipher')}`)).toEqual([[encrypted]]);
    }
    // The certificate that MySQL makes for itself names no host.
    expect((await from({ cipher: { tls: { ca } } }).wh('run')).output).toContain('unless tls.verify is ca');
  });

  test('rows are given to their days', async () => {
    await server.query(
      "create table events (id int, at varchar(20)); insert into events values (1, '2022-06-08'), (2, '2022-06-09 00:00:00')",
    );
    const project = from({ events: { load: 'new', created_at: 'at', only_columns: ['id'] } });
    await project.ok('run');
    expect(await texts(project, table('events'))).toEqual([
      ['1', '2022-06-08'],
      ['2', '2022-06-09'],
    ]);
  });
});
