import type { RelationNode } from '../compile/node.ts';
import { isDaySnapshot } from '../graph/cadence.ts';
import type { Build } from './build.ts';
import { SOURCE_DAY_COLUMN } from './input.ts';
import { replayedAsOf } from './incremental/replayed.ts';
import { snapshotAsOf } from './snapshot/by-day.ts';

/** What to put after `from` to read a daily node as it stood once the build's day was built. */
export async function dailyAsOf(build: Build<RelationNode>): Promise<string> {
  const { node, session } = build;
  const { day } = build.renderOptions;
  if (node.kind === 'model' || node.kind === 'snapshot') {
    if (isDaySnapshot(node)) return snapshotAsOf(session, node, day);
    if (node.config.day_column === undefined) return replayedAsOf({ ...build, node }, day);
  }
  const column = session.dialect.quoteName(node.config.day_column ?? SOURCE_DAY_COLUMN);
  return `(select * from ${session.read(node.relation)} as stored where ${column} <= '${day}')`;
}
