import { addDays, type Day } from '../../calendar/day.ts';
import { labelOf, type ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Session } from '../../engine/engine.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { listOf } from '../../project/config.ts';
import type { Build, Built } from '../build.ts';
import {
  conform,
  namesOf,
  locateInNode,
  requireColumns,
  storedColumns,
  type Typed,
  describeSelect,
} from '../columns.ts';
import { hasEarlierRows } from '../daily.ts';
import { settleColumns, startColumns } from '../day-columns.ts';
import { lastRowsOfKeys, refuseDuplicateKeys } from '../one-row-per-key.ts';
import { changesOfDay, DELETED, OPEN_END, recordEvents, type SnapshotDay, UNTIL, keptKeys } from './changes.ts';
import { dayLiteral, nameList, subquery, withKeyIn } from '../sql.ts';
import { createTable } from '../whole.ts';

/**
 * A snapshot with the strategy `changes` or `full`. A day states what some keys were from that day until the next
 * day that speaks of them, so days can come in any order, and only the versions of those keys are touched.
 */
export async function buildSnapshot(build: Build<ModelNode>): Promise<Built> {
  const { node, session } = build;
  const { day } = build.renderOptions;
  const exists = build.existing === 'table';
  const before = exists && node.reads.itself ? await snapshotAsOf(session, node, addDays(day, -1)) : undefined;
  const sql = await build.render({
    isIncremental: hasEarlierRows(build),
    substitute: ({ id }) => (id === node.id ? before : undefined),
  });
  const select = await describeSelect(session, sql);
  const own = ownColumns(build, select);
  const keys = requireColumns(build, 'unique_key', listOf(node.config.unique_key), own);

  const dated = dateColumns(node).map((name) => ({ name, type: session.dialect.typeName('DATE') }));
  const delivered = { sql, columns: [...own, ...dated] };
  if (!exists) startColumns(build, delivered);
  const stored = exists ? await settleColumns(build, delivered) : own;
  const columns = stored.filter(({ name }) => !findColumn(dated, name));
  const batch = await stageDay(build, lastRowsOfKeys(build, select, keys), columns);
  await refuseDuplicateKeys(build, batch, keys, true);

  const snapshotDay = { build, keys, columns, batch };
  return exists ? mergeDay(snapshotDay) : startHistory(snapshotDay);
}

/** What to put after `from` to read the snapshot as it stood once `day` was built. */
export async function snapshotAsOf(session: Session, node: ModelNode, day: Day): Promise<string> {
  const ends = dateColumns(node).slice(1);
  const items = (await storedColumns(session, node.relation)).map(({ name }) => {
    const quoted = session.dialect.quoteName(name);
    if (!ends.includes(name)) return quoted;
    return `case when end_date >= ${dayLiteral(day)} then ${dayLiteral(OPEN_END)} else end_date end as ${quoted}`;
  });
  return `(select ${items.join(', ')} from ${session.read(node.relation)} as history where start_date <= ${dayLiteral(day)})`;
}

/** `partition_by` names a copy of the end date, which is how Hive's zip tables are partitioned. */
function dateColumns({ config }: ModelNode): string[] {
  return [...new Set(['start_date', 'end_date', ...listOf(config.partition_by)])];
}

/** The columns of the select that are stored. */
function ownColumns(build: Build<ModelNode>, { columns }: Typed): Column[] {
  const { config } = build.node;
  const steering = [
    ...requireColumns(build, 'order_by', listOf(config.order_by), columns),
    ...requireColumns(build, 'deleted_flag', listOf(config.deleted_flag), columns),
  ];
  const own = columns.filter(({ name }) => !steering.includes(name));
  const clash = dateColumns(build.node).find((name) => findColumn(own, name));
  if (clash === undefined) return own;
  throw new WhError({
    code: 'reserved-column',
    message: `${labelOf(build.node)} selects "${clash}", a column that the snapshot adds itself.`,
    hint: 'Leave it out of the select, or give it another name.',
    location: locateInNode(build),
  });
}

