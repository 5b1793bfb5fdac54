import { isDeepStrictEqual } from 'node:util';
import { only } from '../calendar/day-set.ts';
import type { Day } from '../calendar/day.ts';
import { daysRead } from '../calendar/window.ts';
import { labelOf, type RelationNode } from '../compile/node.ts';
import { findFiles } from '../ingest/index.ts';
import { type Entry, type OutsideRead, type Read, WHOLE } from '../ledger/facts.ts';
import { oldestVersion } from '../materialize/past/read.ts';
import { compareFiles } from './files.ts';
import { filesOf, latestDayOf } from './outdated.ts';
import { isExtracted, readsFiles } from './outline.ts';
import type { Deciding } from './planning.ts';
import { canRecompute } from './sql/reads.ts';

/** Why a stored day stays as it is. */
export interface Keeping {
  readonly reason: string;
  /** The flags that have it built all the same. */
  readonly override?: string | undefined;
}

/**
 * Stored rows are replaced only from inputs that still tell their day. Every way of building a day again, be it a
 * plain run, named days or a full refresh, asks here first. `key` is a built day, or `WHOLE`.
 */
export async function whyKept(node: RelationNode, key: Day, deciding: Deciding): Promise<Keeping | undefined> {
  const { request, ledger } = deciding;
  const entry = ledger.of(node).built.get(key);
  if (!entry) return undefined;
  if (node.kind === 'source') return whySourceIsKept(node, key, entry, deciding);
  if (key === WHOLE || request.discardHistory || request.reload) return undefined;
  for (const read of entry.reads) {
    const reason = await whyPastIsGone(read, entry, key, deciding);
    if (reason) return reason;
  }
  for (const read of entry.outside ?? []) {
    const reason = await whyOutsideIsGone(read, key, key === latestDayOf(node, deciding), deciding);
    if (reason !== undefined) return { reason, override: '--discard-history' };
  }
  return undefined;
}

function whySourceIsKept(
  node: RelationNode,
  key: Day,
  entry: Entry,
  { request, files, ledger, outline, days }: Deciding,
): Keeping | undefined {
  const state = files.get(node)?.get(key);
  const isOverridden = request.reload === true || (request.discardHistory === true && request.fullRefresh === true);
  if (state?.kind === 'archived') {
    if (state.missing.length === state.records.length) return { reason: 'its files are gone' };
    return isOverridden || request.discardHistory
      ? undefined
      : { reason: `some of its files are gone: ${state.missing.join(', ')}`, override: '--reload' };
  }
  // A day that was extracted before it had ended has a mark, and is extracted again.
  if (!isExtracted(node) || isOverridden || ledger.of(node).marks.has(key)) return undefined;
  const isHistory =
    key !== WHOLE ||
    (outline.dailyReaders(node).length > 0 && (entry.day ?? WHOLE) >= days.last && (entry.day ?? WHOLE) <= days.today);
  return isHistory ? { reason: 'already extracted', override: '--reload' } : undefined;
}

async function whyPastIsGone(read: Read, entry: Entry, day: Day, deciding: Deciding): Promise<Keeping | undefined> {
  const { planned, probe, workspace } = deciding;
  const { record, versions, archived } = planned.of(read.table);
  const table = deciding.nodeOf(read.table);
  if (!table || record?.version === undefined || canRecompute(table, deciding)) return undefined;
  const saw = entry.saw?.[read.table];
  const picks = read.onlyPicks ? (read.picks ?? []) : [];
  const archives = picks.flatMap(({ columns, window }) =>
    archived.touching(daysRead(window, only(day))).flatMap(({ value }) => value[columns] ?? []),
  );
  if (archives.some(({ disputedAt = 0 }) => disputedAt > (saw ?? 0)))
    return {
      reason: `${labelOf(table)} has new rows for a day whose other rows it no longer has`,
      override: '--reload',
    };
  if (Math.max(saw ?? 0, versions.get(day) ?? Infinity) >= oldestVersion(record) || archives.length > 0)
    return undefined;

  // Rows that are picked by their date tell their day for as long as they are there.
  const from = workspace.engine.dialect.relationName(table.relation);
  const byDate = table.kind === 'source' ? picks : (read.picks ?? []);
  const found = await Promise.all(byDate.map((pick) => probe.hasRows(from, pick, day)));
  if (found.length > 0 && found.every(Boolean)) return undefined;
  return {
    reason: `${labelOf(table)} has changed since, and what it held then was not kept`,
    override: '--discard-history',
  };
}

async function whyOutsideIsGone(
  read: OutsideRead,
  day: Day,
  isLatest: boolean,
  { probe, workspace }: Deciding,
): Promise<string | undefined> {
  const { root } = workspace.project;
  if (read.files) {
    const state = await compareFiles(root, read.files, filesOf(read, root));
    return 'missing' in state ? `files that it read are gone: ${state.missing.join(', ')}` : undefined;
  }
  const tellsItsDay = read.pick !== undefined || read.dated === true;
  if (isLatest && !tellsItsDay) return undefined;
  const now = await probe.checksum(read, day);
  if (tellsItsDay)
    return (now?.rows ?? 0) === 0 && read.checksum?.rows !== 0 ? `${read.from} no longer has its rows` : undefined;
  if (now && isDeepStrictEqual(now, read.checksum)) return undefined;
  return `${read.from || 'a file that it reads'} ${now && read.checksum ? 'has' : 'may have'} changed since, and wh keeps no past of what it doesn't load`;
}

/** The input that has lost a day which the node has, and can't get it back. A table mustn't be emptied to be built from that. */
export function lostInput(node: RelationNode, day: Day, deciding: Deciding): RelationNode | undefined {
  const { outline, ledger, workspace } = deciding;
  const unbuilt = new Set([node]);
  for (const each of unbuilt) {
    for (const input of outline.dailyInputs(each)) {
      if (ledger.of(input).built.has(day)) continue;
      const wasExtracted = isExtracted(input) && ledger.of(input).record !== undefined;
      if (wasExtracted || (readsFiles(input) && findFiles(input, day, workspace).paths.length === 0)) return input;
      unbuilt.add(input);
    }
  }
  return undefined;
}
