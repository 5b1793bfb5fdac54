import { createHash } from 'node:crypto';
import { createReadStream, readdirSync, statSync, type BigIntStats } from 'node:fs';
import { isAbsolute, join, parse, resolve } from 'node:path';
import type { Day } from '../calendar/day.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { SeedNode, SourceNode } from '../compile/node.ts';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import type { Project } from '../project/project.ts';

export interface DayFiles {
  /** What was looked for, for messages. */
  readonly pattern: string;
  /** Absolute and sorted. Empty if the files are archived or haven't come. */
  readonly paths: readonly string[];
  /** While this is the same, so is the content. It may also change when the content doesn't. */
  readonly signature: string;
  /** Of the content alone, wherever the files are. It reads them. */
  digest(): Promise<string>;
}

interface Found {
  readonly path: string;
  readonly stats: BigIntStats;
}

/** Asks only the file system, and for no more than the pattern needs, since it runs for every day of every source. */
export function findFiles(
  node: SeedNode | SourceNode,
  day: Day,
  { project, compiler }: { readonly project: Project; readonly compiler: Compiler },
): DayFiles {
  const pattern =
    node.kind === 'seed' ? node.file.path : compiler.renderSetting(node, node.table.settings.path ?? '', day);
  const found = node.kind === 'seed' ? filesAt(resolve(project.root, pattern)) : search(project.root, pattern);
  const paths = found.map(({ path }) => path);
  const stamps = found.map(({ stats }) => [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join(':'));
  return { pattern, paths, signature: shortHash(stamps), digest: () => digestOf(paths) };
}

function search(root: string, pattern: string): Found[] {
  const start = isAbsolute(pattern) ? parse(pattern).root : '';
  const segments = pattern.slice(start.length).split('/');
  const unique = new Map(expand(start || root, segments).map((found) => [found.path, found]));
  return [...unique.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Only `*`, `**` and `?` are special. Brackets and braces are text, as they often are in the names of real files. */
function expand(folder: string, segments: readonly string[]): Found[] {
  const wild = segments.findIndex((segment) => /[*?]/.test(segment));
  if (wild === -1) return filesAt(join(folder, ...segments));
  const parent = join(folder, ...segments.slice(0, wild));
  const [segment = '', ...rest] = segments.slice(wild);
  if (segment === '**') {
    const folders = namesIn(parent, '*').filter((name) => statOf(join(parent, name))?.isDirectory());
    return [...expand(parent, rest), ...folders.flatMap((name) => expand(join(parent, name), ['**', ...rest]))];
  }
  return namesIn(parent, segment).flatMap((name) => expand(join(parent, name), rest));
}

/** A folder stands for the files in it. */
function filesAt(path: string): Found[] {
  const stats = statOf(path);
  if (stats?.isDirectory()) return expand(path, ['*']);
  return stats?.isFile() ? [{ path, stats }] : [];
}

/** Markers and unfinished files, such as `_SUCCESS`, `.part-0.crc` and Excel's `~$a.csv`, match only when spelled out. */
function namesIn(folder: string, wildcard: string): string[] {
  const escaped = wildcard.replace(/[.+^${}()|[\]\\]/g, '\\$&');
  const wanted = new RegExp(`^${escaped.replaceAll('?', '.').replace(/\*+/g, '.*')}$`, 'su');
  const names = unlessAbsent(folder, () => readdirSync(folder)) ?? [];
  return names.filter((name) => wanted.test(name) && (!/^(?:[._]|~\$)/.test(name) || name[0] === wildcard[0]));
}

function statOf(path: string): BigIntStats | undefined {
  return unlessAbsent(path, () => statSync(path, { bigint: true, throwIfNoEntry: false }));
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

async function digestOf(paths: readonly string[]): Promise<string> {
  const digests: string[] = [];
  for (const path of paths) {
    const hash = createHash('sha256');
    try {
      for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
    } catch (error) {
      throw unreadableFile(path, error);
    }
    digests.push(hash.digest('hex'));
  }
  return shortHash(digests);
}

function shortHash(parts: readonly string[]): string {
  return createHash('sha256').update(parts.join('\n')).digest('base64url').slice(0, 22);
}
