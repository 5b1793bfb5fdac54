import type { ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate } from '../../diagnostics/location.ts';
import { findColumn, type Column } from '../../engine/relation.ts';
import { cellToText } from '../../engine/result.ts';
import type { Build, Built } from '../build.ts';
import {
  closedVersions,
  firstVersions,
  incomingRows,
  isOpen,
  keyColumns,
  metaColumnsOf,
  openedVersions,
  versionColumns,
  type Snapshot,
} from './clock-sql.ts';
import { readClock, strategyOf } from './clock-strategy.ts';

/** A `timestamp` or `check` snapshot. Its history can't be computed again, so `--full-refresh` leaves it alone. */
export async function buildDbtSnapshot(build: Build<ModelNode>): Promise<Built> {
  const { node, session, project } = build;
  const select = await build.render();
  const columns = await session.describe(select);
  const stored = await storedColumns(build);
  const meta = metaColumnsOf(node.config);
  const now = await readClock(build);
  const validFrom = session.dialect.quoteName(meta.validFrom);
  const snapshot: Snapshot = {
    dialect: session.dialect,
    strategy: await strategyOf(build, { select, stored, validFrom, now }),
    meta,
    columns: columns.map(({ name }) => name),
    openEnd: node.config.dbt_valid_to_current,
    now,
    nullKeysMatch: project.behaviour.match_null_keys,
  };
  if (stored) {
    checkMetaColumns(node, snapshot, stored);
    await makeRoom(build, stored, columns);
  }
  const incoming = await session.stage(incomingRows(snapshot, select));
  if (project.behaviour.refuse_duplicate_keys) await refuseDuplicates(build, snapshot, incoming);
  if (stored) return { rows: await applyChanges(build, snapshot, incoming) };
  return { rows: await session.write(node.relation, { kind: 'table', sql: firstVersions(snapshot, incoming) }) };
}

async function storedColumns({ node, session }: Build<ModelNode>): Promise<Column[] | undefined> {
  const kind = await session.kindOf(node.relation);
  return kind && session.describe(`select * from ${session.read(node.relation)}`);
}

function checkMetaColumns(node: ModelNode, snapshot: Snapshot, stored: readonly Column[]): void {
  const missing = versionColumns({ ...snapshot, columns: [] }).filter((name) => !findColumn(stored, name));
  if (missing.length === 0) return;
  throw new WhError({
    code: 'not-a-snapshot',
    message: `The table of the snapshot ${node.name} lacks ${missing.join(', ')}.`,
    hint: 'After a change to hard_deletes or snapshot_meta_column_names, alter the table to match. If something else made it, drop it.',
    location: locate(node.file, node.offset),
  });
}

/** Columns that the select has lost stay, since they hold history. */
async function makeRoom(build: Build<ModelNode>, stored: readonly Column[], columns: readonly Column[]): Promise<void> {
  const { node, session, project } = build;
  const add = columns.filter(({ name }) => !findColumn(stored, name));
  const retype = (project.behaviour.evolve_columns ? stored : []).flatMap(({ name, type }) => {
    const wider = session.dialect.widerType(type, findColumn(columns, name)?.type ?? type);
    return wider === undefined || wider === type ? [] : [{ name, type: wider }];
  });
  if (add.length + retype.length > 0) await session.write(node.relation, { kind: 'alter', add, retype, drop: [] });
}

async function refuseDuplicates(build: Build<ModelNode>, snapshot: Snapshot, incoming: string): Promise<void> {
  const { node, session } = build;
  const keys = keyColumns(snapshot);
  const comparable = snapshot.nullKeysMatch ? 'true' : keys.map((key) => `${key} is not null`).join(' and ');
  const { rows } = await session.query(
    `select count(*) from (select 1 as one from ${incoming} where ${comparable}
      group by ${keys.join(', ')} having count(*) > 1) as repeated`,
  );
  const count = cellToText(rows[0]?.[0] ?? null);
  if (count === '0') return;
  throw new WhError({
    code: 'duplicate-key',
    message: `The select of ${node.name} has several rows for ${count} of its values of ${snapshot.strategy.keys.join(', ')}.`,
    hint: 'Keep one row for each key, or add the columns that tell them apart to unique_key.',
    location: locate(node.file, node.offset),
  });
}

async function applyChanges(
  build: Build<ModelNode>,
  snapshot: Snapshot,
  incoming: string,
): Promise<number | undefined> {
  const { node, session } = build;
  const { versionId, validTo } = snapshot.meta;
  const table = session.read(node.relation);
  // Both are worked out from the table as it was.
  const closed = await session.stage(closedVersions(snapshot, incoming, table));
  const opened = await session.stage(openedVersions(snapshot, incoming, table));
  await session.write(node.relation, {
    kind: 'merge',
    rows: { sql: `select * from ${closed}`, columns: [versionId, validTo] },
    match: { columns: [versionId], nullsMatch: true, predicates: [isOpen(snapshot, 'DBT_INTERNAL_DEST')] },
    update: [validTo],
  });
  return session.write(node.relation, {
    kind: 'append',
    rows: { sql: `select * from ${opened}`, columns: versionColumns(snapshot) },
  });
}
