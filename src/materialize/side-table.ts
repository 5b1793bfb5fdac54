import type { Relation } from '../engine/relation.ts';
import { STATE_SCHEMA } from '../engine/state.ts';

/** The column of a side table that says which day a row came from. */
export const SIDE_DAY_COLUMN = '_wh_day';

const PURPOSES = ['events', 'batches'] as const;

/** Where wh keeps what it needs to restate a day of `relation`. It is in the same database, to share a transaction. */
export function sideTable({ database, schema, name }: Relation, purpose: (typeof PURPOSES)[number]): Relation {
  return { database, schema: STATE_SCHEMA, name: `${schema}__${name}__${purpose}` };
}

export function sideTablesOf(relation: Relation): Relation[] {
  return PURPOSES.map((purpose) => sideTable(relation, purpose));
}
