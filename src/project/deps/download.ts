import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../diagnostics/diagnostic.ts';

const TIME_LIMIT_MS = 120_000;

/** Undefined if there is nothing at that address. */
export async function download(url: string, signal: AbortSignal): Promise<Buffer | undefined> {
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]) });
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
    throw new Error(`${url} can't be downloaded: ${messageOf(cause)}`, { cause: error });
  }
}

/** The archive holds one folder, whose content goes into `folder`. */
export async function downloadArchive(url: string, folder: string, signal: AbortSignal): Promise<void> {
  const archive = await download(url, signal);
  if (!archive) throw new Error(`there is nothing at ${url}`);
  const { extract } = await import('tar');
  const filter = (_: string, entry: object): boolean => 'type' in entry && !String(entry.type).endsWith('Link');
  await pipeline(
    Readable.from([archive]),
    extract({ cwd: folder, strip: 1, strict: true, preserveOwner: false, filter }),
  );
}
