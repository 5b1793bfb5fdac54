import { hash } from 'node:crypto';
import type { Day } from '../../calendar/day.ts';
import { isBuildable, type Node, type RelationNode } from '../../compile/node.ts';
import type { Relation } from '../../engine/relation.ts';
import { type TableKey, type Unfinished, WHOLE } from '../../ledger/facts.ts';
import { holdsNothing, isExtracted, type Outline, readsFiles } from '../outline.ts';
import { hashOf } from '../sql/code.ts';

// Format 1 gave each build a stamp from one counter, and called a day stale if something that it read had a higher one.

export interface OldEntry {
  readonly stamp: number;
  /** The stamp of the last build of this day that changed what the table says of later days. */
  readonly restated?: number;
  readonly day?: Day;
  readonly code: string;
  /** A hash of the undated data that it read. */
  readonly basis?: string;
  /** Of all its files together. */
  readonly digest?: string;
  readonly firstDay?: true;
  readonly opening?: true;
  readonly again?: true;
  readonly dirty?: true;
  readonly early?: true;
  readonly accumulated?: true;
}

export interface OldTable {
  readonly record?: {
    readonly node: string;
    readonly relation: Relation;
    readonly created: boolean;
    readonly shape: string;
    /** For each daily input, the stamp of the first build that read it. */
    readonly reading?: Readonly<Record<TableKey, number>>;
    readonly docs?: string;
  };
  /** In the order of their days. */
  readonly entries: ReadonlyMap<Day, OldEntry>;
  readonly unfinished: ReadonlyMap<Day, Unfinished>;
}

export function readOldTable(values: ReadonlyMap<string, string>): OldTable {
  const named = <T>(pattern: RegExp): Map<Day, T> =>
    new Map(
      [...values]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .flatMap(([key, value]) => {
          const day = pattern.exec(key)?.[1];
          return day === undefined ? [] : [[day === 'whole' ? WHOLE : day, JSON.parse(value) as T] as const];
        }),
    );
  const record = (JSON.parse(values.get('table') ?? 'null') as OldTable['record'] | null) ?? undefined;
  return { record, entries: named(/^(whole|[\d-]+)$/), unfinished: named(/^unfinished (.+)$/) };
}

export function oldDigestOf(digests: readonly string[]): string {
  return hash('sha256', digests.join('\n'), 'base64url').slice(0, 22);
}

/** What format 1 made of a node's templates. */
export interface OldTraits {
  readonly code: string;
  /** The nearest undated ancestors whose data came from outside the warehouse. */
  readonly origins: readonly RelationNode[];
  readonly volatile: boolean;
}

const FILE_READER = /\b(?:read_(?:csv|json|ndjson|parquet|text|blob|xlsx)\w*|\w+_scan)\s*\(|\bfrom\s+'[^'\n]*\.\w+'/i;

export function oldTraitsOf(outline: Outline): (node: Node) => OldTraits {
  const all = new Map<Node, OldTraits>();
  const of = (node: Node): OldTraits => all.get(node) ?? { code: '', origins: [], volatile: false };
  const isHollow = (node: Node): boolean => holdsNothing(node) || !isBuildable(node);
  const isOrigin = (node: Node): boolean =>
    readsFiles(node) || isExtracted(node) || (of(node).volatile && !isHollow(node));
  for (const node of outline.graph.order.filter(({ kind }) => kind !== 'test')) {
    const undated = outline.parents(node).filter((parent) => !outline.isDaily(parent));
    const readsOutside =
      node.kind === 'source' ? !isBuildable(node) : node.storage.kind === 'microbatch' || FILE_READER.test(node.code);
    all.set(node, {
      code: hashOf([node.fingerprint, ...undated.map((parent) => of(parent).code).sort()]),
      origins: [...new Set(undated.flatMap((parent) => (isOrigin(parent) ? [parent] : of(parent).origins)))],
      volatile: readsOutside || undated.some((parent) => isHollow(parent) && of(parent).volatile),
    });
  }
  return of;
}
