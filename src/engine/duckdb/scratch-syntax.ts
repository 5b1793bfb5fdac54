/**
 * DuckDB's parse tree, as `json_serialize_sql` writes it with empty fields left out. Only what lineage reads is
 * named here, and a new DuckDB may add kinds, so readers must have an answer for a kind that they don't know.
 */

export interface Expression {
  readonly class: string;
  readonly type: string;
  readonly alias?: string;
  /** In bytes of UTF-8. */
  readonly query_location?: number;
  readonly children?: readonly Expression[];
  readonly child?: Expression;

  readonly column_names?: readonly string[];
  /** Of `#1`. */
  readonly index?: number;
  readonly value?: Constant;
  readonly cast_type?: { readonly id: string };
  readonly left?: Expression;
  readonly right?: Expression;
  readonly case_checks?: readonly { readonly when_expr: Expression; readonly then_expr: Expression }[];
  readonly else_expr?: Expression;

  readonly function_name?: string;
  /** What stands before a function's name: its schema, or the column of `t.name.lower()`. */
  readonly catalog?: string;
  readonly schema?: string;
  /** Of `lag` and `lead`. */
  readonly default_expr?: Expression;

  /** The left of `->`, which is a lambda's parameters or a JSON value. */
  readonly lhs?: Expression;
  /** The right of `->`, or the argument of `COLUMNS`. */
  readonly expr?: Expression;

  readonly subquery?: Statement;
  readonly subquery_type?: string;

  /** Whether a star is written `COLUMNS(...)`. */
  readonly columns?: boolean;
  readonly relation_name?: string;
  readonly exclude_list?: readonly string[];
  readonly qualified_exclude_list?: readonly QualifiedName[];
  readonly replace_list?: readonly { readonly key: string; readonly value: Expression }[];
  readonly rename_list?: readonly { readonly key: QualifiedName; readonly value: string }[];
}

export interface QualifiedName {
  readonly table?: string;
  readonly column: string;
}

export interface Constant {
  readonly is_null?: boolean;
  readonly value?: unknown;
}

export interface Statement {
  readonly node: Query;
}

export interface Query {
  readonly type: string;
  readonly cte_map?: { readonly map?: readonly CommonTable[] };
  readonly select_list?: readonly Expression[];
  readonly from_table?: TableReference;
  readonly setop_type?: string;
  readonly left?: Query;
  readonly right?: Query;
  /** Of a recursive CTE. */
  readonly cte_name?: string;
  readonly aliases?: readonly string[];
}

export interface CommonTable {
  readonly key: string;
  readonly value: { readonly aliases?: readonly string[]; readonly query: Statement };
}

export interface TableReference {
  readonly type: string;
  readonly alias?: string;
  readonly column_name_alias?: readonly string[];

  readonly catalog_name?: string;
  readonly schema_name?: string;
  readonly table_name?: string;
  readonly subquery?: Statement;
  readonly values?: readonly (readonly Expression[])[];
  readonly function?: Expression;
  readonly with_ordinality?: string;

  readonly left?: TableReference;
  readonly right?: TableReference;
  readonly join_type?: string;
  readonly ref_type?: string;
  readonly using_columns?: readonly string[];

  readonly source?: TableReference;
  readonly pivots?: readonly Pivot[];
  readonly aggregates?: readonly Expression[];
  readonly groups?: readonly string[];
  /** The value columns of an UNPIVOT. */
  readonly unpivot_names?: readonly string[];
}

export interface Pivot {
  readonly pivot_expressions?: readonly Expression[];
  /** The name column of an UNPIVOT. */
  readonly unpivot_names?: readonly string[];
  readonly entries?: readonly PivotEntry[];
}

export interface PivotEntry {
  readonly values?: readonly Constant[];
  readonly star_expr?: Expression;
  readonly alias?: string;
}

/** The expressions directly inside a part of the tree, whatever its fields are called. Subqueries aren't entered. */
export function expressionsIn(part: object, found: Expression[] = []): Expression[] {
  for (const field of Object.keys(part)) {
    const inner = (part as Record<string, unknown>)[field];
    if (typeof inner !== 'object' || inner === null || field === 'subquery') continue;
    if ('class' in inner) found.push(inner as Expression);
    else expressionsIn(inner, found);
  }
  return found;
}

/** The text of a string literal. */
export function textOf(expression: Expression | undefined): string | undefined {
  if (expression?.class !== 'CONSTANT') return undefined;
  return typeof expression.value?.value === 'string' ? expression.value.value : undefined;
}

/** Every table that a part of the tree names, other than the CTEs that are visible there. */
export function tablesIn(part: object, outerCtes: readonly string[] = []): TableReference[] {
  const { cte_map: common, cte_name: own, ...rest } = part as Query;
  const ctes = own === undefined ? [...outerCtes] : [...outerCtes, own.toLowerCase()];
  const found = (common?.map ?? []).flatMap(({ key, value }) => {
    const tables = tablesIn(value, ctes);
    ctes.push(key.toLowerCase());
    return tables;
  });
  const { type, schema_name: schema, table_name: name = '' } = part as TableReference;
  if (type === 'BASE_TABLE' && (schema !== undefined || !ctes.includes(name.toLowerCase())))
    found.push(part as TableReference);
  const inner = Object.values<unknown>(rest).filter((value) => typeof value === 'object' && value !== null);
  return [...found, ...inner.flatMap((value) => tablesIn(value as object, ctes))];
}
