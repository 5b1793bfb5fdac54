import type { Day } from '../calendar/day.ts';
import type { Column, Relation } from './relation.ts';

/** Rows to store. Columns of the table that `columns` doesn't name become NULL. */
export interface Rows {
  /** A select. It may read the table that it is written to, and sees that table as it was. */
  readonly sql: string;
  readonly columns: readonly string[];
}

export interface KeyMatch {
  readonly columns: readonly string[];
  readonly nullsMatch: boolean;
  /** Further conditions, in which the table is `DBT_INTERNAL_DEST` and a merge's rows are `DBT_INTERNAL_SOURCE`. */
  readonly predicates?: readonly string[] | undefined;
}

export interface TableLayout {
  /** Columns by which an engine that has partitions divides the table. */
  readonly partitionBy?: readonly string[] | undefined;
  /** Column and constraint definitions, for a table whose contract is enforced. Rows go in by name. */
  readonly definitions?: readonly string[] | undefined;
}

/** A change to one relation, as data: each engine carries it out in its own way. */
export type Write =
  /** Replaces whatever has that name. The schema is created if need be. */
  | { readonly kind: 'view'; readonly sql: string }
  | ({ readonly kind: 'table'; readonly sql: string } & TableLayout)
  | { readonly kind: 'drop' }
  /** The table `from` takes the name, with all that it has, and replaces whatever had that. */
  | { readonly kind: 'move'; readonly from: Relation }
  | { readonly kind: 'append'; readonly rows: Rows }
  /** Every row of `rows` has `column` equal to `day`. The day's old rows go even if there are no new ones. */
  | { readonly kind: 'replaceDay'; readonly rows: Rows; readonly column: string; readonly day: Day }
  | { readonly kind: 'replaceWhere'; readonly rows: Rows; readonly condition: string }
  /** Removes the rows that match a row of the select `keys`, then adds `rows`. Neither may read the table. */
  | { readonly kind: 'replaceKeys'; readonly rows: Rows; readonly keys: string; readonly match: KeyMatch }
  /** Sets `update` in the rows that match, and adds the rest of `rows`. */
  | { readonly kind: 'merge'; readonly rows: Rows; readonly match: KeyMatch; readonly update: readonly string[] }
  /** Comes before any change to the relation's rows in its transaction. */
  | {
      readonly kind: 'alter';
      readonly add: readonly Column[];
      /** `using` is SQL over the column that gives its new value. Without it the value is cast. */
      readonly retype: readonly (Column & { readonly using?: string | undefined })[];
      readonly drop: readonly string[];
    }
  /** The columns keep their places and their values. */
  | { readonly kind: 'renameColumns'; readonly columns: readonly ColumnRename[] }
  | { readonly kind: 'comment'; readonly relation: string | undefined; readonly columns: ReadonlyMap<string, string> };

export interface ColumnRename {
  readonly name: string;
  readonly to: string;
}
