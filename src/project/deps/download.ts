import { unescape } from 'node:querystring';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import { registerSecret } from '../../diagnostics/secrets.ts';
import type { Environment } from '../project.ts';

const TIME_LIMIT_MS = 120_000;

export interface Network {
  /** It names the proxies. */
  readonly env: Environment;
  readonly signal: AbortSignal;
}

/** Undefined if there is nothing at that address. */
export async function download(url: string, { env, signal }: Network): Promise<Buffer | undefined> {
  // Node's own fetch knows nothing of proxies.
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  try {
    const dispatcher = new EnvHttpProxyAgent({ ...proxiesOf(env), proxyTunnel: false });
    const { address, headers } = withoutCredentials(url);
    const limit = AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
    const response = await fetch(address, { dispatcher, headers, signal: limit });
    const body = Buffer.from(await response.arrayBuffer());
    await dispatcher.close();
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`);
    return body;
  } catch (error) {
    let cause = error;
    while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
    throw new Error(`${url} can't be downloaded: ${messageOf(cause)}`, { cause: error });
  }
}

function proxiesOf(env: Environment): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const proxy = (name: string): string => {
    const address = read(name) || read('all_proxy') || '';
    registerSecret(/:([^:/@]*)@/.exec(address)?.[1] ?? '');
    return address === '' || address.includes('://') ? address : `http://${address}`;
  };
  return { httpProxy: proxy('http_proxy'), httpsProxy: proxy('https_proxy'), noProxy: read('no_proxy') ?? '' };
}

/** fetch refuses an address with a user in it. It drops this header when it is redirected to another host. */
function withoutCredentials(url: string): { address: URL; headers: Record<string, string> } {
  const address = new URL(url);
  const { username, password } = address;
  if (username === '' && password === '') return { address, headers: {} };
  address.username = address.password = '';
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  return { address, headers: { authorization: `Basic ${credentials}` } };
}

/** The archive holds one folder, whose content goes into `folder`. */
export async function downloadArchive(url: string, folder: string, network: Network): Promise<void> {
  const archive = await download(url, network);
  if (!archive) throw new Error(`there is nothing at ${url}`);
  const { extract } = await import('tar');
  const filter = (_: string, entry: object): boolean => 'type' in entry && !String(entry.type).endsWith('Link');
  await pipeline(
    Readable.from([archive]),
    extract({ cwd: folder, strip: 1, strict: true, preserveOwner: false, filter }),
  );
}
