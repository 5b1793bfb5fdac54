import { isDeepStrictEqual } from 'node:util';
import { DayMap } from '../calendar/day-map.ts';
import { between, type DaySet, intersection, listDays, only, without } from '../calendar/day-set.ts';
import { type Day, FAR_PAST } from '../calendar/day.ts';
import type { RelationNode } from '../compile/node.ts';
import { filesMatching, type FoundFile } from '../ingest/index.ts';
import { type Checksum, type Entry, type OutsideRead, WHOLE } from '../ledger/facts.ts';
import { compareFiles, contentOf } from './files.ts';
import { holdsNothing, isComputed, isExtracted } from './outline.ts';
import type { Planning } from './planning.ts';
import { READS_OUTSIDE } from './publication.ts';
import { hashOf } from './sql/code.ts';
import { canRecompute } from './sql/reads.ts';
import type { Outdated } from './staleness.ts';

const input = (reason: string): Outdated => ({ cause: 'input', reason });

/** The last built day, if it is the project's latest, from which new code and undated inputs apply. */
export function latestDayOf(node: RelationNode, { ledger, days }: Planning): Day | undefined {
  const last = intersection(ledger.of(node).built.days, between(FAR_PAST, days.today)).at(-1)?.to;
  return last === WHOLE || (last !== undefined && last >= days.end) ? last : undefined;
}

/** The built days of a node that are out of date for reasons of their own. */
export async function outdatedDays(node: RelationNode, planning: Planning): Promise<DayMap<Outdated>> {
  const { outline, days, ledger, files, request } = planning;
  const { built } = ledger.of(node);
  let found = new DayMap<Outdated>();
  if (built.isEmpty || request.followsUp) return found;
  const note = (which: DaySet, why: Outdated | undefined): unknown => why && (found = found.with(which, why));

  const latest = latestDayOf(node, planning);
  const entry = latest === undefined ? undefined : built.get(latest);
  if (entry && latest) note(only(latest), await changeOfCode(node, latest, entry, planning));
  if (outline.isDaily(node)) {
    note(await daysWithOtherRows(node, latest, planning), input('what it reads from outside the project changed'));
    if (node.reads.firstDay || isExtracted(node)) {
      const [was, is] = [
        built.daysWhere(({ firstDay }) => firstDay === true),
        intersection(only(days.first), built.days),
      ];
      for (const moved of [without(was, is), without(is, was)])
        note(moved, { cause: 'code', reason: 'the first day has moved' });
    }
  } else if (entry) {
    const held = outline.cadence(node) === 'latest' ? entry.day : undefined;
    if (held !== undefined && (held < days.last || held > days.today)) note(only(WHOLE), input(`it holds ${held}`));
    if (!request.trustsOutside && isVolatile(node, planning)) note(only(WHOLE), input(READS_OUTSIDE));
  }
  for (const [key, { kind }] of files.get(node) ?? [])
    if (kind !== 'archived') note(only(key), input('its files changed'));
  return found;
}

/** Whether the code that would build the day now is other than that which did. */
export async function changeOfCode(
  node: RelationNode,
  key: Day,
  entry: Entry,
  planning: Planning,
): Promise<Outdated | undefined> {
  const exact = planning.ledger.of(node).record?.latestCode;
  const isExact = exact !== undefined && exact.day === (entry.day ?? key);
  const isSame = isExact
    ? (await planning.code.of(node, exact.day)) === exact.hash
    : (await planning.code.of(node)) === entry.code;
  if (!isSame) return { cause: 'code', reason: 'its code changed' };
  return entry.seeds === seedsOf(node, planning)
    ? undefined
    : { cause: 'code', reason: 'a seed that it reads changed' };
}

