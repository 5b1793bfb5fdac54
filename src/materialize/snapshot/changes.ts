import { firstAfter } from '../../calendar/day-set.ts';
import { addDays, type Day } from '../../calendar/day.ts';
import type { ModelNode } from '../../compile/node.ts';
import type { Column, Relation } from '../../engine/relation.ts';
import type { Build } from '../build.ts';
import { namesOf } from '../columns.ts';
import { followColumns } from '../evolve.ts';
import { SIDE_DAY_COLUMN, sideTable } from '../side-table.ts';
import { dayLiteral, hasKeyIn, nameList, sameValues } from '../sql.ts';

export const OPEN_END: Day = '9999-12-31';
export const DELETED = '_wh_deleted';
export const UNTIL = '_wh_until';

/** One day of a snapshot, selected and checked. */
export interface SnapshotDay {
  readonly build: Build<ModelNode>;
  readonly keys: readonly string[];
  /** Those of the table, without its dates. */
  readonly columns: readonly Column[];
  /** Staged: one row for each key, with `columns` and `DELETED`. */
  readonly batch: string;
}

/** Stages what the day says of each key that it affects: `columns`, `DELETED`, and `UNTIL` when that holds. */
export async function changesOfDay(snapshotDay: SnapshotDay): Promise<string> {
  const { session, node } = snapshotDay.build;
  if (node.config.strategy === 'full') return session.stage(differencesFromHistory(snapshotDay));
  await prepareEvents(snapshotDay);
  return session.stage(untilNextEvent(snapshotDay));
}

/**
 * Notes which keys a `changes` day spoke of. A row that changed nothing leaves no version, yet it ends the reach of
 * a correction to an earlier day. Its values aren't needed: the history has them.
 */
export async function recordEvents(snapshotDay: SnapshotDay): Promise<void> {
  const { build, keys, batch } = snapshotDay;
  const {
    session,
    node,
    renderOptions: { day },
  } = build;
  if (node.config.strategy === 'full') return;
  const list = nameList(session.dialect, keys);
  const stated = `select ${list}, ${dayLiteral(day)} as ${SIDE_DAY_COLUMN} from ${batch} as batch`;
  const sql = keepsAbsentKeys(build)
    ? `${stated} union all select ${list}, ${SIDE_DAY_COLUMN} ${absentKeys(snapshotDay)}`
    : stated;
  await session.write(
    eventsOf(node),
    build.existing === 'table'
      ? { kind: 'replaceDay', rows: { sql, columns: [...keys, SIDE_DAY_COLUMN] }, column: SIDE_DAY_COLUMN, day }
      : { kind: 'table', sql, partitionBy: [SIDE_DAY_COLUMN] },
  );
}

/** In an undated source, a row leaves its day by being updated or deleted later. That is history, and no correction. */
function keepsAbsentKeys({ picksRows, history, renderOptions }: Build): boolean {
  return picksRows && history.built.has(renderOptions.day);
}

/** From the `from` on, a select of the keys that the day's earlier load spoke of, and this one doesn't. */
function absentKeys({ build: { session, node, renderOptions }, keys, batch }: SnapshotDay): string {
  const isOfDay = `e.${SIDE_DAY_COLUMN} = ${dayLiteral(renderOptions.day)}`;
  return `from ${session.read(eventsOf(node))} as e where ${isOfDay} and not ${hasKeyIn(session.dialect, keys, 'e', batch)}`;
}

/** In words, the keys whose versions the day keeps though its select no longer has them. Call it before `recordEvents`. */
export async function keptKeys(snapshotDay: SnapshotDay): Promise<string | undefined> {
  const { build } = snapshotDay;
  if (!keepsAbsentKeys(build) || build.node.config.strategy === 'full') return undefined;
  const count = Number((await build.session.query(`select count(*) ${absentKeys(snapshotDay)}`)).rows[0]?.[0]);
  return count === 0 ? undefined : `${count} ${count === 1 ? 'key has' : 'keys have'} left the day in the source`;
}

function eventsOf(node: ModelNode): Relation {
  return sideTable(node.relation, 'events');
}

