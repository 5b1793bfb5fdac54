import { type DaySet, includes } from '../../calendar/day-set.ts';
import type { Day } from '../../calendar/day.ts';
import type { Session } from '../../engine/engine.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { type Cell, cellToText } from '../../engine/result.ts';
import type { RowDay } from '../../ledger/facts.ts';
import type { Typed } from '../columns.ts';
import type { Difference } from './difference.ts';

// An export drops rows because they are old, and because they were wrong. Only the second may change a built day.

/** An undated source before and after a load. */
export interface Versions {
  readonly before: Typed;
  readonly after: Typed;
  readonly difference: Difference;
  /** Whether one of its files has gone. */
  readonly lostFiles: boolean;
}

export interface DayChange extends Counts {
  /** Whether the rows that it lost have only left the source, and are still true of the day. */
  readonly hasLeft: boolean;
}

interface Counts {
  readonly day: Day;
  readonly removed: number;
  readonly added: number;
  /** The rows that it has now. */
  readonly left: number;
  /** The columns in which all that it lost comes before any row that the source still has. */
  readonly earliestIn: readonly Column[];
}

/** The days whose rows differ. `archived` are those that had left the source before. */
export async function changedDays(
  session: Session,
  versions: Versions,
  pick: RowDay,
  archived: DaySet,
): Promise<DayChange[]> {
  const days = await countByDay(session, versions, pick);
  const lastBefore = days.findLast(hadRows)?.day ?? '';
  const lastAfter = days.findLast(({ left }) => left > 0)?.day ?? '';
  const firstWhole = days.find(
    ({ day, removed, added, left }) => left > 0 && removed <= added && !includes(archived, day),
  );

  const hasLeft = ({ day, removed, added, left, earliestIn }: Counts, index: number): boolean => {
    const lost = removed - added;
    if (lost <= 0) return false;
    const isCutShort = lastAfter < lastBefore && day === lastAfter;
    if (left === 0 || isCutShort || (versions.lostFiles && added === 0)) return true;
    if (earliestIn.some(({ name }) => name.toLowerCase() === pick.columns)) return true;
    // Otherwise rows grow old only as new days come, and not while an earlier day stays whole.
    if (lastAfter <= lastBefore || (firstWhole && firstWhole.day < day)) return false;
    const followsOthers =
      (archived[0]?.from ?? day) < day || days.slice(0, index).some((earlier) => earlier.left === 0);
    return followsOthers || earliestIn.some(isTime) || (lost > 1 && (earliestIn.length > 0 || lost >= left));
  };
  return days
    .map((counts, index) => ({ ...counts, hasLeft: hasLeft(counts, index) }))
    .filter(({ removed, added }) => removed + added > 0);
}

/** Whether the source had rows of the day before the load. */
export function hadRows({ removed, added, left }: Counts): boolean {
  return left - added + removed > 0;
}

function isTime({ type }: Column): boolean {
  return /^timestamp/i.test(type);
}

/** Those that may rise with the time at which a row was written: the picked one, any timestamp, and a leading number. */
function risingColumns(columns: readonly Column[], pick: RowDay): Column[] {
  return columns.filter(
    (column, index) =>
      column.name.toLowerCase() === pick.columns || isTime(column) || (index === 0 && /int/i.test(column.type)),
  );
}

async function countByDay(session: Session, { before, after, difference }: Versions, pick: RowDay): Promise<Counts[]> {
  // A column that turns from text into numbers, or back, may give other results from the very same values.
  const isText = (columns: readonly Column[], name: string): boolean =>
    /^(?:varchar|string)/i.test(findColumn(columns, name)?.type ?? '');
  const isRetyped = difference.columns.some(({ name }) => isText(before.columns, name) !== isText(after.columns, name));
  const [removed, added] = isRetyped ? [before.sql, after.sql] : [difference.removed, difference.added];

  const rising = risingColumns(difference.columns, pick);
  const values = rising.map(
    ({ name, type }, index) => `, cast(${session.dialect.quoteName(name)} as ${type}) as v${index}`,
  );
  const isEarliest = rising.map(
    (_, index) =>
      `, max(case when removed = 1 then v${index} end) < min(min(case when kept = 1 then v${index} end)) over ()`,
  );
  const counted = (select: string, flags: string): string =>
    `select ${pick.day} as row_day, ${flags}${values.join('')} from (${select}) as counted`;
  const all = [
    counted(removed, '1 as removed, 0 as added, 0 as kept'),
    counted(added, '0, 1, 0'),
    counted(after.sql, '0, 0, 1'),
  ];
  const { rows } = await session.query(`
    select row_day, sum(removed), sum(added), sum(kept)${isEarliest.join('')}
    from (${all.join(' union all ')}) as rows_by_day
    where row_day is not null
    group by row_day
    order by row_day`);
  return rows.map(([day = null, lost, gained, left, ...earliest]: readonly Cell[]) => ({
    day: cellToText(day),
    removed: Number(lost),
    added: Number(gained),
    left: Number(left),
    earliestIn: rising.filter((_, index) => earliest[index] === true),
  }));
}
