import type { Range } from '../lexer.ts';
import type { OrderItem, Query } from './query.ts';

/** An identifier. Every dialect here matches names without regard to case, quoted or not. */
export interface Name extends Range {
  /** Without quotes, in the case that it was written in. */
  readonly text: string;
  /** `string` is DuckDB's `from 'file.csv'` or `as 'total'`. */
  readonly quoting: 'none' | 'name' | 'string';
}

/** Brackets leave no node, and a node's range leaves out the brackets around it. */
export type Expression =
  | Literal
  | Parameter
  | ColumnReference
  | ColumnPosition
  | Star
  | Columns
  | Unary
  | Binary
  | Logical
  | Is
  | Like
  | Between
  | In
  | Quantified
  | Case
  | Cast
  | Interval
  | Call
  | Named
  | Lambda
  | Comprehension
  | Collection
  | Field
  | Subscript
  | Slice
  | Subquery;

export interface Literal extends Range {
  readonly kind: 'literal';
  readonly type: 'null' | 'boolean' | 'number' | 'string' | 'hex' | 'bits';
  /** A string without its escapes; `true` or `false`; a number in lower case, unsigned, with any suffix such as `l`. */
  readonly value: string;
}

/** `?`, `$1`, `$name` or `:name`. */
export interface Parameter extends Range {
  readonly kind: 'parameter';
  readonly text: string;
}

/**
 * `a`, `t.a` or `t.a.field`: only a scope can tell the parts apart. It is also a lambda's parameter, a whole row, or,
 * outside HiveQL and where no column has the name, a function without brackets such as `current_date`.
 */
export interface ColumnReference extends Range {
  readonly kind: 'column';
  readonly path: readonly Name[];
}

/** DuckDB's `#2`. */
export interface ColumnPosition extends Range {
  readonly kind: 'position';
  readonly position: number;
}

/** DuckDB's `* like 'a%'` is a `Like` whose operand is a star. */
export interface Star extends Range {
  readonly kind: 'star';
  readonly qualifier: readonly Name[];
  /** DuckDB's `exclude` and Spark's `except`. */
  readonly exclude: readonly (readonly Name[])[];
  readonly replace: readonly Named[];
  readonly rename: readonly { readonly path: readonly Name[]; readonly to: Name }[];
}

/** DuckDB's `columns(…)`, of a star, a pattern, a list of names or a lambda. */
export interface Columns extends Range {
  readonly kind: 'columns';
  readonly selector: Expression;
}

export interface Unary extends Range {
  readonly kind: 'unary';
  /** `not`, a prefix such as `-`, `factorial` for `n!`, or `unpack` for `unpack(…)` and `*columns(…)`. */
  readonly operator: string;
  readonly operand: Expression;
}

export interface Binary extends Range {
  readonly kind: 'binary';
  /**
   * A symbol or words in lower case, such as `+`, `div`, `is distinct from`, `at time zone` or `collate`, whose right
   * side is a string. Synonyms have one spelling: `=`, `<>`, and `is not distinct from` for `<=>` outside DuckDB.
   */
  readonly operator: string;
  readonly left: Expression;
  readonly right: Expression;
}

/** A whole chain, so that a long one is not a deep tree. */
export interface Logical extends Range {
  readonly kind: 'logical';
  readonly operator: 'and' | 'or';
  readonly operands: readonly Expression[];
}

export interface Is extends Range {
  readonly kind: 'is';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly value: 'null' | 'true' | 'false';
}

export interface Like extends Range {
  readonly kind: 'like';
  readonly operator: 'like' | 'ilike' | 'glob' | 'similar to' | 'rlike';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly pattern: Expression;
  readonly escape: Expression | undefined;
}

export interface Between extends Range {
  readonly kind: 'between';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly low: Expression;
  readonly high: Expression;
}

export interface In extends Range {
  readonly kind: 'in';
  readonly operand: Expression;
  readonly negated: boolean;
  /** A `row` for `in (1, 2)` and `in (1)`, a `subquery`, or in DuckDB any value that holds others, such as a list. */
  readonly among: Expression;
}

/** `a > all (select …)`, `a = any (list)`, or `a like any ('x%', 'y%')`, whose right side is a `row`. */
export interface Quantified extends Range {
  readonly kind: 'quantified';
  /** As in `Binary`, or `like`, `not like` and their kin. */
  readonly operator: string;
  readonly quantifier: 'any' | 'all';
  readonly left: Expression;
  readonly right: Expression;
}

export interface Case extends Range {
  readonly kind: 'case';
  /** With an operand, each branch's condition is a value to compare with it. */
  readonly operand: Expression | undefined;
  readonly branches: readonly CaseBranch[];
  readonly otherwise: Expression | undefined;
}

