import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { SourceNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import { registerSecret } from '../../diagnostics/secrets.ts';
import type { SourceSettings } from '../../project/source-settings.ts';
import { unreadableFile } from '../find-files.ts';
import { locateInput, type Reading } from '../reading.ts';
import type { Connector, Server, Tls } from './connector.ts';

/** Each driver is loaded only for a source that needs it. */
const DATABASES = [
  { schemes: ['mysql:', 'mariadb:'], port: 3306, load: async () => (await import('./mysql/index.ts')).mysql },
  {
    schemes: ['postgres:', 'postgresql:'],
    port: 5432,
    load: async () => (await import('./postgres/index.ts')).postgres,
  },
];

/** What the `sslmode` with which hosts hand out their URLs means as a `tls` setting. */
const SSL_MODES = new Map<string, SourceSettings['tls']>([
  ['disable', false],
  ['prefer', undefined],
  ['require', { verify: false }],
  ['verify-ca', { verify: 'ca' }],
  ['verify-full', true],
]);

const DEFAULT_TIMEOUT_SECONDS = 300;

/** Without the text around it, where a password may be written. */
export function locateQuietly(node: SourceNode, setting: string): Location {
  const { file, line } = locateInput(node, setting);
  return { file, line };
}

export async function serverOf({
  node,
  project,
  compiler,
  day,
}: Reading<SourceNode>): Promise<{ connector: Connector; server: Server }> {
  const { connection = '', tls, timeout = DEFAULT_TIMEOUT_SECONDS } = node.table.settings;
  const refuse = (fault: string, hint: string): never => {
    const message = `The connection of ${node.sourceName} ${fault}.`;
    throw new WhError({ code: 'bad-connection', message, hint, location: locateQuietly(node, 'connection') });
  };
  const parsed = parseUrl(compiler.renderSetting(node, connection, day).trim());
  const database = DATABASES.find(({ schemes }) => schemes.includes(parsed?.url.protocol ?? ''));
  if (!parsed || !database) {
    return refuse(
      "isn't of the form mysql://user:password@host:port/database, or the same with postgres://",
      'Write # / ? and % in a password as %23 %2F %3F and %25.',
    );
  }
  const { url, ...login } = parsed;
  const mode = /^\?sslmode=([\w-]+)$/.exec(url.search)?.[1] ?? '';
  if (url.search !== '' && !SSL_MODES.has(mode)) {
    const modes = [...SSL_MODES.keys()].join(', ');
    refuse(
      "has an option that wh doesn't know",
      `Only sslmode may follow the database, with one of ${modes}. Otherwise encryption is set with tls.`,
    );
  }
  const stated = tlsOf(tls ?? SSL_MODES.get(mode), project.root);
  const inUrl = tlsOf(SSL_MODES.get(mode), project.root);
  if (mode !== '' && mode !== 'prefer' && inUrl?.checks !== stated?.checks)
    refuse(`says sslmode=${mode}, and its tls says otherwise`, 'Make them agree, or leave out sslmode.');

  const host = url.hostname.replace(/^\[(.*)\]$/, '$1');
  const server = { ...login, host, port: Number(url.port || database.port), tls: stated, timeout };
  return { connector: await database.load(), server };
}

function parseUrl(text: string): ({ url: URL } & Pick<Server, 'user' | 'password' | 'database'>) | undefined {
  try {
    const url = new URL(text);
    registerSecret(url.password);
    const [user = '', password = '', database = ''] = [url.username, url.password, url.pathname.slice(1)].map(
      decodeURIComponent,
    );
    registerSecret(password);
    return user && database && !url.hash ? { url, user, password, database } : undefined;
  } catch {
    return undefined;
  }
}

/** Left unstated, it is what the databases' own clients do: TLS where the server offers it, with any certificate. */
function tlsOf(setting: SourceSettings['tls'], root: string): Tls | undefined {
  if (setting === false) return undefined;
  if (setting === undefined) return { checks: 'nothing', isOptional: true };
  const { verify = true, ...files } = setting === true ? {} : setting;
  const [ca, cert, key] = [files.ca, files.cert, files.key].map((path) => path && readPem(resolve(root, path)));
  return { checks: verify === 'ca' ? 'authority' : verify ? 'host' : 'nothing', isOptional: false, ca, cert, key };
}

function readPem(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw unreadableFile(path, error);
  }
}
