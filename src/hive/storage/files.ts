// The folder that stands for HDFS, and the files in it.
import { readdirSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, join, posix, resolve } from 'node:path';
import { refuse } from '../refusal.ts';

export interface DataFile {
  readonly path: string;
  /** Changes when the file is written again. */
  readonly stamp: string;
}

/** A path in HDFS from its root, or a URL for anything else. Two ways to write one place give the same. */
export function normalLocation(written: string): string {
  const [, scheme = 'hdfs', host = '', path = ''] = /^(?:(\w+):(?:\/\/([^/]*))?)?(.*)$/s.exec(written.trim()) ?? [];
  if (scheme === 'hdfs' || scheme === 'viewfs')
    return posix.resolve('/user', path.startsWith('/') ? '' : userInfo().username, path);
  return `${scheme}://${host}${posix.resolve('/', path)}`;
}

/** Where a location is on this machine. Without a root, HDFS is the local file system, as it is for Hadoop on its own. */
export function localPath(location: string, root: string | undefined): string {
  const [, scheme, host = '', path = ''] = /^(?:(\w+):\/\/([^/]*))?(.*)$/s.exec(location) ?? [];
  if (scheme === 'file') return resolve(path);
  if (scheme && root === undefined) {
    refuse(
      `wh doesn't read ${scheme}://, as in ${location}.`,
      `Copy the files to DIR/${host}${path}, and pass --root DIR.`,
    );
  }
  return join(root ?? '/', posix.resolve('/', host), path);
}

function isHidden(name: string): boolean {
  return /^[._]|\.lzo\.index$|\._COPYING_$/.test(name);
}

/** The names in a folder that Hive doesn't pass over. */
export function visibleNames(folder: string): string[] {
  const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  return isFolder
    ? readdirSync(folder)
        .filter((name) => !isHidden(name))
        .sort()
    : [];
}

/** The file itself, or all in a folder and below it. */
export function filesAt(path: string): DataFile[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) return [];
  if (found.isDirectory()) return visibleNames(path).flatMap((name) => filesAt(join(path, name)));
  return [{ path, stamp: `${found.size} ${found.mtimeMs}` }];
}

/** Like `filesAt`, for a path that may have `*`, `?`, `[…]` and `{…}` in it. Undefined if nothing is there. */
export async function filesMatching(pattern: string): Promise<DataFile[] | undefined> {
  if (statSync(pattern, { throwIfNoEntry: false })) return filesAt(pattern);
  const { globSync } = await import('tinyglobby');
  const paths = globSync(pattern, { absolute: true, onlyFiles: false, expandDirectories: false }).filter(
    (path) => !isHidden(basename(path)),
  );
  return paths.length > 0 ? paths.sort().flatMap((path) => filesAt(resolve(path))) : undefined;
}

/** How Hive writes a partition's value in a folder's name. */
export function escapePathName(value: string): string {
  return value.replaceAll(
    /[^ -~\x80-\uffff]|["#%'*/:=?\\{[\]^]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );
}

export function unescapePathName(name: string): string {
  return name.replaceAll(/%([\dA-Fa-f]{2})/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}
