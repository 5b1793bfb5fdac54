import { existsSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { messageOf, WhError } from '../diagnostics/diagnostic.ts';
import { isInside } from '../project/files.ts';
import type { Project } from '../project/project.ts';

/** One save is several events, and a checkout is hundreds. The wait for quiet grows with the batch, up to the most. */
const QUIET_MS = { least: 8, perFile: 4, most: 150 };

/** Hidden files, editors' scratch files, databases, and folders that are never a project's own. */
const IGNORED_NAME = /^[.#~]|~$|\.(duckdb|wal|tmp|log|swp)$|^(node_modules|__pycache__)$/;

/** The files of a project that are saved, added or removed, in batches. None is lost while the reader is busy. */
export class Changes {
  /** Called at once for each file, ahead of its batch. */
  onChange: ((path: string) => void) | undefined;
  private readonly root: string;
  private readonly pending = new Set<string>();
  /** Watched besides the root, and never ignored. */
  private readonly extras = new Set<string>();
  private outputs: readonly string[];
  private watcher: FSWatcher | undefined;
  private failure: unknown;
  private wake: (() => void) | undefined;

  private constructor(root: string) {
    this.root = root;
    this.outputs = [join(root, 'target')];
  }

  /** It needs no more than the folder, so that a project can be watched while it doesn't load. */
  static async watch(root: string): Promise<Changes> {
    const { watch } = await import('chokidar');
    const changes = new Changes(root);
    const watcher = watch(root, {
      ignoreInitial: true,
      ignorePermissionErrors: true,
      // It would hold back a save by rename for 100 ms. A batch has a path once, whatever happened to it.
      atomic: false,
      ignored: (path, stats) => changes.ignores(path.replaceAll('/', sep), stats?.isDirectory() ?? false),
    });
    changes.watcher = watcher;
    watcher.on('all', (_event, path) => changes.add(path));
    watcher.on('error', (error) => {
      changes.failure = error;
      changes.wake?.();
    });
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    return changes;
  }

  /** Call it after each load, before the database is opened. `files` are watched even in the target folder. */
  follow({ targetPath, target, packages }: Project, files: readonly string[] = []): void {
    // Opening the database with `fs`, as watching does on some systems, would drop this process's lock on it.
    this.outputs = 'path' in target ? [targetPath, target.path] : [targetPath];
    const outside = packages.filter(({ role, root }) => role === 'installed' && !isInside(this.root, root));
    for (const path of [...outside.map(({ root }) => root), ...files]) {
      if (this.extras.has(path)) continue;
      this.extras.add(path);
      this.watcher?.add(path);
    }
  }

  /** Absolute paths. Empty if `signal` aborts, or if `patienceMs` pass without a change. */
  async next(signal: AbortSignal, patienceMs?: number): Promise<string[]> {
    if (this.pending.size === 0) await this.event(signal, patienceMs);
    while (this.pending.size > 0) {
      const quiet = Math.min(QUIET_MS.most, QUIET_MS.least + QUIET_MS.perFile * this.pending.size);
      if (!(await this.event(signal, quiet))) break;
    }
    if (this.failure !== undefined) {
      throw new WhError({
        code: 'cannot-watch',
        message: `Can't watch the files of ${this.root}: ${messageOf(this.failure)}`,
        hint: "Raise the system's limit on watched files, or set CHOKIDAR_USEPOLLING=1.",
      });
    }
    const batch = signal.aborted ? [] : [...this.pending];
    this.pending.clear();
    return batch;
  }

  async close(): Promise<void> {
    await this.watcher?.close();
  }

  private add(path: string): void {
    // A file that is written without pause must not keep the batch open.
    if (this.pending.has(path)) return;
    this.pending.add(path);
    this.onChange?.(path);
    this.wake?.();
  }

  /** Whether something happened within that time. */
  private event(signal: AbortSignal, withinMs: number | undefined): Promise<boolean> {
    if (signal.aborted || this.failure !== undefined) return Promise.resolve(false);
    return new Promise((resolve) => {
      const end = (happened: boolean): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
        this.wake = undefined;
        resolve(happened);
      };
      const giveUp = (): void => end(false);
      const timer = withinMs === undefined ? undefined : setTimeout(giveUp, withinMs);
      signal.addEventListener('abort', giveUp);
      this.wake = () => end(true);
    });
  }

  private ignores(path: string, isFolder: boolean): boolean {
    if (path === this.root || this.extras.has(path)) return false;
    if (IGNORED_NAME.test(basename(path)) || this.outputs.some((output) => isInside(output, path))) return true;
    return isFolder && existsSync(join(path, 'pyvenv.cfg'));
  }
}