/** A history that wh didn't build has no events yet. Its versions' first days, and the days after their last, are those. */
async function prepareEvents({ build, keys, columns }: SnapshotDay): Promise<void> {
  const { session, node } = build;
  if (await session.kindOf(eventsOf(node))) {
    const day = { name: SIDE_DAY_COLUMN, type: session.dialect.typeName('DATE') };
    return followColumns(build, eventsOf(node), [...columns.filter(({ name }) => keys.includes(name)), day]);
  }
  const select = (day: string): string =>
    `select ${nameList(session.dialect, keys)}, ${day} as ${SIDE_DAY_COLUMN} from ${session.read(node.relation)} as h`;
  const sql = `${select('start_date')} union ${select('end_date + 1')} where end_date < ${dayLiteral(OPEN_END)}`;
  await session.write(eventsOf(node), { kind: 'table', sql, partitionBy: [SIDE_DAY_COLUMN] });
}

function versionsOn({ session, node }: Build<ModelNode>, day: Day): string {
  return `(select * from ${session.read(node.relation)} as h where ${dayLiteral(day)} between start_date and end_date)`;
}

/** The columns of a row that has its key from `keyed`, and the rest from `valued`. */
function combined({ build, keys, columns }: SnapshotDay, keyed: (name: string) => string, valued: string): string {
  return namesOf(columns)
    .map((name) => {
      const quoted = build.session.dialect.quoteName(name);
      return `${keys.includes(name) ? keyed(quoted) : `${valued}.${quoted}`} as ${quoted}`;
    })
    .join(', ');
}

/** A full copy speaks of every key, until the next copy. */
function differencesFromHistory(snapshotDay: SnapshotDay): string {
  const { build, keys, columns, batch } = snapshotDay;
  const { dialect } = build.session;
  const { day } = build.renderOptions;
  const next = firstAfter(build.history.built.days, day);
  const others = namesOf(columns).filter((name) => !keys.includes(name));
  return `
    select ${combined(snapshotDay, (key) => `coalesce(b.${key}, h.${key})`, 'b')},
      b.${DELETED} is null as ${DELETED}, ${dayLiteral(next ? addDays(next, -1) : OPEN_END)} as ${UNTIL}
    from (select * from ${batch} as batch where not ${DELETED}) as b
    full join ${versionsOn(build, day)} as h on ${sameValues(dialect, keys, 'b', 'h')}
    where b.${DELETED} is null or h.start_date is null or not (${sameValues(dialect, others, 'b', 'h')})`;
}

/** A change holds until the key's next event. */
function untilNextEvent(snapshotDay: SnapshotDay): string {
  const { build, keys, columns, batch } = snapshotDay;
  const {
    session,
    node,
    history,
    renderOptions: { day },
  } = build;
  const { dialect } = session;
  const events = `${session.read(eventsOf(node))} as e`;
  const stated = `select ${nameList(dialect, namesOf(columns))}, ${DELETED} from ${batch} as batch`;
  // A key that the day's earlier load spoke of, and this one doesn't, goes back to what it was the day before.
  const withdrawn = `
    select ${combined(snapshotDay, (key) => `e.${key}`, 'h')}, h.start_date is null as ${DELETED}
    from ${events} left join ${versionsOn(build, addDays(day, -1))} as h on ${sameValues(dialect, keys, 'e', 'h')}
    where e.${SIDE_DAY_COLUMN} = ${dayLiteral(day)}
      and not ${hasKeyIn(dialect, keys, 'e', batch)}`;
  return `
    select c.*, coalesce(n._wh_next - 1, ${dayLiteral(OPEN_END)}) as ${UNTIL}
    from (${history.built.has(day) && !keepsAbsentKeys(build) ? `${stated} union all ${withdrawn}` : stated}) as c
    left join (
      select ${nameList(dialect, keys)}, min(${SIDE_DAY_COLUMN}) as _wh_next from ${events}
      where ${SIDE_DAY_COLUMN} > ${dayLiteral(day)} group by ${nameList(dialect, keys)}
    ) as n on ${sameValues(dialect, keys, 'c', 'n')}`;
}