function stageDay({ node, session }: Build<ModelNode>, select: Typed, columns: readonly Column[]): Promise<string> {
  const flag = node.config.deleted_flag;
  const deleted = flag === undefined ? 'false' : `coalesce(cast(${session.dialect.quoteName(flag)} as boolean), false)`;
  const marker = { name: DELETED, type: 'boolean' };
  const flagged = {
    sql: `select *, ${deleted} as ${DELETED} from ${subquery(select.sql)} as day_rows`,
    columns: [...select.columns, marker],
  };
  return session.stage(conform(session, flagged, [...columns, marker]).sql);
}

/** A select of versions in the table's own columns, from one that has `columns`, start_date and end_date. */
function asStored({ build, columns }: SnapshotDay, versions: string): string {
  const { dialect } = build.session;
  const copies = dateColumns(build.node)
    .slice(2)
    .map((name) => `, end_date as ${dialect.quoteName(name)}`);
  return `select ${nameList(dialect, namesOf(columns))}, start_date, end_date${copies.join('')} from (${versions}) as versions`;
}

async function startHistory(snapshotDay: SnapshotDay): Promise<Built> {
  const { build, batch } = snapshotDay;
  const dates = `${dayLiteral(build.renderOptions.day)} as start_date, ${dayLiteral(OPEN_END)} as end_date`;
  const versions = asStored(snapshotDay, `select *, ${dates} from ${batch} as batch where not ${DELETED}`);
  await recordEvents(snapshotDay);
  return { rows: await createTable(build, versions, dateColumns(build.node).slice(-1)) };
}

async function mergeDay(snapshotDay: SnapshotDay): Promise<Built> {
  const { build, keys, columns } = snapshotDay;
  const { node, session, compiler, renderOptions } = build;
  const { day } = renderOptions;
  const names = [...namesOf(columns), ...dateColumns(node)];
  const list = nameList(session.dialect, names, 'h');

  const changes = await changesOfDay(snapshotDay);
  // Where plain equality will do, a scan of the history can pass over other keys' rows without unpacking them.
  const nullsMatch = await hasNullKey(session, changes, keys);
  const changed = withKeyIn(session.dialect, { columns: keys, nullsMatch }, 'h', changes);
  const history = await session.stage(`select ${list} from ${session.read(node.relation)} as h ${changed}`);
  // A version that ended before yesterday can be neither cut short nor continued.
  const inReach = `end_date >= ${dayLiteral(addDays(day, -1))}`;
  const before = `select ${list} from ${history} as h where ${inReach}`;
  const rule = {
    history: `(${before})`,
    changes,
    unique_key: keys,
    columns: namesOf(columns),
    day,
    deleted_flag: DELETED,
    until: UNTIL,
  };
  const merged = await session.stage(
    asStored(snapshotDay, await compiler.callMacro('wh.scd2_merge', rule, node, renderOptions)),
  );
  const after = `select ${list} from ${merged} as h`;

  const irreplaceable = await keptKeys(snapshotDay);
  if (irreplaceable) build.note(`${irreplaceable}, and the history is kept`);
  await recordEvents(snapshotDay);
  const rows = await session.write(node.relation, {
    kind: 'replaceKeys',
    rows: { sql: after, columns: names },
    keys: `select * from ${changes} as c`,
    match: { columns: keys, nullsMatch, predicates: [inReach] },
  });
  return {
    rows,
    irreplaceable,
    batch: { from: `(select ${list} from ${history} as h where not ${inReach} union all ${after})`, completeFor: keys },
    restatedLaterDays: (build.history.built.lastDay ?? day) > day && (await differ(session, before, after)),
  };
}

async function hasNullKey(session: Session, from: string, keys: readonly string[]): Promise<boolean> {
  const isNull = keys.map((key) => `${session.dialect.quoteName(key)} is null`).join(' or ');
  return (await session.query(`select 1 from ${from} as c where ${isNull} limit 1`)).rows.length > 0;
}

async function differ(session: Session, left: string, right: string): Promise<boolean> {
  const sql = `select 1 from ((${left} except ${right}) union all (${right} except ${left})) as differences limit 1`;
  return (await session.query(sql)).rows.length > 0;
}
