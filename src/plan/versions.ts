import { type DaySet, union } from '../calendar/day-set.ts';
import { addDays, type Day, earlierOf, laterOf } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import { type History, type RowDay, WHOLE } from '../ledger/facts.ts';
import type { RunDays } from './days.ts';
import { holdsNothing, isComputed } from './outline.ts';
import type { Planning } from './planning.ts';
import { plannedReading } from './sql/planned-reading.ts';
import type { Versioning } from './step.ts';

/** What is to be noted when an undated table that others keep rows from gets new ones. */
export async function versioningOf(node: RelationNode, planning: Planning): Promise<Versioning | undefined> {
  const { outline, ledger, days } = planning;
  if (outline.isDaily(node) || node.kind === 'seed' || isComputed(node) || holdsNothing(node)) return undefined;
  const readers = outline.dailyReaders(node);
  const keepsPast = node.kind === 'source' && (readers.length > 0 || ledger.of(node).record?.past !== undefined);
  const feedsBatches =
    node.kind === 'source' && outline.keepersBelow(node).some(({ storage }) => storage.kind === 'batches');
  if (readers.length === 0 && !keepsPast && !feedsBatches) return undefined;

  const table = ledger.keyOf(node);
  const recorded = [...ledger.readersOf(table)].flatMap((reader) =>
    ledger.of(reader).built.stretches.flatMap(({ value }) => value.reads),
  );
  const unbuilt =
    keepsPast && planning.existing.has(node) ? readers.filter((reader) => ledger.of(reader).built.isEmpty) : [];
  const coming = await Promise.all(unbuilt.map((reader) => plannedReading(reader, days.last, true, planning)));
  const reads = [...recorded, ...coming.flatMap((reading) => reading.reads)].filter((read) => read.table === table);
  const picks = new Map<string, RowDay>();
  for (const { day, columns } of keepsPast ? reads.flatMap((read) => read.picks ?? []) : [])
    picks.set(day, { day, columns });
  const histories = [...readers, ...ledger.readersOf(table)].map((reader) => ledger.of(reader));
  return { from: firstDayToSee(ledger.of(table), histories, days), keepsPast, picks: [...picks.values()] };
}

/** The first day that is to see an undated table's new rows. Days that have been built or tried keep the version that they had. */
export function firstDayToSee(
  { record, versions }: History,
  readers: readonly History[],
  run: Pick<RunDays, 'last' | 'end' | 'today'>,
): Day {
  const lastOf = (sets: readonly DaySet[]): Day | undefined =>
    union(...sets).findLast(({ from }) => from <= run.today && from !== WHOLE)?.to;
  const lastBuilt = lastOf(readers.map(({ built }) => built.days));
  // The project's latest day takes them even if it is built, as it takes new code.
  if (lastBuilt !== undefined && lastBuilt >= run.end) return run.last > lastBuilt ? addDays(lastBuilt, 1) : lastBuilt;

  const firstUnbuilt = lastBuilt === undefined ? WHOLE : addDays(lastBuilt, 1);
  // A second delivery in one night mends the first, for the days that couldn't be built from that.
  if (record?.versionDay === run.last) return laterOf(versions.stretches.at(-1)?.from ?? WHOLE, firstUnbuilt);
  const lastTried = lastOf(readers.flatMap(({ built, unfinished }) => [built.days, unfinished.days]));
  if (lastTried !== undefined) return earlierOf(addDays(lastTried, 1), laterOf(run.last, firstUnbuilt));
  // Its readers' tables may have been dropped, and are then built again from the past that was kept.
  return record?.versionDay === undefined ? WHOLE : laterOf(run.last, record.versionDay);
}
