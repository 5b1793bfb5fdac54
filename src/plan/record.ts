import type { Day } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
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
  if (node.storage.kind === 'snapshot')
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
  const { cadence, inputs } = facts.traits(node);
  const read = Object.fromEntries([...inputs.keys()].map((input) => [ledger.scopeOf(input), stamp]));
  return {
    node: node.id,
    relation: ledger.portable(node.relation),
    created: !existed || replaced || table?.created === true,
    shape: shapeOf(node, facts.traits(node)),
    since: table?.since ?? stamp,
    reading: cadence === 'daily' ? { ...read, ...table?.reading } : undefined,
    docs: docsOf(node),
  };
}

function entryOf(judge: Judge, publication: Publication, before: Entry | undefined): Entry {
  const { node, day, stamp, files, replaced } = publication;
  const { traits, days } = judge.facts;
  const { cadence, code, volatile } = traits(node);
  const basis = judge.basisOf(node);
  const daily = cadence === 'daily';
  const hasEarlierDay = !replaced && (judge.ledger.book(node).days[0] ?? day) < day;
  return {
    stamp,
    restated: publication.restatedLaterDays ? stamp : before?.restated,
    day: daily ? undefined : cadence === 'latest' ? day : lastInputDay(judge, node),
    code,
    basis,
    digest: files?.digest ?? (!daily && (volatile || isExtracted(node)) ? String(stamp) : undefined),
    signature: files?.signature,
    firstDay: (daily && day === days.first) || undefined,
    opening: (daily && node.reads.incremental && !hasEarlierDay) || undefined,
    again: (daily && before !== undefined) || undefined,
    dirty: publication.dirty || undefined,
    early: (daily && isExtracted(node) && day >= days.today) || undefined,
    accumulated: (!daily && outlivesInputs(judge, publication, before)) || undefined,
  };
}

/** Whether an undated table now holds rows that building it from nothing might not give. */
function outlivesInputs(judge: Judge, { node, existed, replaced }: Publication, before: Entry | undefined): boolean {
  if (node.config.materialized === 'snapshot') return true;
  if (node.storage.kind !== 'batches') return false;
  if (!before) return existed && !replaced;
  const { code, inputs, volatile } = judge.facts.traits(node);
  const cameFromCode = inputs.size === 0 && before.code !== code;
  return before.accumulated === true || volatile || cameFromCode || before.basis !== judge.basisOf(node);
}

function lastInputDay({ ledger, facts }: Judge, node: RelationNode): Day | undefined {
  return [...facts.traits(node).inputs.keys()]
    .flatMap((input) => ledger.book(input).days.slice(-1))
    .sort()
    .at(-1);
}
