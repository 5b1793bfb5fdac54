import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import type { EnvironmentVariables } from '../project.ts';

interface Checkout {
  readonly url: string;
  /** A branch, tag or commit. By default the repository's main branch. */
  readonly revision: string | undefined;
  /** An empty folder to check the package out into. */
  readonly folder: string;
  /** What a relative address starts from. */
  readonly root: string;
  readonly env: EnvironmentVariables;
  readonly signal: AbortSignal;
}

/** Inside a git hook these point at the user's own repository. */
const UNSET = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Puts the files of a revision into the folder, and gives its commit. */
export async function checkOut({ url, revision, folder, root, env, signal }: Checkout): Promise<string> {
  const git = async (...args: string[]): Promise<string> => {
    try {
      return (await promisify(execFile)('git', args, { cwd: root, env: { ...env, ...UNSET }, signal })).stdout.trim();
    } catch (error) {
      const { code, stderr } = error as { code?: unknown; stderr?: string };
      throw new Error(code === 'ENOENT' ? "git isn't installed" : stderr?.trim() || messageOf(error), { cause: error });
    }
  };
  const commitOf = (name: string): Promise<string | undefined> =>
    git('-C', folder, 'rev-parse', '--verify', '--quiet', `${name}^{commit}`).catch(() => undefined);

  await git('clone', '--quiet', '--no-checkout', '--', url, folder);
  const name = revision ?? 'HEAD';
  // A clone has only branches and tags. A server gives other refs, and commits that only they reach, when asked.
  const fetched = (what: string, then: string): Promise<string | undefined> =>
    git('-C', folder, 'fetch', '--quiet', 'origin', what).then(
      () => commitOf(then),
      () => undefined,
    );
  const commit =
    (await commitOf(name)) ??
    (await commitOf(`origin/${name}`)) ??
    (await fetched(name, 'FETCH_HEAD')) ??
    (await fetched('+refs/*:refs/everything/*', name));
  if (commit === undefined) throw new Error(`the repository has no branch, tag or commit "${name}"`);
  await git('-C', folder, 'checkout', '--quiet', '--detach', commit);
  // It holds the address, and so any token in it.
  rmSync(join(folder, '.git'), { recursive: true, force: true });
  return commit;
}
