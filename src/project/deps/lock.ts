import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { fromJs, jsonDumps } from '../../template/index.ts';
import { isData, stated, type Data } from '../data.ts';
import { readIfPresent } from '../files.ts';
import { withPlainScalars } from '../yaml-scalars.ts';
import { parseYaml } from '../yaml.ts';
import type { PackageRequest } from './requests.ts';

const LOCK_FILE = 'package-lock.yml';

/** In dbt's format, so that both tools can share the file. */
export interface PackageLock {
  readonly packages: readonly Data[];
  /** Of the list that it was made from. */
  readonly sha1_hash: unknown;
}

export function readLock(root: string): PackageLock | undefined {
  const file = readIfPresent(root, join(root, LOCK_FILE));
  const data = file && withPlainScalars(parseYaml(file));
  return isData(data)
    ? { packages: [data['packages']].flat().filter(isData), sha1_hash: data['sha1_hash'] }
    : undefined;
}

/** Leaves the file alone if it already says the same. */
export function writeLock(root: string, lock: PackageLock, before: PackageLock | undefined): void {
  const packages = lock.packages.map(stated);
  if (isDeepStrictEqual([new Set(packages), lock.sha1_hash], [new Set(before?.packages), before?.sha1_hash])) return;
  writeFileSync(join(root, LOCK_FILE), stringify({ ...lock, packages }, { version: '1.1', lineWidth: 0 }));
}

const DEFAULTS = {
  local: {},
  tarball: {},
  git: { revision: null, subdirectory: null, 'warn-unpinned': null },
  package: { install_prerelease: false },
};

export function hashOfRequests(requests: readonly PackageRequest[]): string {
  const lines = requests.map(({ kind, settings, written }) =>
    jsonDumps(fromJs({ ...DEFAULTS[kind], ...stated(settings), unrendered: written }), { sortKeys: true }),
  );
  return hash('sha1', lines.sort().join('\n'));
}
