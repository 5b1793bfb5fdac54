import type { RelationNode } from '../compile/node.ts';
import { dayColumnOf, SOURCE_DAY_COLUMN } from '../project/storage.ts';
import type { Build } from './build.ts';
import { replayedAsOf } from './incremental/replayed.ts';
import { snapshotAsOf } from './snapshot/by-day.ts';

/** What to put after `from` to read a daily node as it stood once the build's day was built. */
export async function dailyAsOf(build: Build<RelationNode>): Promise<string> {
  const { node, session } = build;
  const { day } = build.renderOptions;
  if (node.kind === 'model' || node.kind === 'snapshot') {
    if (node.storage.kind === 'snapshot') return snapshotAsOf(session, node, day);
    if (node.storage.kind === 'batches') return replayedAsOf({ ...build, node }, day);
  }
  const column = session.dialect.quoteName(dayColumnOf(node.storage) ?? SOURCE_DAY_COLUMN);
  return `(select * from ${session.read(node.relation)} as stored where ${column} <= '${day}')`;
}
