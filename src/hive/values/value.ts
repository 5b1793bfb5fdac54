import type { Expression } from '../../sql/index.ts';
import { duckdbType } from '../types/duckdb.ts';
import { BOOLEAN, STRING, VOID, type HiveType } from '../types/type.ts';
import { cast, quoteText } from './sql.ts';

/** A translated expression: DuckDB SQL whose type is `duckdbType(type)`, and what else is known of it. */
export interface Value {
  readonly sql: string;
  readonly type: HiveType;
  /** A literal's value as text, or null for NULL. */
  readonly constant?: string | null | undefined;
  /** For an expression of constants alone, works out its value, as Hive does before it runs a query. */
  readonly fold?: (() => string | null | undefined) | undefined;
  /** The expression that this one repeats, such as a key of the group by. Only that one was translated. */
  readonly sameAs?: Expression | undefined;
  /** Whether it is a column as it stands, for which Hive has rules of its own. */
  readonly isColumn?: boolean;
  readonly isPartition?: boolean | undefined;
  /** For a condition, one that is true for the same rows but may confuse false and NULL, and that DuckDB runs faster. */
  readonly filter?: string | undefined;
  /** For a string that a date or a timestamp was printed to, that value, so that it need not be parsed again. */
  readonly printedFrom?: Value | undefined;
  /** For an int that DuckDB computes as a bigint, that bigint. DuckDB finds the top rows of a rank only without a cast. */
  readonly uncast?: string | undefined;
  /** For a quotient of decimals, a quick way to its digits after rounding to fewer places. It is NULL where unsure. */
  readonly roundedDigits?: ((scale: number) => string | undefined) | undefined;
  /** For an array, a cheaper way to the same elements in any order. */
  readonly unordered?: string;
  /** For a chain of bigints, its first operand, the chain with no guard against overflow, and the chain in 128 bits. */
  readonly unchecked?: { readonly first: string; readonly plain: string; readonly wide: string };
}

/** The value with its `constant`, if it has one that can be worked out. */
export function folded(value: Value): Value {
  return value.constant === undefined && value.fold ? { ...value, constant: value.fold() } : value;
}

export function filterOf({ sql, filter }: Value): string {
  return filter ?? sql;
}

export const NULL: Value = { sql: 'null', type: VOID, constant: null };

export function nullOf(type: HiveType): Value {
  return type.kind === 'void' ? NULL : { sql: cast('null', duckdbType(type)), type, constant: null };
}

export function textValue(text: string): Value {
  return { sql: quoteText(text), type: STRING, constant: text };
}

export function condition(sql: string): Value {
  return { sql: `(${sql})`, type: BOOLEAN };
}

/** `digits` may have a sign, a point and, for a double, an exponent. */
export function numberValue(digits: string, type: HiveType): Value {
  const plain = digits.startsWith('-') ? `(${digits})` : digits;
  const isBare = type.kind === 'int' && digits !== '-2147483648';
  return { sql: isBare ? plain : cast(`'${digits}'`, duckdbType(type)), type, constant: digits };
}
