import { readFileSync } from 'node:fs';
import { WhError } from '../../../diagnostics/diagnostic.ts';
import { registerSecret } from '../../../diagnostics/secrets.ts';
import type { MysqlExtract, MysqlServer } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName, quoteText } from '../dialect.ts';
import { type Reader, using } from './reader.ts';

const FETCH_ROWS = 10_000;

/** One task reads all the rows over one connection, so that they are of one moment. */
export async function extractMysql(reader: Reader, { server, setup, select, columns }: MysqlExtract): Promise<string> {
  const { host, port, database, user, password } = server;
  registerSecret(quoteText(password).slice(1, -1));
  const definition = using('jdbc', {
    // The last part lets MariaDB's driver, from version 3, answer to this scheme too.
    url: `jdbc:mysql://${host.includes(':') ? `[${host}]` : host}:${port}/${database}?permitMysqlScheme=true`,
    user,
    password,
    ...tlsOptions(server),
    query: select,
    sessionInitStatement: setup,
    fetchsize: FETCH_ROWS,
  });
  const table = await reader.source(definition).catch((error: unknown) => {
    throw error instanceof SqlError ? unreachable(server, error) : error;
  });
  const names = columns.map(({ name }) => quoteName(name));
  const masked = columns.map(({ mask }, index) => `cast(${mask ?? names[index]} as string) as ${names[index]}`);
  const texts = columns.map(
    ({ isBytes }, index) => `${isBytes ? `hex(${names[index]})` : names[index]} as ${names[index]}`,
  );
  const asText = `select ${texts.join(', ')} from ${table} as extracted (${names.join(', ')})`;
  return `select * from ${await reader.stage(`select ${masked.join(', ')} from (${asText}) as texts`)}`;
}

/** In the words of MariaDB's driver, which takes a certificate as text, and of MySQL's. */
function tlsOptions({ tls }: MysqlServer): Record<string, string | boolean> {
  if (!tls) return {};
  if (tls.cert !== undefined || tls.key !== undefined) {
    throw new WhError({
      code: 'unsupported-on-engine',
      message: "Spark can't log in to MySQL with a client certificate from this machine.",
      hint: 'Use a password, and remove the certificate and its key from the connection.',
    });
  }
  return {
    useSsl: true,
    trustServerCertificate: !tls.verify,
    sslMode: tls.verify ? 'VERIFY_IDENTITY' : 'REQUIRED',
    ...(tls.ca !== undefined && { serverSslCert: readFileSync(tls.ca, 'utf8') }),
  };
}

function unreachable({ host, port }: MysqlServer, error: SqlError): WhError {
  return new WhError({
    code: 'spark-jdbc',
    message: `Spark can't read from MySQL at ${host}:${port}: ${error.message}`,
    hint: "Spark's driver and executors need MariaDB's JDBC driver on their class path, and must reach that address.",
  });
}