export interface CaseBranch extends Range {
  readonly kind: 'branch';
  readonly condition: Expression;
  readonly result: Expression;
}

/** Also `a::date`, and a typed literal such as `date '2024-01-31'`. */
export interface Cast extends Range {
  readonly kind: 'cast';
  readonly operand: Expression;
  readonly type: TypeName;
  readonly isTry: boolean;
}

export interface TypeName extends Range {
  readonly kind: 'type';
  /** In lower case, such as `decimal` or `timestamp with time zone`. `int[]` is an `array` with one member. */
  readonly name: string;
  /** As written: a precision and a scale, a length, or the values of an enum. */
  readonly modifiers: readonly string[];
  /** The types inside an array, a map, a struct or a union. */
  readonly members: readonly TypeName[];
  /** The name of a struct's or a union's member. */
  readonly label: Name | undefined;
}

/** Spark's `interval 1 day 2 hours` is a sum of two. */
export interface Interval extends Range {
  readonly kind: 'interval';
  readonly value: Expression;
  /** In the singular, such as `day` or `year to month`. `interval '3 days'` has none. */
  readonly unit: string | undefined;
}

/**
 * Special syntaxes become the plain call that means the same: `extract('year', d)`, `substring(s, 2, 3)`,
 * `ltrim(s, 'x')`, `overlay(s, 'x', 2)`, and `instr(s, 'x')` for `position('x' in s)`.
 */
export interface Call extends Range {
  readonly kind: 'call';
  readonly name: Name;
  /** In `a.f()`, a schema, or in DuckDB a column that is the first argument. In `g(a).f()` it is among the arguments. */
  readonly qualifier: readonly Name[];
  /** `count(*)` has a star. */
  readonly args: readonly Expression[];
  readonly distinct: boolean;
  readonly orderBy: readonly OrderItem[];
  /** Whether `orderBy` was written as `within group`, where it also names the values to aggregate. */
  readonly withinGroup: boolean;
  readonly nulls: 'ignore' | 'respect' | undefined;
  readonly filter: Expression | undefined;
  readonly over: Window | undefined;
}

export interface Window extends Range {
  readonly kind: 'window';
  /** The name that a select's `window` clause gives it. */
  readonly name: Name | undefined;
  /** The named window that it is, or adds to. */
  readonly base: Name | undefined;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame: Frame | undefined;
}

export interface Frame extends Range {
  readonly kind: 'frame';
  readonly unit: 'rows' | 'range' | 'groups';
  readonly from: FrameBound;
  /** Undefined without `between`, which means the current row. */
  readonly to: FrameBound | undefined;
  readonly exclude: 'current row' | 'group' | 'ties' | undefined;
}

export interface FrameBound extends Range {
  readonly kind: 'bound';
  readonly side: 'preceding' | 'current' | 'following';
  /** Undefined for `unbounded` and for the current row. */
  readonly distance: Expression | undefined;
}

/** A named argument, a field of a struct, or a replacement in a star. */
export interface Named extends Range {
  readonly kind: 'named';
  readonly name: Name;
  readonly value: Expression;
}

/** In DuckDB `a -> b` is a lambda only as the argument of a function that takes one. Elsewhere it reads JSON. */
export interface Lambda extends Range {
  readonly kind: 'lambda';
  readonly parameters: readonly Name[];
  readonly body: Expression;
}

/** `[result for parameters in source if condition]`. */
export interface Comprehension extends Range {
  readonly kind: 'comprehension';
  readonly result: Expression;
  readonly parameters: readonly Name[];
  readonly source: Expression;
  readonly condition: Expression | undefined;
}

/** `[1, 2]`, `(1, 2)`, `{a: 1}` whose items are `Named`, or `map {1: 2}` whose items are keys and values in turn. */
export interface Collection extends Range {
  readonly kind: 'list' | 'row' | 'struct' | 'map';
  readonly items: readonly Expression[];
}

/** A field of anything but a plain path, as in `f(a).b`. */
export interface Field extends Range {
  readonly kind: 'field';
  readonly operand: Expression;
  readonly name: Name;
}

export interface Subscript extends Range {
  readonly kind: 'subscript';
  readonly operand: Expression;
  readonly index: Expression;
}

export interface Slice extends Range {
  readonly kind: 'slice';
  readonly operand: Expression;
  readonly from: Expression | undefined;
  readonly to: Expression | undefined;
  readonly step: Expression | undefined;
}

export interface Subquery extends Range {
  readonly kind: 'subquery';
  /** `plain` gives one value, or its rows to an `In` or a `Quantified`. */
  readonly form: 'plain' | 'exists' | 'array';
  readonly query: Query;
}