/** A hash of the seeds that a node which keeps its rows reads. Any other is simply stale once a seed is loaded. */
export function seedsOf(
  node: RelationNode,
  { outline, planned }: Pick<Planning, 'outline' | 'planned'>,
): string | undefined {
  if (!outline.isDaily(node) && node.storage.kind !== 'batches') return undefined;
  const seeds = outline
    .above(node, (above) => isComputed(above) || holdsNothing(above))
    .filter(({ kind }) => kind === 'seed');
  const versions = seeds
    .map((seed) => planned.of(seed))
    .map(({ built, files }) => `${built.get(WHOLE)?.code} ${contentOf(files.get(WHOLE) ?? [])}`);
  return seeds.length === 0 ? undefined : hashOf(versions.sort());
}

/** Whether an undated table reads data whose changes wh isn't told of, so that every run builds it. */
function isVolatile(node: RelationNode, { outline, planned }: Planning): boolean {
  if (holdsNothing(node)) return false;
  const passes = (above: RelationNode): boolean =>
    holdsNothing(above) || (node.storage.kind === 'batches' && isComputed(above));
  const readsOutside = (each: RelationNode): boolean => planned.of(each).built.get(WHOLE)?.outside !== undefined;
  return node.storage.kind === 'microbatch' || [node, ...outline.above(node, passes).filter(passes)].some(readsOutside);
}

export function filesOf({ paths = [] }: OutsideRead, root: string): FoundFile[] {
  return paths.flatMap((path) => filesMatching(root, path));
}

/** Whether all the rows are gone of a day that was read. */
export function hasLostADay({ checksum: then }: OutsideRead, now: Checksum | undefined): boolean {
  return ((now?.rows ?? 0) === 0 && then?.rows !== 0) || (now?.days ?? 0) < (then?.days ?? 0);
}

/** The days of a daily model whose SQL, reading files or others' tables by itself, would now find other rows there. */
async function daysWithOtherRows(
  node: RelationNode,
  latest: Day | undefined,
  { ledger, probe, workspace }: Planning,
): Promise<DaySet> {
  const { built, record } = ledger.of(node);
  const { root } = workspace.project;
  const signatures = new Map<string, string>();
  const isUntouched = (read: OutsideRead): boolean => {
    if (!signatures.has(read.from))
      signatures.set(read.from, hashOf(filesOf(read, root).map(({ signature }) => signature)));
    return record?.compared?.[read.from] === signatures.get(read.from);
  };
  const differs = async (read: OutsideRead, day: Day): Promise<boolean> => {
    if (read.files) return /^changed/.test((await compareFiles(root, read.files, filesOf(read, root))).kind);
    // A table that something else fills may be of any size, so only what the latest day reads whole is looked at.
    const isWatched = read.paths
      ? (read.pick || day === latest) && !isUntouched(read)
      : !read.pick && !read.dated && day === latest;
    const now = isWatched && read.checksum ? await probe.checksum(read, day) : undefined;
    return now !== undefined && !isDeepStrictEqual(now, read.checksum) && !(read.pick && hasLostADay(read, now));
  };

  const changed: Day[] = [];
  for (const { value, ...span } of built.stretches)
    for (const read of value.outside ?? [])
      for (const day of listDays([span])) if (await differs(read, day)) changed.push(day);
  const compared = Object.fromEntries(signatures);
  if (record && changed.length === 0 && !isDeepStrictEqual(compared, record.compared ?? {}))
    ledger.apply([{ table: ledger.keyOf(node), record: { ...record, compared } }]);
  return only(...changed);
}

/** Whether a table that is computed from others won't hold what its select gives, even once the plan's steps are done. */
export async function isBehind(node: RelationNode, planning: Planning): Promise<boolean> {
  const { built, marks, unfinished } = planning.planned.of(node);
  const entry = built.get(WHOLE);
  if (!entry || !canRecompute(node, planning)) return false;
  if (marks.has(WHOLE) || unfinished.get(WHOLE)?.how === 'failed') return true;
  return (
    entry === planning.ledger.of(node).built.get(WHOLE) &&
    (await changeOfCode(node, WHOLE, entry, planning)) !== undefined
  );
}
