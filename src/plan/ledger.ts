import { countUpTo, type Day } from '../calendar/day.ts';
import type { Node, NodeId } from '../compile/node.ts';
import type { Relation } from '../engine/relation.ts';
import type { State, StateRecord } from '../engine/state.ts';

/** One published build. These are stored as JSON, so a change to their fields is a change of `STATE_FORMAT`. */
export interface Entry {
  /** When it began, on a counter that all nodes share. A clock can go back, and a counter can't. */
  readonly stamp: number;
  /** The stamp of the last build of this day that changed what the table says of later days. */
  readonly restated?: number | undefined;
  /** Of a node that isn't daily: the day that it holds, or the last day of its inputs. */
  readonly day?: Day | undefined;
  /** A hash of its code and that of the undated nodes that it reads. */
  readonly code: string;
  /** A hash of the undated data that it read, if it read any. */
  readonly basis?: string | undefined;
  /** Identifies data that came from outside the warehouse. */
  readonly digest?: string | undefined;
  /** Of its files; cheaper to check than `digest`. */
  readonly signature?: string | undefined;
  readonly firstDay?: true | undefined;
  /** It asked `is_incremental()` when the table had no earlier day. */
  readonly opening?: true | undefined;
  /** It took the place of an earlier build of its day. */
  readonly again?: true | undefined;
  /** It read a table that was out of date. */
  readonly dirty?: true | undefined;
  /** It was extracted from a live database before its day had ended. */
  readonly early?: true | undefined;
  /** The table holds batches whose inputs are gone. */
  readonly accumulated?: true | undefined;
}

export interface TableRecord {
  readonly node: NodeId;
  readonly relation: Relation;
  /** False for a table that was there before wh wrote to it. */
  readonly created: boolean;
  /** How it keeps days. See `shapeOf`. */
  readonly shape: string;
  /** The stamp of its first build. */
  readonly since: number;
  /** Of a daily table: for the scope of each daily input, the stamp of its first build that read it. */
  readonly reading?: Readonly<Record<string, number>> | undefined;
  /** A hash of the descriptions that were made its comments. */
  readonly docs?: string | undefined;
}

export interface Unfinished {
  readonly day: Day;
  readonly how: 'failed' | 'skipped';
}

/** A day, or this for the one entry of a node that isn't daily. */
export const WHOLE = 'whole';

const TABLE = 'table';
const UNFINISHED = 'unfinished ';

/** A null value removes the fact. */
export type Change = { readonly scope: string } & (
  | { readonly table: TableRecord | null }
  | { readonly key: string; readonly entry: Entry | null }
  | { readonly key: string; readonly unfinished: Unfinished | null }
);

interface Index {
  readonly days: readonly Day[];
  /** For each of `days`, the highest stamp up to it. */
  readonly newest: readonly number[];
}

/** What the ledger says of one table. */
export class Book {
  table: TableRecord | undefined;
  readonly entries: Map<string, Entry>;
  readonly unfinished: Map<string, Unfinished>;
  private cachedIndex: Index | undefined;

  constructor(original?: Book) {
    this.table = original?.table;
    this.entries = new Map(original?.entries);
    this.unfinished = new Map(original?.unfinished);
  }

  /** In order. */
  get days(): readonly Day[] {
    return this.index.days;
  }

  /**
   * A day up to `to` that was built after `stamp`, and is from `from` on or has restated the days after it.
   * With `onlyAgain`, the first build of a day doesn't count.
   */
  rebuiltAfter(stamp: number, from: Day, to: Day, onlyAgain = false): Day | undefined {
    const { days, newest } = this.index;
    for (let at = countUpTo(days, to) - 1; (newest[at] ?? 0) > stamp; at--) {
      const day = days[at] ?? to;
      const entry = this.entries.get(day);
      if (onlyAgain && !entry?.again) continue;
      if (((day >= from ? entry?.stamp : entry?.restated) ?? 0) > stamp) return day;
    }
    return undefined;
  }

