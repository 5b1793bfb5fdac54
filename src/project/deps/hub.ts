import semver from 'semver';
import * as z from 'zod';
import { dbtSetting } from '../environment.ts';
import { DBT_VERSION } from '../installation.ts';
import type { EnvironmentVariables } from '../project.ts';
import { download } from './download.ts';
import type { PackageRequest } from './requests.ts';

const listingSchema = z.object({
  versions: z.record(
    z.string(),
    z.object({
      downloads: z.object({ tarball: z.string() }),
      require_dbt_version: z.union([z.string(), z.array(z.string())]).nullish(),
    }),
  ),
});

type Releases = z.output<typeof listingSchema>['versions'];

/** The releases of `owner/name`, by version. */
export async function fetchReleases(name: string, env: EnvironmentVariables, signal: AbortSignal): Promise<Releases> {
  const hub = dbtSetting(env, 'PACKAGE_HUB_URL') ?? 'https://hub.getdbt.com';
  const url = `${hub.replace(/\/$/, '')}/api/v1/${name}.json`;
  const body = await download(url, { env, signal });
  if (!body) throw new Error('the hub has no such package');
  try {
    return listingSchema.parse(JSON.parse(body.toString())).versions;
  } catch (error) {
    throw new Error(`${url} is not a list of releases`, { cause: error });
  }
}

export function allows({ settings }: PackageRequest<'package'>, version: string): boolean {
  return semver.satisfies(version, rangeOf(settings.version), {
    loose: true,
    includePrerelease: settings.install_prerelease ?? false,
  });
}

/** The locked release if every request allows it, or else the newest that they do. */
export function chooseRelease(
  releases: Releases,
  requests: readonly PackageRequest<'package'>[],
  locked: unknown,
): { version: string; tarball: string } {
  const newestFirst = Object.entries(releases)
    .filter(([version]) => semver.valid(version, true))
    .sort(([a], [b]) => semver.rcompare(a, b, true));
  const allowed = newestFirst.filter(([version]) => requests.every((request) => allows(request, version)));
  const chosen =
    allowed.find(([version]) => version === locked) ??
    allowed.find(([, release]) => semver.satisfies(DBT_VERSION, rangeOf(release.require_dbt_version ?? []), true)) ??
    allowed[0];
  if (chosen) return { version: chosen[0], tarball: chosen[1].downloads.tarball };
  const wanted = [...new Set(requests.map(({ settings }) => `"${rangeOf(settings.version)}"`))].join(' and ');
  const newest = newestFirst.slice(0, 5).map(([version]) => version);
  throw new Error(`no release is ${wanted}. The newest are ${newest.join(', ')}`);
}

function rangeOf(limits: string | readonly string[]): string {
  return [limits].flat().join(' ').replaceAll(',', ' ');
}
