import { unescape } from 'node:querystring';
import { messageOf } from '../diagnostics/diagnostic.ts';
import { registerSecret } from '../diagnostics/secrets.ts';
import type { EnvironmentVariables } from './project.ts';

export interface HttpRequest {
  readonly url: string;
  readonly method?: 'POST';
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly redirect?: 'manual';
  readonly signal: AbortSignal;
}

export interface HttpAnswer {
  readonly ok: boolean;
  readonly status: number;
  readonly statusText: string;
  readonly body: Buffer;
}

/** Goes through the proxies that `env` names. What it throws has the innermost cause as its message. */
export async function request({ url, ...init }: HttpRequest, env: EnvironmentVariables): Promise<HttpAnswer> {
  // Node's own fetch knows nothing of proxies.
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent({ ...proxiesOf(env), proxyTunnel: false });
  try {
    const { address, headers } = withoutCredentials(url);
    const response = await fetch(address, { ...init, dispatcher, headers: { ...headers, ...init.headers } });
    const { ok, status, statusText } = response;
    return { ok, status, statusText, body: Buffer.from(await response.arrayBuffer()) };
  } catch (error) {
    let cause = error;
    while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
    // With both an IPv4 and an IPv6 address there is an error for each, and none for the two together.
    throw new Error(messageOf(cause instanceof AggregateError ? cause.errors[0] : cause), { cause: error });
  } finally {
    await dispatcher.destroy();
  }
}

function proxiesOf(env: EnvironmentVariables): { httpProxy: string; httpsProxy: string; noProxy: string } {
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
