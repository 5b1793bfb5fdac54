import { isDeepStrictEqual } from 'node:util';
import type { Day } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import { findFiles } from '../ingest/index.ts';
import { type Entry, type OutsideRead, WHOLE } from '../ledger/facts.ts';
import { compareFiles } from './files.ts';
import { whyPastIsLost } from './lost-past.ts';
import { filesOf, hasLostADay, latestDayOf } from './outdated.ts';
import { isExtracted, readsFiles } from './outline.ts';
import type { Planning } from './planning.ts';
import type { Keeping } from './step.ts';

/**
 * Stored rows are replaced only from inputs that still tell their day. Every way of building a day again, be it a
 * plain run, named days or a full refresh, asks here first. `key` is a built day, or `WHOLE`.
 */
export async function whyKept(node: RelationNode, key: Day, planning: Planning): Promise<Keeping | undefined> {
  const { request, ledger } = planning;
  const entry = ledger.of(node).built.get(key);
  if (!entry) return undefined;
  if (ledger.of(node).expired.has(key)) return request.reload ? undefined : { reason: 'it has expired' };
  if (node.kind === 'source') return whySourceIsKept(node, key, entry, planning);
  if (key === WHOLE || request.discardHistory || request.reload) return undefined;
  const lostPast = await whyPastIsLost(node, entry, key, planning);
  if (lostPast) return lostPast;
  for (const read of entry.outside ?? []) {
    const reason = await whyOutsideIsGone(read, key, key === latestDayOf(node, planning), planning);
    if (reason !== undefined) return { reason, override: '--discard-history' };
  }
  return undefined;
}

function whySourceIsKept(
  node: RelationNode,
  key: Day,
  entry: Entry,
  { request, files, ledger, outline, days }: Planning,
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

async function whyOutsideIsGone(
  read: OutsideRead,
  day: Day,
  isLatest: boolean,
  { probe, workspace }: Planning,
): Promise<string | undefined> {
  const { root } = workspace.project;
  if (read.files) {
    const state = await compareFiles(root, read.files, filesOf(read, root));
    return 'missing' in state ? `files that it read are gone: ${state.missing.join(', ')}` : undefined;
  }
  const tellsItsDay = read.pick !== undefined || read.dated === true;
  if (isLatest && !tellsItsDay) return undefined;
  const now = await probe.checksum(read, day);
  if (tellsItsDay) {
    if (hasLostADay(read, now)) return `${read.from} no longer has its rows`;
    // Rows that go from the oldest day of a file have probably grown old, and nothing could bring them back.
    const mayBeAging = now && now.rows < (read.checksum?.rows ?? 0) && (await probe.readsOldestDay(read, day));
    return mayBeAging ? `${read.from} no longer has all its rows` : undefined;
  }
  if (now && isDeepStrictEqual(now, read.checksum)) return undefined;
  return `${read.from || 'a file that it reads'} ${now && read.checksum ? 'has' : 'may have'} changed since, and wh keeps no past of what it doesn't load`;
}

/** The input that has lost a day which the node has, and can't get it back. A table mustn't be emptied to be built from that. */
export function lostInput(node: RelationNode, day: Day, planning: Planning): RelationNode | undefined {
  const { outline, ledger, workspace } = planning;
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
