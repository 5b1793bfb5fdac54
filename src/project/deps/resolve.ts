import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, Problems, WhError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Data } from '../data.ts';
import { isInside, resolvePath, shownPath } from '../files.ts';
import { locatePlace } from '../place.ts';
import { hasProjectFile, openProjectFile, readSettings } from '../project-file.ts';
import type { YamlContext } from '../render-yaml.ts';
import { downloadArchive } from './download.ts';
import { checkOut } from './git.ts';
import { allows, chooseRelease, fetchReleases } from './hub.ts';
import { readRequests, type PackageRequest } from './requests.ts';

/** A package whose files are at hand. */
export interface Fetched {
  readonly name: string;
  readonly folderName: string;
  readonly request: PackageRequest;
  readonly folder: string;
  /** Its entry of the lock file, less the name. */
  readonly pin: Data;
  /** For people: `dbt-labs/dbt_utils 1.3.0`. */
  readonly origin: string;
}

export interface Resolving {
  readonly root: string;
  /** Where downloads go. */
  readonly scratch: string;
  readonly context: YamlContext;
  /** The entries of the lock file that still hold. */
  readonly pins: readonly Data[];
  readonly signal: AbortSignal;
  readonly warn: (warning: Diagnostic) => void;
}

type Files = Pick<Fetched, 'folder' | 'pin' | 'origin'>;

/** Fetches what is requested, and what those packages request in turn. */
export async function resolvePackages(requests: readonly PackageRequest[], resolving: Resolving): Promise<Fetched[]> {
  const fetched = new Map<string, Fetched>();
  const queue = [...requests];
  for (const request of queue) {
    const key = keyOf(request, resolving);
    const known = fetched.get(key);
    if (key === realpathSync(resolving.root) || (known && satisfies(known, request))) continue;
    const alike = queue.filter((other) => keyOf(other, resolving) === key);
    const one = await fetchPackage(request, alike, resolving);
    fetched.set(key, one);
    queue.push(...readRequests(resolving.root, one.folder, resolving.context, 'ignore'));
  }
  return [...fetched.values()];
}

/** The same for two requests of one package. */
function keyOf(request: PackageRequest, { root, context }: Resolving): string {
  if (request.kind === 'package') return request.settings.package.toLowerCase();
  if (request.kind === 'git')
    return `${request.settings.git.replace(/(\.git)?\/?$/, '')} ${request.settings.subdirectory ?? ''}`;
  if (request.kind === 'tarball') return request.settings.tarball;
  // dbt takes every such path from the project's root, even in a package.
  const from = (start: string): string => resolvePath(start, request.settings.local, context.env);
  const folder = [request.folder, root].map(from).find(hasProjectFile);
  return folder === undefined ? from(request.folder) : realpathSync(folder);
}

function satisfies(known: Fetched, request: PackageRequest): boolean {
  if (request.kind === 'package') return allows(request, String(known.pin['version']));
  if (request.kind !== 'git' || known.request.kind !== 'git') return true;
  const [first, second] = [known.request.settings.revision ?? 'HEAD', request.settings.revision];
  if (!second || first === second) return true;
  throw cannotInstall(request, `it is wanted at both "${first}" and "${second}"`);
}

async function fetchPackage(
  request: PackageRequest,
  alike: readonly PackageRequest[],
  resolving: Resolving,
): Promise<Fetched> {
  try {
    const files = await fetchFiles(request, alike, resolving);
    if (!hasProjectFile(files.folder)) throw new Error('it has no dbt_project.yml or project.yml');
    const problems = new Problems();
    const written = openProjectFile(resolving.root, files.folder, problems);
    const name = written && readSettings(written, resolving.context, [])?.name;
    if (name === undefined) throw new Error(`its project file is faulty: ${problems.errors[0]?.message}`);
    // As in dbt, an archive is installed and locked under the name that its entry gives it.
    return { ...files, name, folderName: (request.kind === 'tarball' && request.settings.name) || name, request };
  } catch (error) {
    resolving.signal.throwIfAborted();
    throw cannotInstall(request, messageOf(error));
  }
}

async function fetchFiles(
  request: PackageRequest,
  alike: readonly PackageRequest[],
  resolving: Resolving,
): Promise<Files> {
  const { root, context, pins, signal } = resolving;
  if (request.kind === 'local') {
    const folder = keyOf(request, resolving);
    const local = request.folder === root ? request.written['local'] : shownPath(root, folder);
    return { folder, pin: { local }, origin: shownPath(root, folder) };
  }
  const folder = join(resolving.scratch, randomUUID());
  mkdirSync(folder);
  if (request.kind === 'git') return fetchFromGit(request, folder, resolving);
  if (request.kind === 'tarball') {
    await downloadArchive(request.settings.tarball, folder, { env: context.env, signal });
    return { folder, pin: { tarball: request.written['tarball'] }, origin: request.settings.tarball };
  }
  const name = request.settings.package;
  const locked = pins.find((pin) => pin['package'] === name)?.['version'];
  const releases = await fetchReleases(name, context.env, signal);
  const { version, tarball } = chooseRelease(
    releases,
    alike.filter((other) => other.kind === 'package'),
    locked,
  );
  await downloadArchive(tarball, folder, { env: context.env, signal });
  return { folder, pin: { package: name, version }, origin: `${name} ${version}` };
}

async function fetchFromGit(
  { settings, written, place }: PackageRequest<'git'>,
  clone: string,
  resolving: Resolving,
): Promise<Files> {
  const { root, context, pins, signal } = resolving;
  const subdirectory = settings.subdirectory ?? undefined;
  if (!settings.revision && settings['warn-unpinned'] !== false) {
    const hint = 'Name a tag or a commit under "revision", or set "warn-unpinned: false".';
    resolving.warn({
      code: 'unpinned-package',
      severity: 'warning',
      message: `${settings.git} has no revision`,
      hint,
      location: locatePlace(place),
    });
  }
  const locked = pins.find((pin) => pin['git'] === written['git'] && pin['subdirectory'] === subdirectory)?.[
    'revision'
  ];
  const revision = typeof locked === 'string' && /^[\da-f]+$/.test(locked) ? locked : (settings.revision ?? undefined);
  const commit = await checkOut({ url: settings.git, revision, folder: clone, root, env: context.env, signal });
  const folder = join(clone, subdirectory ?? '');
  if (!hasProjectFile(folder) && subdirectory !== undefined)
    throw new Error(`the repository has no project in "${subdirectory}"`);
  if (!isInside(realpathSync(clone), realpathSync(folder)))
    throw new Error(`"${subdirectory}" is outside the repository`);
  return {
    folder,
    pin: { git: written['git'], revision: commit, subdirectory },
    origin: `${settings.git} at ${commit.slice(0, 8)}`,
  };
}

export function cannotInstall({ kind, settings, place }: PackageRequest, cause: string): WhError {
  const message = `Can't install ${String((settings as Data)[kind])}: ${cause}`;
  return new WhError({ code: 'cannot-install', message, location: locatePlace(place) });
}
