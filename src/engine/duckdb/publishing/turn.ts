import { accessSync, constants, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, WhError } from '../../../diagnostics/diagnostic.ts';
import type { DuckDbTarget } from '../../../project/target.ts';
import type { OpenOptions } from '../../engine.ts';
import { type DatabaseFile, openDatabaseFile } from '../database-file.ts';
import { createHome, hasLog } from '../home.ts';

/**
 * Waits until no other wh is writing. Readers share the published file's own lock, so this is that of an empty database:
 * the system releases it when its holder is killed, and DuckDB can name the holder.
 */
export async function takeTurn(target: DuckDbTarget, options: OpenOptions): Promise<DatabaseFile> {
  const path = await explained(target, () => {
    if (existsSync(target.path)) accessSync(target.path, constants.W_OK);
    return join(createHome(target.path), 'lock');
  });
  const lock = { path, lock_timeout: target.lock_timeout, config_options: { threads: 1 }, shownAs: target.path };
  const open = (file: Parameters<typeof openDatabaseFile>[0]): Promise<DatabaseFile> =>
    openDatabaseFile(file, { ...options, access: 'write' });
  const turn = await open(lock).catch((error: unknown) => {
    // A run was killed while it created the file.
    if (!(error instanceof WhError) || error.diagnostics[0]?.code !== 'cannot-open') throw error;
    rmSync(path, { force: true });
    return open(lock);
  });
  try {
    // A writer left its last changes in the log, and they are to be in the file before that is copied.
    if (hasLog(target.path)) (await open(target)).close();
    return turn;
  } catch (error) {
    turn.close();
    throw error;
  }
}

/** Gives a failure of the file system its cause and a way out. */
export async function explained<T>({ path }: DuckDbTarget, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new WhError({
      code: 'cannot-open',
      message: `Can't publish ${path}: ${messageOf(error)}.`,
      hint: 'A run needs room and the right to write beside the file. Where it has neither, set publish: in_place on the target.',
    });
  }
}
