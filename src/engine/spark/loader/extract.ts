import { WhError } from '../../../diagnostics/diagnostic.ts';
import { registerSecret } from '../../../diagnostics/secrets.ts';
import type { Extract } from '../../loader.ts';
import { SqlError } from '../../sql-error.ts';
import { quoteName, quoteText } from '../dialect.ts';
import { type Reader, using } from './reader.ts';

const FETCH_ROWS = 10_000;

/** One task reads all the rows over one connection, so that they are of one moment. */
export async function extractRows(reader: Reader, { server, select, columns }: Extract): Promise<string> {
  const { label, user, password, hasClientCertificate, jdbc } = server;
  if (hasClientCertificate) {
    throw new WhError({
      code: 'unsupported-on-engine',
      message: `Spark can't log in to ${label} with a client certificate from this machine.`,
      hint: 'Use a password, and remove the certificate and its key from the connection.',
    });
  }
  registerSecret(quoteText(password).slice(1, -1));
  const definition = using('jdbc', {
    url: jdbc.url,
    user,
    password,
    ...jdbc.options,
    query: select,
    sessionInitStatement: jdbc.setup,
    fetchsize: FETCH_ROWS,
  });
  const table = await reader.source(definition).catch((error: unknown) => {
    if (!(error instanceof SqlError)) throw error;
    throw new WhError({
      code: 'spark-jdbc',
      message: `Spark can't read from ${label}: ${error.message}`,
      hint: `Spark's driver and executors need ${jdbc.driver} on their class path, and must reach that address.`,
    });
  });
  const names = columns.map(({ name }) => quoteName(name));
  const masked = columns.map(({ mask }, index) => `cast(${mask ?? names[index]} as string) as ${names[index]}`);
  const texts = columns.map(
    ({ isBytes }, index) => `${isBytes ? `hex(${names[index]})` : names[index]} as ${names[index]}`,
  );
  const asText = `select ${texts.join(', ')} from ${table} as extracted (${names.join(', ')})`;
  return `select * from ${await reader.stage(`select ${masked.join(', ')} from (${asText}) as texts`)}`;
}
