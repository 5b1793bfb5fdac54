import type { Session } from '../../engine/engine.ts';
import type { Erasures } from '../../ledger/erasures.ts';
import { namesOf, storedColumns } from '../../materialize/columns.ts';
import { isErased } from '../../materialize/erased.ts';
import { replayAll } from '../../materialize/incremental/replayed.ts';
import { noRowsOf, removeRows } from '../../materialize/remove-rows.ts';
import { SIDE_DAY_COLUMN, sideTable } from '../../materialize/side-table.ts';
import { nameList } from '../../materialize/sql.ts';
import { type RunContext, stepContextOf } from '../../run/context.ts';
import { newBuild } from '../../run/step/new-build.ts';
import { removeFromFiles, whyFilesStay } from './files.ts';
import { countRows, type Holder } from './holders.ts';

/** The rows that one table loses. */
export interface Removal {
  readonly holder: Holder;
  readonly condition: string;
  readonly rows: number;
}

export async function findRemovals(
  context: RunContext,
  session: Session,
  holders: readonly Holder[],
  people: Erasures,
): Promise<Removal[]> {
  const removals: Removal[] = [];
  for (const holder of holders.filter(({ node }) => whyFilesStay(context, node) === undefined)) {
    // Stored failures without a key could be anyone's, and the next test stores them again.
    const isUnkeyedFailures = holder.node.kind === 'test' && holder.keys.length === 0;
    const condition = isUnkeyedFailures ? 'true' : isErased(session, holder.keys, people);
    const rows = condition === undefined ? 0 : await countRows(session, holder.relation, condition);
    if (condition !== undefined && rows > 0) removals.push({ holder, condition, rows });
  }
  return removals;
}

export async function remove(context: RunContext, session: Session, removal: Removal): Promise<void> {
  const {
    holder: { node, relation, isSide },
    condition,
  } = removal;
  if (node.kind === 'model' && node.storage.kind === 'external')
    return removeFromFiles(context, session, node, condition);
  await session.begin();
  if (node.storage.kind === 'snapshot' && !isSide) await removeEvents(session, removal);
  await removeRows(session, relation, condition);
  // Those rows may have replaced others, or have given a merged row some of its values.
  if (isSide && node.kind === 'model' && node.storage.kind === 'batches' && context.outline.isDaily(node)) {
    const step = stepContextOf(context, session, context.plan.days.last);
    await replayAll({ ...newBuild(step, node, { existing: 'table' }), node });
  }
  await session.commit([]);
}

/** A snapshot's events have only its unique key, which can be personal too. Those go of which no version will be left. */
async function removeEvents(session: Session, { holder: { relation }, condition }: Removal): Promise<void> {
  const events = sideTable(relation, 'events');
  if (!(await session.kindOf(events))) return;
  const columns = namesOf(await storedColumns(session, events)).filter((name) => name !== SIDE_DAY_COLUMN);
  const versions = `select ${nameList(session.dialect, columns)} from ${session.read(relation)} as versions where`;
  const gone = await session.stage(`${versions} ${condition} except ${versions} not ${condition}`);
  await session.write(events, {
    kind: 'replaceKeys',
    rows: await noRowsOf(session, events),
    keys: `select * from ${gone} as gone`,
    match: { columns, nullsMatch: true },
  });
}
