import type { Range } from '../lexer.ts';
import type { Call, Expression, Name } from './expression.ts';
import type { Query, SelectItem } from './query.ts';

/** Whatever can follow `from`. */
export type Table = TableName | TableFunction | DerivedTable | Join | LateralView | Pivot | Unpivot | Description;

/** A table's range includes these. */
export interface TableClauses extends Range {
  readonly alias: Name | undefined;
  readonly columnAliases: readonly Name[];
  readonly sample: Sample | undefined;
}

export interface Sample extends Range {
  readonly kind: 'sample';
  /** What follows `tablesample` or `using sample`, as written. */
  readonly text: string;
}

/**
 * A table, a view or a CTE. DuckDB takes a name that is none of them for a file, however it is quoted: `'a.csv'`,
 * `"a.csv"` and `a.csv`. Spark names a file as in parquet.`/data/a`.
 */
export interface TableName extends TableClauses {
  readonly kind: 'table';
  readonly path: readonly Name[];
  /** The version or the time that it is read as of. */
  readonly asOf: Expression | undefined;
}

export interface TableFunction extends TableClauses {
  readonly kind: 'table-function';
  readonly call: Call;
  readonly withOrdinality: boolean;
}

/** A subquery, or `values`. In DuckDB it sees the tables to its left even without `lateral`. */
export interface DerivedTable extends TableClauses {
  readonly kind: 'derived';
  readonly query: Query;
  readonly lateral: boolean;
}

export interface Join extends TableClauses {
  readonly kind: 'join';
  /** Outside DuckDB, any join may lack a condition and a cross join may have one. */
  readonly type: 'inner' | 'left' | 'right' | 'full' | 'cross' | 'semi' | 'anti' | 'positional';
  readonly natural: boolean;
  readonly asof: boolean;
  readonly left: Table;
  readonly right: Table;
  readonly on: Expression | undefined;
  readonly using: readonly Name[];
}

/** The alias and the column aliases name what `call` adds. The source keeps its own names. */
export interface LateralView extends TableClauses {
  readonly kind: 'lateral-view';
  readonly source: Table;
  readonly call: Call;
  readonly outer: boolean;
}

/** Both `pivot t on … using …` and `t pivot (… for … in (…))`. */
export interface Pivot extends TableClauses {
  readonly kind: 'pivot';
  readonly source: Table;
  readonly on: readonly PivotKey[];
  /** None means `count(*)`. */
  readonly aggregates: readonly SelectItem[];
  /** None means every column that the keys and the aggregates don't use. */
  readonly groupBy: readonly Name[];
}

/** With no values, query or enum, the new columns depend on the data. */
export interface PivotKey extends Range {
  readonly kind: 'pivot-key';
  readonly expression: Expression;
  /** In DuckDB a bare name here is a string, though the tree has it as a column. */
  readonly values: readonly SelectItem[];
  readonly query: Query | undefined;
  readonly enumType: Name | undefined;
}

/** Both `unpivot t on … into name n value v` and `t unpivot (v for n in (…))`. */
export interface Unpivot extends TableClauses {
  readonly kind: 'unpivot';
  readonly source: Table;
  /** With several value columns, each item is a `row`. */
  readonly columns: readonly SelectItem[];
  /** Without `into` there are none, and DuckDB calls them `name` and `value`. */
  readonly nameColumn: Name | undefined;
  readonly valueColumns: readonly Name[];
  readonly includeNulls: boolean;
}

/** DuckDB's `describe` and `summarize`, which can stand where a query does. */
export interface Description extends TableClauses {
  readonly kind: 'description';
  readonly form: 'describe' | 'summarize';
  /** Undefined for a list from the catalog, such as `show tables`. */
  readonly query: Query | undefined;
}
