import { expect, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { DBT, faultsOf, load } from './load.ts';

const profile = (target: object) => ({
  ...DBT,
  'profiles.yml': JSON.stringify({ shop: { target: 'dev', outputs: { dev: target } } }),
});
const spark = (settings: object) => profile({ type: 'spark', method: 'thrift', schema: 'shop', ...settings });

test("dbt-spark's names for TLS, the login and the session's settings are honoured", () => {
  const written = {
    use_ssl: true,
    auth: 'LDAP',
    database: 'shop',
    server_side_parameters: { 'spark.sql.shuffle.partitions': 8 },
  };
  expect(load(spark(written)).target).toMatchObject({
    tls: true,
    auth: 'LDAP',
    settings: { 'spark.sql.shuffle.partitions': '8' },
  });
});

test.each([
  [{ auth: 'KERBEROS' }, /can't log in to Spark with Kerberos/],
  [{ auth: 'ldap' }, /"auth" must be NONE, LDAP/],
  [{ auth: 'NOSASL', password: 'open-sesame' }, /takes no password/],
  [{ use_ssl: true, tls: false }, /another name for "tls"/],
  [{ use_ssl: 'perhaps' }, /"tls"/],
  [{ database: 'other' }, /the same as "schema"/],
  [{ method: 'http' }, /only through its Thrift server/],
])('%j is refused', (settings, message) => {
  expect(faultsOf(spark(settings))).toEqual([expect.stringMatching(message)]);
});

test.each([
  [spark({ connect_retries: 3 }), 'connect_retries'],
  [profile({ type: 'duckdb', keep_open: true }), 'keep_open'],
])('a setting of a connection that wh has no use for is named', async (files, name) => {
  expect((await new TestProject(files).ok('ls')).output).toContain(`wh has no setting "${name}"`);
});
