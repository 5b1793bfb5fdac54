import type { Day } from '../calendar/day.ts';
import { isBuildable, type RelationNode } from '../compile/node.ts';
import { WHOLE } from '../ledger/facts.ts';
import { eventTimesOf } from './event-times.ts';
import { isBehind, seedsOf } from './outdated.ts';
import { holdsNothing, isComputed, isExtracted } from './outline.ts';
import type { Planning } from './planning.ts';
import { docsOf } from './publication.ts';
import { plannedReading } from './sql/planned-reading.ts';
import { READS_NOTHING } from './sql/reads.ts';
import type { BuildOrder } from './step.ts';
import { versioningOf } from './versions.ts';

/** What to build, and what to record of it. `isLast` is whether the node will then have no later day. */
export async function orderFor(
  node: RelationNode,
  day: Day,
  replaces: BuildOrder['replaces'],
  isLast: boolean,
  planning: Planning,
): Promise<BuildOrder> {
  const { ledger, planned, outline, request, keepsLedger, code } = planning;
  const table = ledger.keyOf(node);
  const { target } = planning.workspace.project;
  const record = {
    node: node.id,
    relation: ledger.portable(node.relation),
    builtFor: { target: target.name, schema: target.schema },
    layout: outline.layoutOf(node),
    docs: docsOf(node),
  };
  const eventTimes = eventTimesOf(node, planning);
  if (!keepsLedger) return { table, record, code: '', reading: READS_NOTHING, replaces, eventTimes };

  const firstBuilt = replaces ? undefined : planned.of(node).built.firstDay;
  const isIncremental = firstBuilt === undefined ? !replaces && planning.existing.has(node) : firstBuilt < day;
  const reading = await plannedReading(node, day, isIncremental, planning);
  const followsDay = outline.cadence(node) !== 'undated' && node.kind !== 'source';
  const takesLatest = request.reload === true || (request.discardHistory === true && request.fullRefresh === true);
  return {
    table,
    record: { ...record, latestCode: isLast && followsDay ? { day, hash: await code.of(node, day) } : undefined },
    code: await code.of(node),
    seeds: seedsOf(node, planning),
    reading,
    replaces,
    sees: takesLatest
      ? Object.fromEntries(reading.reads.map((read) => [read.table, null]))
      : ledger.of(node).built.get(day)?.saw,
    staleFor: await whyStaleAtOnce(node, day, planning),
    versioning: await versioningOf(node, planning),
    eventTimes,
  };
}

async function whyStaleAtOnce(node: RelationNode, day: Day, planning: Planning): Promise<string | undefined> {
  const { outline, request, days } = planning;
  if (request.empty && node.kind !== 'source' && node.kind !== 'seed') return 'it was built from no rows';
  if (outline.isDaily(node))
    return isExtracted(node) && day >= days.today ? 'it was extracted before the day had ended' : undefined;
  if (node.storage.kind !== 'batches') return undefined;
  for (const above of outline.above(node, isComputed).filter(isBuildable).filter(isComputed)) {
    // A view shows its parents' new rows without being built again.
    const hasOnlyNewRows =
      holdsNothing(above) && planning.planned.of(above).built.get(WHOLE)?.code === (await planning.code.of(above));
    if (!hasOnlyNewRows && (await isBehind(above, planning))) return 'it read a table that was out of date';
  }
  return undefined;
}
