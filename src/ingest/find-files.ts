import { createHash } from 'node:crypto';
import { createReadStream, readdirSync, statSync, type Stats } from 'node:fs';
import { resolve, sep } from 'node:path';
import type { Day } from '../calendar/day.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { SeedNode, SourceNode } from '../compile/node.ts';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import type { Project } from '../project/project.ts';

export interface FoundFile {
  /** Absolute. */
  readonly path: string;
  /** While this is the same, so is the content. It may also change when the content doesn't. */
  readonly signature: string;
}

export interface DayFiles {
  /** What was looked for, for messages. */
  readonly pattern: string;
  /** Sorted. Empty if the files are archived or haven't come. */
  readonly files: readonly FoundFile[];
  readonly paths: readonly string[];
}

interface Found {
  readonly path: string;
  readonly stats: Stats;
}

/** Asks only the file system, and for no more than the pattern needs, since it runs for every day of every source. */
export function findFiles(
  node: SeedNode | SourceNode,
  day: Day,
  { project, compiler }: { readonly project: Project; readonly compiler: Compiler },
): DayFiles {
  const pattern =
    node.kind === 'seed' ? node.file.path : compiler.renderSetting(node, node.table.settings.path ?? '', day);
  // An empty path says that the day has no delivery.
  if (pattern.trim() === '') return { pattern: '', files: [], paths: [] };
  const found = node.kind === 'seed' ? filesAt(resolve(project.root, pattern)) : search(project.root, pattern);
  return { pattern, files: found.map(signed), paths: found.map(({ path }) => path) };
}

/** The files that a pattern in a model's own SQL matches. */
export function filesMatching(root: string, pattern: string): FoundFile[] {
  return search(root, pattern).map(signed);
}

function signed({ path, stats }: Found): FoundFile {
  return { path, signature: [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino].join(':') };
}

/** The folder before a pattern's first wildcard, and the segments from there on. Windows separates with either slash. */
export function splitPattern(pattern: string, separator: string = sep): { fixed: string; wild: string[] } {
  const segments = pattern.replaceAll(separator, '/').split('/');
  const first = segments.findIndex((segment) => /[*?]/.test(segment));
  if (first === -1) return { fixed: pattern, wild: [] };
  return { fixed: [...segments.slice(0, first), ''].join('/'), wild: segments.slice(first).filter(Boolean) };
}

function search(root: string, pattern: string): Found[] {
  const { fixed, wild } = splitPattern(pattern);
  if (wild.length === 0) return filesAt(resolve(root, pattern));
  const found = expand(resolve(root, fixed), wild);
  const unique = new Map(found.map((file) => [file.path, file]));
  return [...unique.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Only `*`, `**` and `?` are special. Brackets and braces are text, as they often are in the names of real files. */
function expand(folder: string, [segment, ...rest]: readonly string[]): Found[] {
  if (segment === undefined) return filesAt(folder);
  const below = (name: string): string => folder + sep + name;
  if (segment === '**') {
    const folders = namesIn(folder, '*')
      .map(below)
      .filter((path) => statOf(path)?.isDirectory());
    return [...expand(folder, rest), ...folders.flatMap((path) => expand(path, ['**', ...rest]))];
  }
  const names = /[*?]/.test(segment) ? namesIn(folder, segment) : [segment];
  return names.flatMap((name) => expand(below(name), rest));
}

/** A folder stands for the files in it. */
function filesAt(path: string): Found[] {
  const stats = statOf(path);
  if (stats?.isDirectory()) return expand(path, ['*']);
  return stats?.isFile() ? [{ path, stats }] : [];
}

/** Markers and unfinished files, such as `_SUCCESS`, `.part-0.crc` and Excel's `~$a.csv`, match only when spelled out. */
function namesIn(folder: string, wildcard: string): string[] {
  const start = wildcard.slice(0, wildcard.search(/[*?]/));
  const names = listing(folder).filter(
    (name) => name.startsWith(start) && (start !== '' || !/^(?:[._]|~\$)/.test(name)),
  );
  if (names.length === 0) return names;
  const escaped = wildcard.slice(start.length).replace(/[.+^${}()|[\]\\]/g, '\\$&');
  const rest = new RegExp(`^${escaped.replaceAll('?', '.').replace(/\*+/g, '.*')}$`, 'su');
  return names.filter((name) => rest.test(name.slice(start.length)));
}

/** A folder that holds the files of all days would otherwise be listed once for each day. */
const listings = new Map<string, { readonly changed: number; readonly names: readonly string[] }>();
const MANY_NAMES = 50;
/** A change within the same tick of the file system's clock would go unseen. */
const SETTLED_MS = 3000;

function listing(folder: string): readonly string[] {
  const stats = statOf(folder);
  if (!stats?.isDirectory()) return [];
  const known = listings.get(folder);
  if (known?.changed === stats.ctimeMs) return known.names;
  const names = unlessAbsent(folder, () => readdirSync(folder)) ?? [];
  if (names.length >= MANY_NAMES && Date.now() - stats.ctimeMs > SETTLED_MS)
    listings.set(folder, { changed: stats.ctimeMs, names });
  return names;
}

function statOf(path: string): Stats | undefined {
  return unlessAbsent(path, () => statSync(path, { throwIfNoEntry: false }));
}

/** A file that can't be read must not pass for one that was archived. */
function unlessAbsent<T>(path: string, look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw unreadableFile(path, error);
  }
}

export function unreadableFile(file: string, error: unknown): WhError {
  return new WhError({
    code: 'unreadable-file',
    message: `Can't read ${file}: ${messageOf(error)}.`,
    location: { file },
  });
}

/** Of the content alone. It only has to notice a change, and SHA-256 takes twice as long on many processors. */
export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash('sha1');
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  } catch (error) {
    throw unreadableFile(path, error);
  }
  return hash.digest('hex');
}
