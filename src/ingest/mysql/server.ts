import { resolve } from 'node:path';
import type { SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import { registerSecret } from '../../diagnostics/secrets.ts';
import type { MysqlServer } from '../../engine/loader.ts';
import { locateInput, type Reading } from '../reading.ts';

const DEFAULT_PORT = 3306;

/** Without the text around it, where a password may be written. */
export function locateQuietly(node: SourceNode, setting: string): Location {
  const { file, line } = locateInput(node, setting);
  return { file, line };
}

export function serverOf({ node, project, compiler, day }: Reading<SourceNode>): MysqlServer {
  const { connection = '', tls } = node.table.settings;
  const address = parseAddress(compiler.renderSetting(node, connection, day).trim());
  if (!address) {
    throw new WhError({
      code: 'bad-connection',
      message: `The connection of ${node.sourceName} isn't of the form mysql://user:password@host:port/database.`,
      hint: 'Write # / ? and % in a password as %23 %2F %3F and %25. Nothing may follow the database: encryption is set with tls.',
      location: locateQuietly(node, 'connection'),
    });
  }
  if (!tls) return { ...address, tls: undefined };
  const { verify = true, ...files } = tls === true ? {} : tls;
  const [ca, cert, key] = [files.ca, files.cert, files.key].map((path) => path && resolve(project.root, path));
  return { ...address, tls: { verify, ca, cert, key } };
}

function parseAddress(text: string): Omit<MysqlServer, 'tls'> | undefined {
  try {
    const url = new URL(text);
    const [user = '', password = '', database = ''] = [url.username, url.password, url.pathname.slice(1)].map(
      decodeURIComponent,
    );
    registerSecret(url.password);
    registerSecret(password);
    if (!/^(?:mysql|mariadb):$/.test(url.protocol) || !user || !database || url.search || url.hash) return undefined;
    return {
      host: url.hostname.replace(/^\[(.*)\]$/, '$1'),
      port: Number(url.port || DEFAULT_PORT),
      user,
      password,
      database,
    };
  } catch {
    return undefined;
  }
}
