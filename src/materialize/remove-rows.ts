import type { Session } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import type { Rows } from '../engine/write.ts';
import { conform, storedColumns } from './columns.ts';

/** A select with the table's columns and no rows, which doesn't read the table. */
export async function noRowsOf(session: Session, relation: Relation): Promise<Rows> {
  return conform(session, { sql: 'select 1 where false', columns: [] }, await storedColumns(session, relation));
}

export async function removeRows(session: Session, relation: Relation, condition: string): Promise<void> {
  await session.write(relation, { kind: 'replaceWhere', condition, rows: await noRowsOf(session, relation) });
}
