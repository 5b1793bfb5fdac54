import { intersection, only, overlap, union } from '../../calendar/day-set.ts';
import { type Day, FAR_PAST } from '../../calendar/day.ts';
import { daysRead } from '../../calendar/window.ts';
import { labelOf, type RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Planning } from '../planning.ts';
import { plannedReading } from '../sql/planned-reading.ts';

/** The table that no longer has a day which the node's build of `day` would read. With `startsAgain`, its own don't count. */
export async function expiredInput(
  node: RelationNode,
  day: Day,
  planning: Planning,
  startsAgain = false,
): Promise<RelationNode | undefined> {
  const { planned, outline } = planning;
  const tables = [...outline.dailyInputs(node), ...(startsAgain ? [] : [node])].filter(
    (table) => !planned.of(table).expired.isEmpty,
  );
  if (tables.length === 0 || outline.cadence(node) === 'undated') return undefined;
  const { reads } = await plannedReading(node, day, (planned.of(node).built.firstDay ?? day) < day, planning);
  return tables.find((table) => {
    const window = reads.find((read) => read.table === planned.keyOf(table))?.window;
    const read = window ? daysRead(window, only(day)) : [];
    const { built, expired } = planned.of(table);
    // A table that was added after its inputs expired begins later, and all of its days are still all that it ever had.
    const readsWhatThereIs = table === node || read[0]?.from === FAR_PAST;
    return overlap(read, readsWhatThereIs ? intersection(expired.days, union(built.days, only(day))) : expired.days);
  });
}

export function expiredReason(input: RelationNode): string {
  return `it reads days of ${labelOf(input)} that have expired`;
}

/** For the project's latest day, which no table may silently lack. */
export function expiredRefusal(node: RelationNode, input: RelationNode): Diagnostic {
  return {
    code: 'input-expired',
    message: `${labelOf(node)} can't be built, because ${expiredReason(input)}.`,
    hint: 'Read fewer days, or load those again by naming them with --from, --to and --reload.',
    location: { file: node.file.path },
  };
}
