import type { Day } from '../../calendar/day.ts';
import type { RelationNode } from '../../compile/node.ts';
import type { Planning } from '../planning.ts';
import { type BuildReads, readingOf, READS_NOTHING } from './reads.ts';

const readings = new WeakMap<object, Map<string, Promise<BuildReads>>>();

/** What the node will read on the day. `decide` goes round several times, and this is worked out once. */
export function plannedReading(
  node: RelationNode,
  day: Day,
  isIncremental: boolean,
  planning: Planning,
): Promise<BuildReads> {
  if (!planning.keepsLedger) return Promise.resolve(READS_NOTHING);
  const known = readings.get(planning.renderer) ?? new Map<string, Promise<BuildReads>>();
  const key = `${node.id} ${day} ${isIncremental}`;
  const reading =
    known.get(key) ?? readingOf(node, { day, isFirstDay: day === planning.days.first, isIncremental }, planning);
  readings.set(planning.renderer, known.set(key, reading));
  return reading;
}
