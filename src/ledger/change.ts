import type { DaySet } from '../calendar/day-set.ts';
import type { Facts, TableKey, TableRecord } from './facts.ts';
import type { Tested } from './test-results.ts';

/** Null removes the fact from those days. */
export type FactChange = {
  [Fact in keyof Facts]: { readonly fact: Fact; readonly days: DaySet; readonly value: Facts[Fact] | null };
}[keyof Facts];

/** The table now has other rows for some days, so whatever read those is stale. */
export interface NewRows {
  readonly changed: DaySet;
  /** The table in a reason, such as `orders 2024-03-01 is newer`. */
  readonly reason: string;
  /** Whether they replace rows that were there. A day that is built for the first time corrects nothing. */
  readonly corrects: boolean;
  /** Whether the table is undated, so that `changed` are the days that see its new version. */
  readonly isVersion?: true | undefined;
}

/** The same for an undated source, whose rows have the day that the SQL of `day` gives them. */
export interface NewPickedRows {
  readonly day: string;
  /** The days that only gained rows. */
  readonly late: DaySet;
  /** The days that changed in any other way. */
  readonly corrected: DaySet;
  readonly reason: string;
}

/** One step in the life of the ledger. It is plain data, and means the same whenever it is applied in its turn. */
export type Change = { readonly table: TableKey } & (
  | { readonly record: TableRecord | null }
  | FactChange
  | NewRows
  | NewPickedRows
  | Tested
);