  apply(change: Change): void {
    if ('table' in change) this.table = change.table ?? undefined;
    else if ('unfinished' in change) put(this.unfinished, change.key, change.unfinished);
    else {
      put(this.entries, change.key, change.entry);
      this.cachedIndex = undefined;
    }
  }

  private get index(): Index {
    if (this.cachedIndex) return this.cachedIndex;
    const days = [...this.entries.keys()].filter((key) => key !== WHOLE).sort();
    let highest = 0;
    const newest = days.map((day) => (highest = Math.max(highest, this.entries.get(day)?.stamp ?? 0)));
    return (this.cachedIndex = { days, newest });
  }
}

/** Which days of each table are built, and from what. */
export class Ledger {
  readonly books: Map<string, Book>;
  private readonly database: string | undefined;
  private readonly scopes = new Map<Node, string>();
  /** Books that a draft still shares with its original. */
  private readonly shared: Set<Book>;
  private lastStamp: number;

  private constructor(
    books: Map<string, Book>,
    database: string | undefined,
    lastStamp: number,
    shared: Iterable<Book> = [],
  ) {
    this.books = books;
    this.database = database;
    this.lastStamp = lastStamp;
    this.shared = new Set(shared);
  }

  /** `database` is the target's own. Scopes leave it out, so that the file can be renamed. */
  static from(state: State, database: string | undefined): Ledger {
    const books = new Map([...state].map(([scope, values]) => [scope, readBook(values)]));
    let lastStamp = 0;
    for (const { entries } of books.values())
      for (const { stamp } of entries.values()) lastStamp = Math.max(lastStamp, stamp);
    return new Ledger(books, database, lastStamp);
  }

  /** A copy to try changes on. */
  draft(): Ledger {
    return new Ledger(new Map(this.books), this.database, this.lastStamp, this.books.values());
  }

  scopeOf(node: Node): string {
    let scope = this.scopes.get(node);
    if (scope === undefined) this.scopes.set(node, (scope = 'relation' in node ? this.nameOf(node.relation) : node.id));
    return scope;
  }

  /** The relation as it is stored. */
  portable({ database, schema, name }: Relation): Relation {
    return database === undefined || database === this.database ? { schema, name } : { database, schema, name };
  }

  book(node: Node): Book {
    return this.books.get(this.scopeOf(node)) ?? BLANK;
  }

  nextStamp(): number {
    return ++this.lastStamp;
  }

  apply(changes: readonly Change[]): void {
    for (const change of changes) {
      let book = this.books.get(change.scope);
      if (!book || this.shared.has(book)) this.books.set(change.scope, (book = new Book(book)));
      book.apply(change);
    }
  }

  /** The changes that remove all that is said of a table's builds. */
  erasure(scope: string): Change[] {
    return [...(this.books.get(scope)?.entries.keys() ?? [])].map((key) => ({ scope, key, entry: null }));
  }

  private nameOf(relation: Relation): string {
    return Object.values(this.portable(relation)).join('.').toLowerCase();
  }
}

const BLANK = new Book();

export function toRecords(changes: readonly Change[]): StateRecord[] {
  const json = (value: object | null): string | null => value && JSON.stringify(value);
  return changes.map(({ scope, ...change }) => {
    if ('table' in change) return { scope, key: TABLE, value: json(change.table) };
    if ('entry' in change) return { scope, key: change.key, value: json(change.entry) };
    return { scope, key: UNFINISHED + change.key, value: json(change.unfinished) };
  });
}

function readBook(values: ReadonlyMap<string, string>): Book {
  const book = new Book();
  for (const [key, value] of values) {
    if (key === TABLE) book.table = JSON.parse(value) as TableRecord;
    else if (key.startsWith(UNFINISHED))
      book.unfinished.set(key.slice(UNFINISHED.length), JSON.parse(value) as Unfinished);
    else book.entries.set(key, JSON.parse(value) as Entry);
  }
  return book;
}

function put<T>(map: Map<string, T>, key: string, value: T | null): void {
  if (value === null) map.delete(key);
  else map.set(key, value);
}
