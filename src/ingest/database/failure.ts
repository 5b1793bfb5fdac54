import { labelOf, type SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { withoutValues } from '../../engine/error-words.ts';
import { isPersonal } from '../reading.ts';
import { addressOf, type Cause, type Connector, type RemoteFailure, type Server } from './connector.ts';
import { locateQuietly } from './server.ts';

/** The setting to look at, and what to do. */
const FIXES: Readonly<Record<Cause, readonly [string, string?]>> = {
  'access-denied': [
    'connection',
    'Check the user and the password, that the user may select from the table, and whether the server requires tls.',
  ],
  'hidden-rows': ['name', 'Give the user a policy for select on the table, or the attribute BYPASSRLS.'],
  'missing-database': ['connection', 'Check the name of the database at the end of the connection.'],
  'missing-table': ['name', 'If the table has another name on the server, or is in another schema, set remote_table.'],
  'bad-filter': ['where', "The filter is written in the server's SQL."],
  'no-tls': ['tls', 'Check tls: the server must offer it. Without that setting, wh uses TLS only where it is offered.'],
  tls: [
    'tls',
    "Check tls: the server's certificate must be signed by tls.ca, and name the host unless tls.verify is ca. To do without encryption, set tls: false.",
  ],
  timeout: ['connection', 'Check the host and the port. If the query is just slow, raise timeout.'],
  unreachable: ['connection', 'Check the host and the port, and that the server is running.'],
  'connection-lost': ['connection', 'The connection was lost, and nothing of this load was stored. Run again.'],
  error: ['name'],
};

export function explainFailure(node: SourceNode, { name }: Connector, server: Server, failure: RemoteFailure): WhError {
  const [setting, hint] = FIXES[failure.cause];
  const { masks, where = '' } = node.table.settings;
  // A filter or a view that fails on a row makes the server quote the value.
  const isHidden = failure.cause === 'error' && (isPersonal(node) || masks !== undefined);
  const cause = isHidden ? withoutValues(failure.message, where, 'duckdb') : failure.message;
  return new WhError({
    code: `database-${failure.cause}`,
    message: `Can't read ${labelOf(node)} from ${name} at ${addressOf(server)}: ${cause.replace(/\.$/, '')}.`,
    hint,
    location: locateQuietly(node, setting),
  });
}
