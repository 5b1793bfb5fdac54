import type { ModelNode, RelationNode } from '../compile/node.ts';
import { findColumn } from '../engine/relation.ts';
import { typesAsOf } from '../ledger/columns.ts';
import { dayColumnOf } from '../project/storage.ts';
import type { Build } from './build.ts';
import { conform, storedColumns, describeSelect } from './columns.ts';
import { stageBatch } from './incremental/batch.ts';
import { replayedAsOf } from './incremental/replayed.ts';
import { snapshotAsOf } from './snapshot/by-day.ts';

/** What to put after `from` to read a daily node as it stood once the build's day was built. */
export async function dailyAsOf(build: Build<RelationNode>): Promise<string> {
  const { node, session } = build;
  const { day } = build.renderOptions;
  const column = dayColumnOf(node.storage);
  if (column === undefined) {
    const model = { ...build, node: node as ModelNode };
    return withTypesAsOf(
      build,
      await (node.storage.kind === 'snapshot' ? snapshotAsOf(session, model.node, day) : replayedAsOf(model, day)),
    );
  }
  const upToDay = `${session.dialect.quoteName(column)} <= '${day}'`;
  return withTypesAsOf(build, `(select * from ${session.read(node.relation)} as stored where ${upToDay})`);
}

/** A later day may have widened a column, even to text, and this day must not compute with that. */
async function withTypesAsOf({ node, session, history, renderOptions }: Build, from: string): Promise<string> {
  const { dialect } = session;
  const { columns } = history;
  if (columns.stretches.length < 2) return from;
  const [then, now] = [renderOptions.day, columns.lastDay ?? ''].map((day) => typesAsOf(dialect, columns, day));
  const narrower = [...(then ?? [])]
    .filter(([name, type]) => now?.get(name) !== type)
    .map(([name, type]) => ({ name, type }));
  if (narrower.length === 0) return from;
  const stored = await storedColumns(session, node.relation);
  const wanted = stored.map(({ name, type }) => ({ name, type: findColumn(narrower, name)?.type ?? type }));
  return `(${conform(session, { sql: `select * from ${from} as widened`, columns: stored }, wanted).sql})`;
}

/** A select of the rows that an undated model would have if it were built from nothing. */
export async function rebuiltRows(build: Build<ModelNode>): Promise<string> {
  const sql = await build.render({ isIncremental: false });
  const { storage } = build.node;
  if (storage.kind !== 'batches' || storage.appends) return sql;
  const select = await describeSelect(build.session, sql);
  return `select * from ${await stageBatch(build, select, select.columns)} as batch`;
}
