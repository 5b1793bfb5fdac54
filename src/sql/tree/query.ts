import type { Range } from '../lexer.ts';
import type { Expression, Name, Window } from './expression.ts';
import type { Sample, Table } from './table.ts';

export type Query = Select | SetOperation | Values;

/** What any query may have around it. Its range starts at its `with`. */
export interface QueryClauses extends Range {
  readonly with: readonly Cte[];
  /** `order by all` has one item, a star. */
  readonly orderBy: readonly OrderItem[];
  readonly distributeBy: readonly Expression[];
  readonly sortBy: readonly OrderItem[];
  readonly clusterBy: readonly Expression[];
  readonly limit: Expression | undefined;
  readonly limitIsPercent: boolean;
  readonly offset: Expression | undefined;
}

export interface Cte extends Range {
  readonly kind: 'cte';
  readonly name: Name;
  readonly columnAliases: readonly Name[];
  /** Whether its `with` says `recursive`. It need not name itself. */
  readonly recursive: boolean;
  /** DuckDB's `using key`. */
  readonly key: readonly Name[];
  readonly query: Query;
}

/** `from t`, `table t`, and `pivot …` or `describe …` as a query, select a star with an empty range. */
export interface Select extends QueryClauses {
  readonly kind: 'select';
  readonly distinct: boolean;
  readonly distinctOn: readonly Expression[];
  readonly items: readonly SelectItem[];
  /** A comma is a cross join. */
  readonly from: Table | undefined;
  readonly where: Expression | undefined;
  readonly groupBy: readonly (Expression | GroupingSets)[];
  readonly groupByAll: boolean;
  readonly having: Expression | undefined;
  readonly windows: readonly Window[];
  readonly qualify: Expression | undefined;
  readonly sample: Sample | undefined;
}

export interface SelectItem extends Range {
  readonly kind: 'item';
  readonly expression: Expression;
  readonly alias: Name | undefined;
  /** `explode(m) as (k, v)`, in HiveQL and Spark. */
  readonly columnAliases: readonly Name[];
}

/** `with rollup` and `with cube` are read as `rollup(…)` and `cube(…)`. */
export interface GroupingSets extends Range {
  readonly kind: 'grouping-sets';
  readonly form: 'sets' | 'rollup' | 'cube';
  /** Several keys that go together, or none, are a `row`. */
  readonly items: readonly (Expression | GroupingSets)[];
  /** The keys before the sets in HiveQL's `group by a, b grouping sets (…)`. They add no set. */
  readonly keys: readonly Expression[];
}

export interface OrderItem extends Range {
  readonly kind: 'order';
  readonly expression: Expression;
  readonly direction: 'asc' | 'desc' | undefined;
  readonly nulls: 'first' | 'last' | undefined;
}

/** A whole chain of one operation, from left to right, so that a long one is not a deep tree. */
export interface SetOperation extends QueryClauses {
  readonly kind: 'set-operation';
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly byName: boolean;
  readonly operands: readonly Query[];
}

export interface Values extends QueryClauses {
  readonly kind: 'values';
  readonly rows: readonly (readonly Expression[])[];
}
