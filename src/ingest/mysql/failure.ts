import { labelOf, type SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { MysqlServer } from '../../engine/loader.ts';
import type { MysqlFailure } from './client.ts';
import { locateQuietly } from './server.ts';

/** For the codes of a kind of failure: wh's code, the setting to look at, and what to do. */
const CAUSES: readonly (readonly [RegExp, string, string, string])[] = [
  [
    /ACCESS_DENIED/,
    'mysql-access-denied',
    'connection',
    'Check the user and the password, that the user may select from the table, and whether the server requires tls.',
  ],
  [
    /^ER_BAD_DB/,
    'mysql-missing-database',
    'connection',
    'Check the name of the database at the end of the connection.',
  ],
  [
    /^ER_NO_SUCH_TABLE/,
    'mysql-missing-table',
    'name',
    'If the table has another name on the server, set remote_table.',
  ],
  [
    /^ER_(?:PARSE_ERROR|BAD_FIELD|SP_DOES_NOT_EXIST)/,
    'mysql-bad-filter',
    'where',
    "The filter is written in the server's SQL.",
  ],
  [
    /SSL|TLS|CERT|SECURE_TRANSPORT/,
    'mysql-tls',
    'tls',
    'Check tls: the server must offer it, and its certificate must name the host and be signed by tls.ca.',
  ],
  [/^SILENT$/, 'mysql-timeout', 'connection', 'Check the host and the port. If the query is just slow, raise timeout.'],
  [
    /^E(?:CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)/,
    'mysql-unreachable',
    'connection',
    'Check the host and the port, and that the server is running.',
  ],
  [
    /CONNECTION_LOST|ECONNRESET|EPIPE|ETIMEDOUT|KILLED|INTERRUPTED|SHUTDOWN/,
    'mysql-connection-lost',
    'connection',
    'The connection was lost, and nothing of this load was stored. Run again.',
  ],
];

export function explainFailure(node: SourceNode, { host, port }: MysqlServer, failure: MysqlFailure): WhError {
  const [, code = 'mysql-error', setting = 'name', hint] = CAUSES.find(([codes]) => codes.test(failure.code)) ?? [];
  return new WhError({
    code,
    message: `Can't read ${labelOf(node)} from MySQL at ${host}:${port}: ${failure.message.replace(/\.$/, '')}.`,
    hint,
    location: locateQuietly(node, setting),
  });
}
