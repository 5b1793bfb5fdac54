import type { SqlDialect } from '../../sql/index.ts';
import { DUCKDB_FUNCTIONS, SPARK_FUNCTIONS, type FunctionRule } from './functions.ts';
import { SPARK_GENERATORS, type GeneratorRule } from './generators.ts';

/** Where the same syntax moves data differently from one engine to another. */
export interface Semantics {
  /** A function without a rule is made of all its arguments. */
  readonly functions: ReadonlyMap<string, FunctionRule>;
  /** The functions that give rows of several columns, in a select list as well as in `from`. */
  readonly generators: ReadonlyMap<string, GeneratorRule>;
  /** The functions in `from` that give one column, with its name. */
  readonly oneColumnFunctions: ReadonlyMap<string, string>;
  /** Whether the columns of `using` come first in a join, rather than where its left side has them. */
  readonly joinKeysFirst: boolean;
  /** Whether a cast or a union pairs the fields of structs by their names, rather than by their positions. */
  readonly pairsFieldsByName: boolean;
  /** The number in the name of the first column of `values`. */
  readonly firstValuesColumn: number;
  /** Whether the alias of a PIVOT's only aggregate is part of the new columns' names. */
  readonly namesOnlyAggregate: boolean;
  /** Whether `dateadd(day, 1, d)` and its kin take a unit of time as a bare word. */
  readonly bareUnits: boolean;
}

const SPARK: Semantics = {
  functions: SPARK_FUNCTIONS,
  generators: SPARK_GENERATORS,
  oneColumnFunctions: new Map([['range', 'id']]),
  joinKeysFirst: true,
  pairsFieldsByName: false,
  firstValuesColumn: 1,
  namesOnlyAggregate: false,
  bareUnits: true,
};

export const SEMANTICS: Readonly<Record<SqlDialect, Semantics>> = {
  duckdb: {
    functions: DUCKDB_FUNCTIONS,
    generators: new Map(),
    oneColumnFunctions: new Map(['unnest', 'range', 'generate_series'].map((name) => [name, name])),
    joinKeysFirst: false,
    pairsFieldsByName: true,
    firstValuesColumn: 0,
    namesOnlyAggregate: true,
    bareUnits: false,
  },
  spark: SPARK,
  'spark-ansi': SPARK,
  hive: SPARK,
};
