import type { Relation } from '../engine/relation.ts';
import { STATE_SCHEMA } from '../engine/state.ts';
import type { Era, TableRecord } from '../ledger/facts.ts';

/** The column of a side table that says which day a row came from. */
export const SIDE_DAY_COLUMN = '_wh_day';

/** Where wh keeps what it needs to restate a day of `relation`. It is in the same database, to share a transaction. */
export function sideTable(
  { database, schema, name }: Relation,
  purpose: 'events' | 'batches' | `past_${number}`,
): Relation {
  return { database, schema: STATE_SCHEMA, name: `${schema}__${name}__${purpose}` };
}

export function pastTable(relation: Relation, { since }: Era): Relation {
  return sideTable(relation, `past_${since}`);
}

/** All that it may have. */
export function sideTablesOf(relation: Relation, record: TableRecord | undefined): Relation[] {
  const past = (record?.past ?? []).map((era) => pastTable(relation, era));
  return [sideTable(relation, 'events'), sideTable(relation, 'batches'), ...past];
}
