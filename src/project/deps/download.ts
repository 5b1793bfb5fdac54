import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import { request } from '../http.ts';
import type { EnvironmentVariables } from '../project.ts';

const TIME_LIMIT_MS = 120_000;

export interface Network {
  /** It names the proxies. */
  readonly env: EnvironmentVariables;
  readonly signal: AbortSignal;
}

/** Undefined if there is nothing at that address. */
export async function download(url: string, { env, signal }: Network): Promise<Buffer | undefined> {
  try {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
    const { ok, status, statusText, body } = await request({ url, signal: limit }, env);
    if (status === 404) return undefined;
    if (!ok) throw new Error(`the server answered ${status} ${statusText}`);
    return body;
  } catch (error) {
    throw new Error(`${url} can't be downloaded: ${messageOf(error)}`, { cause: error });
  }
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
