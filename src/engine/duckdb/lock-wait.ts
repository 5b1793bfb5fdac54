import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import type { DuckDbTarget } from '../../project/target.ts';
import type { OpenOptions } from '../engine.ts';

const RETRY_MS = 100;

/** Tries `open` again for as long as another process holds the file at `path`, up to the target's `lock_timeout`. */
export async function whenUnlocked<T>(
  path: string,
  { lock_timeout }: Pick<DuckDbTarget, 'lock_timeout'>,
  { onWait, signal }: OpenOptions,
  open: () => Promise<T>,
): Promise<T> {
  const deadline = Date.now() + lock_timeout * 1000;
  for (let attempt = 0; ; attempt++) {
    try {
      return await open();
    } catch (error) {
      const holder = holderIn(messageOf(error));
      if (holder === undefined) throw error;
      if (Date.now() >= deadline || signal?.aborted) {
        throw new WhError({
          code: 'locked',
          message: `${path} is in use by ${holder}.`,
          hint: `Try again when that has ended, or raise the target's lock_timeout (now ${lock_timeout} seconds).`,
        });
      }
      if (attempt === 0) onWait?.(holder);
      await sleep(RETRY_MS);
    }
  }
}

/** The second wording is that of Windows. */
function holderIn(message: string): string | undefined {
  if (!/Could not set lock|already open in/.test(message)) return undefined;
  return /(?:held|open) in\s+(.*?\(PID \d+\))/s.exec(message)?.[1] ?? 'another process';
}
