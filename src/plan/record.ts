import type { Day } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import { isBatched, isDaySnapshot } from '../graph/cadence.ts';
import { listOf } from '../project/config.ts';
import type { Judge } from './judge.ts';
import { type Change, type Entry, type TableRecord, WHOLE } from './ledger.ts';
import { hashOf, isExtracted, type Traits } from './traits.ts';

/** What a build has to tell the ledger. */
export interface Publication {
  readonly node: RelationNode;
  readonly day: Day;
  readonly stamp: number;
  /** The table was made anew, so its other days are gone. */
  readonly replaced: boolean;
  /** Something had its name before. */
  readonly existed: boolean;
  readonly restatedLaterDays: boolean;
  readonly dirty: boolean;
  readonly files?: { readonly signature: string; readonly digest: string } | undefined;
}

/** How a table keeps days. One that is `whole` keeps none. */
export function shapeOf(node: RelationNode, { cadence }: Traits): string {
  const { strategy, unique_key, day_column } = node.config;
  if (cadence !== 'daily') return WHOLE;
  if (isDaySnapshot(node))
    return `a snapshot of ${strategy} by ${listOf(unique_key).toSorted().join(', ').toLowerCase()}`;
  if (node.kind === 'source') return 'a dated source';
  return day_column === undefined ? 'an incremental model of daily batches' : `daily by ${day_column.toLowerCase()}`;
}

export function docsOf({ description, columns }: RelationNode): string | undefined {
  const described = columns
    .filter((column) => column.description)
    .flatMap((column) => [column.name, column.description]);
  return description === '' && described.length === 0 ? undefined : hashOf([description, ...described]);
}

/** The planner applies these to a draft, and the runner commits them with the data, so the two can't disagree. */
export function changesFor(judge: Judge, publication: Publication): Change[] {
  const { node, day, replaced } = publication;
  const { ledger } = judge;
  const [scope, book, key] = [ledger.scopeOf(node), ledger.book(node), judge.keyOf(node, day)];
  const table = tableRecord(judge, publication);
  return [
    ...(replaced ? ledger.erasure(scope) : []),
    ...(JSON.stringify(table) === JSON.stringify(book.table) ? [] : [{ scope, table }]),
    ...(book.unfinished.has(key) ? [{ scope, key, unfinished: null }] : []),
    { scope, key, entry: entryOf(judge, publication, replaced ? undefined : book.entries.get(key)) },
  ];
}

function tableRecord({ ledger, facts }: Judge, { node, stamp, existed, replaced }: Publication): TableRecord {
  const { table } = ledger.book(node);
  return {
    node: node.id,
    relation: ledger.portable(node.relation),
    created: !existed || replaced || table?.created === true,
    shape: shapeOf(node, facts.traits(node)),
    since: table?.since ?? stamp,
    docs: docsOf(node),
  };
}

function entryOf(judge: Judge, publication: Publication, before: Entry | undefined): Entry {
  const { node, day, stamp, files, replaced, existed } = publication;
  const { traits, days } = judge.facts;
  const { cadence, code, volatile } = traits(node);
  const basis = judge.basisOf(node);
  const daily = cadence === 'daily';
  const addsToUnknown = before ? before.accumulated || before.basis !== basis : existed && !replaced;
  return {
    stamp,
    restated: publication.restatedLaterDays ? stamp : before?.restated,
    day: daily ? undefined : cadence === 'latest' ? day : lastInputDay(judge, node),
    code,
    basis,
    digest: files?.digest ?? (!daily && (volatile || isExtracted(node)) ? String(stamp) : undefined),
    signature: files?.signature,
    firstDay: (daily && day === days.first) || undefined,
    dirty: publication.dirty || undefined,
    early: (daily && isExtracted(node) && day >= days.today) || undefined,
    accumulated: (!daily && isBatched(node) && addsToUnknown) || undefined,
  };
}

function lastInputDay({ ledger, facts }: Judge, node: RelationNode): Day | undefined {
  return [...facts.traits(node).inputs.keys()]
    .flatMap((input) => ledger.book(input).days.slice(-1))
    .sort()
    .at(-1);
}
