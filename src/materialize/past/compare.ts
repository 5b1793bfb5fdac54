import { only } from '../../calendar/day-set.ts';
import type { Day } from '../../calendar/day.ts';
import type { Session } from '../../engine/engine.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { cellToText } from '../../engine/result.ts';
import type { Change } from '../../ledger/change.ts';
import type { History, RowPick, TableKey } from '../../ledger/facts.ts';
import { conform, type Typed } from '../columns.ts';
import { canPick, isAmong, type Past, rowsOfVersion } from './read.ts';

/** Two selects of rows with `columns`, which are those that both versions have. */
export interface Difference {
  readonly columns: readonly Column[];
  readonly removed: string;
  readonly added: string;
}

export function differenceOf(session: Session, before: Typed, after: Typed): Difference {
  const { dialect } = session;
  const columns = before.columns.flatMap(({ name, type }) => {
    const now = findColumn(after.columns, name)?.type;
    return now === undefined ? [] : [{ name, type: dialect.widerType(type, now) ?? dialect.typeName('VARCHAR') }];
  });
  if (columns.length === 0) return { columns, removed: before.sql, added: after.sql };
  const [old, fresh] = [conform(session, before, columns).sql, conform(session, after, columns).sql];
  return { columns, removed: dialect.exceptAll(columns, old, fresh), added: dialect.exceptAll(columns, fresh, old) };
}

export async function hasRows(session: Session, select: string): Promise<boolean> {
  return (await session.query(`select 1 from (${select}) as found limit 1`)).rows.length > 0;
}

/** An undated source as it goes from one version to the next. */
export interface NextVersion {
  readonly past: Past;
  readonly table: TableKey;
  readonly label: string;
  readonly history: History;
  readonly before: Typed;
  readonly after: Typed;
  readonly difference: Difference;
  /** Whether one of its files has gone. */
  readonly lostFiles: boolean;
}

interface DayChange {
  readonly day: Day;
  readonly removed: number;
  readonly added: number;
  readonly left: number;
  /** Whether all that it lost is older than any row that the source still has, as in an export of the last 48 hours. */
  readonly agedOut: boolean;
}

/** Which days have changed for the models that pick their rows by each of `picks`, and which are archived now. */
export async function changesOfPicks(next: NextVersion, picks: readonly Omit<RowPick, 'window'>[]): Promise<Change[]> {
  const { table, history, past } = next;
  const version = past.record.version ?? 0;
  let { archived } = history;
  const changes: Change[] = [];
  for (const pick of picks.filter((each) => canPick(each, next.difference.columns))) {
    const [late, corrected]: [Day[], Day[]] = [[], []];
    for (const { day, removed, added, left, agedOut } of await changedDays(next, pick)) {
      const archives = archived.get(day) ?? {};
      let archive = history.archived.get(day)?.[pick.columns];
      if (archive && added === 0) continue;
      if (archive)
        archive = (await isRestored(next, pick, day, archive.version))
          ? undefined
          : { ...archive, disputedAt: version + 1 };
      else if (added === 0 && (left === 0 || next.lostFiles || agedOut)) archive = { version };
      // The changes between two eras aren't kept row by row, so rows that came with one can't be told to be late.
      if (!archive || archive.disputedAt)
        (removed === 0 && !archives[pick.columns] && isSameEra(next) ? late : corrected).push(day);
      if (archive === archives[pick.columns]) continue;
      const { [pick.columns]: _, ...others } = archives;
      const value = archive ? { ...others, [pick.columns]: archive } : others;
      archived = archived.with(only(day), value);
      changes.push({ table, fact: 'archived', days: only(day), value: Object.keys(value).length > 0 ? value : null });
    }
    const reason = `its rows in ${next.label} changed`;
    changes.push({ table, day: pick.day, late: only(...late), corrected: only(...corrected), reason });
  }
  return changes;
}

export function isSameEra({ before, after }: Pick<NextVersion, 'before' | 'after'>): boolean {
  const isSame = ({ name, type }: Column): boolean => findColumn(after.columns, name)?.type === type;
  return before.columns.length === after.columns.length && before.columns.every(isSame);
}

async function changedDays(
  { past: { session }, before, after, difference }: NextVersion,
  pick: Omit<RowPick, 'window'>,
): Promise<DayChange[]> {
  const [column = '', another] = pick.columns.split(',');
  const time = another === undefined ? `cast(${session.dialect.quoteName(column)} as string)` : "''";
  // A column that turns from text into numbers, or back, may give other results from the very same values.
  const isText = (columns: readonly Column[], name: string): boolean =>
    /^(?:varchar|string)/i.test(findColumn(columns, name)?.type ?? '');
  const isRetyped = difference.columns.some(({ name }) => isText(before.columns, name) !== isText(after.columns, name));
  const [removed, added] = isRetyped ? [before.sql, after.sql] : [difference.removed, difference.added];
  const counted = (select: string, flags: string): string =>
    `select ${pick.day} as row_day, ${time} as row_time, ${flags} from (${select}) as counted`;
  const all = [
    counted(removed, '1 as removed, 0 as added, 0 as kept'),
    counted(added, '0, 1, 0'),
    counted(after.sql, '0, 0, 1'),
  ];
  const { rows } = await session.query(`
    select row_day, sum(removed), sum(added), sum(kept),
      max(case when removed = 1 then row_time end) < min(min(case when kept = 1 then row_time end)) over ()
    from (${all.join(' union all ')}) as rows_by_day
    where row_day is not null
    group by row_day`);
  return rows
    .map(([day = null, lost, gained, left, agedOut]) => ({
      day: cellToText(day),
      removed: Number(lost),
      added: Number(gained),
      left: Number(left),
      agedOut: agedOut === true,
    }))
    .filter((change) => change.removed + change.added > 0);
}

/** Whether the source has all the rows again that the day had. */
async function isRestored(
  { past, after }: NextVersion,
  pick: Omit<RowPick, 'window'>,
  day: Day,
  version: number,
): Promise<boolean> {
  const ofDay = ({ sql, columns }: Typed): Typed => ({
    sql: `select * from (${sql}) as seen where ${isAmong(pick.day, only(day))}`,
    columns,
  });
  const archived = rowsOfVersion(past, version);
  if (!canPick(pick, archived.columns)) return false;
  return !(await hasRows(past.session, differenceOf(past.session, ofDay(archived), ofDay(after)).removed));
}
