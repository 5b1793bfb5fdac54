import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readMemoFile, writeMemoFile } from './memo-file.ts';
import { Memo, type LookUp, type Recall } from './memo.ts';
import { digest } from './stamp.ts';

export interface CacheOptions {
  /** Whether to take what earlier commands left. */
  readonly reads: boolean;
  readonly writes: boolean;
}

let build: string | undefined;

/** The memos of one project. */
export class Cache {
  /** Where they are stored. That is known only once the project file is read. */
  folder: string | undefined;
  private readonly options: CacheOptions;
  private readonly memos = new Map<string, Memo>();

  /** By default it has no files. */
  constructor(options: CacheOptions = { reads: false, writes: false }) {
    this.options = options;
  }

  /** `context` is all that any result of the memo may depend on without saying so. When it changes, all are dropped. */
  open(name: string, context: string, lookUp: LookUp = () => undefined): Recall {
    const { folder, options } = this;
    // Another build of wh may give other results.
    build ??= String(statSync(new URL(import.meta.url)).ctimeMs);
    const stamp = digest(build + context);
    let memo = this.memos.get(name);
    if (memo?.context !== stamp) {
      this.memos.set(name, (memo = new Memo(stamp, options.writes)));
      if (options.reads && folder !== undefined) memo.add(readMemoFile(join(folder, name), stamp));
    }
    return memo.recall(lookUp);
  }

  /** How many results of the memo were worked out, and not recalled. */
  worked(name: string): number {
    return this.memos.get(name)?.worked ?? 0;
  }

  /** Call it late in a command, when its secrets are known and nobody waits. */
  save(): void {
    const { folder } = this;
    if (folder === undefined || !this.options.writes) return;
    for (const [name, memo] of this.memos) {
      const records = memo.takeRecords();
      if (records) writeMemoFile(join(folder, name), memo.context, records);
    }
  }
}
