import { lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { messageOf, Problems, WhError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { isInside, resolvePath } from '../files.ts';
import { locatePlace } from '../place.ts';
import { contextOf, findProjectRoot, hasProjectFile, openProjectFile, readSettings } from '../project-file.ts';
import type { ProjectOptions } from '../project.ts';
import { readCliVars } from '../vars.ts';
import { hashOfRequests, readLock, writeLock } from './lock.ts';
import { readRequests } from './requests.ts';
import { cannotInstall, resolvePackages, type Fetched } from './resolve.ts';

export interface InstallOptions {
  /** Takes the newest of what is allowed, whatever the lock file says. */
  readonly upgrade?: boolean | undefined;
  /** Writes the lock file and installs nothing. */
  readonly lockOnly?: boolean | undefined;
  readonly signal: AbortSignal;
  readonly warn: (warning: Diagnostic) => void;
}

/** Needs no target. What is installed changes only once every package has been fetched. */
export async function installPackages(
  options: ProjectOptions,
  how: InstallOptions,
): Promise<Pick<Fetched, 'name' | 'origin'>[]> {
  const env = options.env ?? process.env;
  const root = findProjectRoot(options.projectDir, env);
  const outer = { env, vars: readCliVars(options.vars, false) };
  const problems = new Problems();
  const written = openProjectFile(root, root, problems);
  const settings = written && readSettings(written, outer, ['packages-install-path']);
  if (!written || !settings || problems.errors.length > 0) throw new WhError(problems.errors);
  const destination = resolvePath(root, settings['packages-install-path'] ?? 'dbt_packages', env);
  if (isInside(destination, root)) {
    const message = '"packages-install-path" must not be the project or a folder above it';
    throw new WhError({
      code: 'invalid-setting',
      message,
      location: locatePlace(written.place, 'packages-install-path'),
    });
  }

  const context = contextOf(written, outer);
  const requests = readRequests(root, root, context, written.checking.unknown);
  if (requests.length === 0) return [];
  const lock = how.upgrade ? undefined : readLock(root);
  const hash = hashOfRequests(requests);
  // A locked release can be checked against a changed list, but a locked commit can't.
  const pins = lock?.packages.filter((pin) => lock.sha1_hash === hash || 'package' in pin) ?? [];
  const scratch = writing(() => {
    mkdirSync(destination, { recursive: true });
    return mkdtempSync(join(destination, '.fetching-'));
  });
  try {
    const packages = await resolvePackages(requests, {
      root,
      scratch,
      context,
      pins,
      signal: how.signal,
      warn: how.warn,
    });
    refuseEqualNames(packages, settings.name);
    writing(() => {
      if (!how.lockOnly) replacePackages(realpathSync(destination), packages);
      writeLock(
        root,
        { packages: packages.map(({ folderName, pin }) => ({ name: folderName, ...pin })), sha1_hash: hash },
        lock,
      );
    });
    return packages;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function refuseEqualNames(packages: readonly Fetched[], projectName: string): void {
  for (const one of packages) {
    const first = packages.find(({ name, folderName }) => name === one.name || folderName === one.folderName);
    if (one.name === projectName) throw cannotInstall(one.request, `it is named "${one.name}", like the project`);
    if (first !== one) throw cannotInstall(one.request, `it is named "${one.name}", like ${first?.origin}`);
  }
}

/** Removes only packages, and never the files of a local one that is kept in this very folder. */
function replacePackages(destination: string, packages: readonly Fetched[]): void {
  const local = packages.filter(({ request }) => request.kind === 'local');
  for (const path of readdirSync(destination).map((name) => join(destination, name))) {
    const isPackage = lstatSync(path).isSymbolicLink() || hasProjectFile(path);
    if (isPackage && !local.some(({ folder }) => isInside(path, folder)))
      rmSync(path, { recursive: true, force: true });
  }
  for (const one of packages) {
    const path = join(destination, one.folderName);
    if (!local.includes(one)) renameSync(one.folder, path);
    else if (resolve(one.folder, '..') !== destination)
      symlinkSync(relative(destination, one.folder), path, 'junction');
  }
}

function writing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new WhError({ code: 'cannot-write', message: `Can't install packages: ${messageOf(error)}` });
  }
}
