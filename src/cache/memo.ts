import { hasSecrets, holdsPasswordUrl, holdsSecret } from '../diagnostics/secrets.ts';
import type { Codec } from './codec.ts';
import { EVERYTHING, track, UNSTORABLE } from './dependencies.ts';
import type { StoredRecord } from './memo-file.ts';
import { digest, UNSTORABLE_MARK } from './stamp.ts';

export interface Stamped<T> {
  readonly value: T;
  /** Of all that it was made from. */
  readonly stamp: string;
}

/** The results of one memo, for one pass over the project, during which no dependency changes. */
export interface Recall {
  /**
   * Gives the result that is known under `key` if `inputs`, a stamp, and all that `work` depended on are as they were.
   * Otherwise it does the work. Without a codec, a result is kept in memory alone.
   */
  <T>(key: string, inputs: string, work: () => T, codec?: Codec<T>): Stamped<T>;
  /** The two halves of that, for work that has to wait and so gathers its dependencies itself. */
  find<T>(key: string, inputs: string, codec?: Codec<T>): Stamped<T> | undefined;
  keep<T>(key: string, inputs: string, value: T, dependencies: ReadonlySet<string>, codec?: Codec<T>): Stamped<T>;
}

/** The present value of a dependency, as text. */
export type LookUp = (name: string) => string | undefined;

interface Entry {
  readonly stamp: string;
  readonly dependencies: string;
  bytes: Buffer | undefined;
  /** Undefined until a result from a file is first asked for. */
  result: Stamped<unknown> | undefined;
}

/** Writing a large file again for the sake of a few results takes longer than working those out again. */
const WORTH_WRITING = 0.02;

/** The results of one kind of work, all made in one context. */
export class Memo {
  readonly context: string;
  /** How many results were worked out, and not recalled. */
  worked = 0;
  private readonly entries = new Map<string, Entry>();
  private readonly isStored: boolean;
  private unwritten = 0;

  constructor(context: string, isStored: boolean) {
    this.context = context;
    this.isStored = isStored;
  }

  add(records: readonly StoredRecord[]): void {
    for (const { key, stamp, dependencies, bytes } of records) {
      this.entries.set(key, { stamp, dependencies, bytes, result: undefined });
    }
  }

  recall(lookUp: LookUp): Recall {
    const stamps = new Map<string, string>();
    const stampOf = (dependencies: string): string => {
      let stamp = stamps.get(dependencies);
      if (stamp === undefined) stamps.set(dependencies, (stamp = this.stampOf(dependencies, lookUp)));
      return stamp;
    };
    const find = <T>(key: string, inputs: string, codec?: Codec<T>): Stamped<T> | undefined => {
      const known = this.entries.get(key);
      if (known && leaks(known)) this.unwritten = Infinity;
      else if (known && known.stamp === inputs + stampOf(known.dependencies)) {
        if (known.bytes && codec) known.result ??= { value: codec.decode(known.bytes.toString()), stamp: known.stamp };
        return known.result as Stamped<T> | undefined;
      }
      return undefined;
    };
    const keep: Recall['keep'] = (key, inputs, value, noted, codec) => {
      this.worked++;
      if (noted.has(EVERYTHING)) return { value, stamp: UNSTORABLE_MARK + this.worked };
      const dependencies = JSON.stringify([...noted]);
      const result = { value, stamp: inputs + stampOf(dependencies) };
      const bytes =
        this.isStored && !result.stamp.includes(UNSTORABLE_MARK) ? bytesOf(codec?.encode(value)) : undefined;
      if (bytes) this.unwritten++;
      this.entries.set(key, { stamp: result.stamp, dependencies, bytes, result });
      return result;
    };
    const recall = <T>(key: string, inputs: string, work: () => T, codec?: Codec<T>): Stamped<T> => {
      const known = find(key, inputs, codec);
      if (known) return known;
      const { value, dependencies } = track(work);
      return keep(key, inputs, value, dependencies, codec);
    };
    return Object.assign(recall, { find, keep });
  }

  /** What the memo's file should hold, or undefined if it may stay as it is. */
  takeRecords(): StoredRecord[] | undefined {
    const leaking = hasSecrets() ? [...this.entries.values()].filter(leaks) : [];
    for (const entry of leaking) entry.bytes = undefined;
    if (leaking.length === 0 && this.unwritten <= this.entries.size * WORTH_WRITING) return undefined;
    this.unwritten = 0;
    const records: StoredRecord[] = [];
    // What nothing asked for belongs to files that are gone.
    for (const [key, { stamp, dependencies, bytes, result }] of this.entries) {
      if (bytes && result) records.push({ key, stamp, dependencies, bytes });
    }
    return records;
  }

  private stampOf(dependencies: string, lookUp: LookUp): string {
    const names = JSON.parse(dependencies) as string[];
    const values = names.filter((name) => name !== UNSTORABLE).map((name) => [name, lookUp(name)]);
    return digest(JSON.stringify([this.context, values])) + (names.includes(UNSTORABLE) ? UNSTORABLE_MARK : '');
  }
}

/** A text may have become a secret since it was written. */
function leaks({ bytes }: Entry): boolean {
  return bytes !== undefined && holdsSecret(bytes);
}

function bytesOf(json: string | undefined): Buffer | undefined {
  const bytes = json === undefined ? undefined : Buffer.from(json);
  return bytes && !holdsSecret(bytes) && !holdsPasswordUrl(bytes) ? bytes : undefined;
}
