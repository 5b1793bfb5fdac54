import type { SqlDialect } from '../dialect.ts';

/**
 * What tells the dialects' grammars apart. The parser is strict only where dialects read the same text differently, or
 * where a mistake would be misread. Elsewhere it takes the syntax of all three, and leaves refusing to the database.
 */
export interface Grammar {
  /** Words that are never a column's name. */
  readonly reserved: ReadonlySet<string>;
  /** Words that are an alias only after `as`, because they may start the next clause. */
  readonly clauseWords: ReadonlySet<string>;
  /** How tightly each infix or postfix operator binds, by its first token. */
  readonly powers: ReadonlyMap<string, number>;
  readonly synonyms: ReadonlyMap<string, string>;
  /** The power of any other run of operator characters, in a dialect where each is an operator. */
  readonly otherOperators: number | undefined;
  /** Whose rules hold where the same text means different things. Spark SQL descends from HiveQL. */
  readonly family: 'postgres' | 'hive';
  /** Whether `14 days` and `(n) day` are intervals, rather than values with an alias. */
  readonly bareIntervals: boolean;
  /** Whether `intersect` binds more tightly than `union` and `except`. */
  readonly intersectFirst: boolean;
  /** Whether `a join b lateral view …` expands the rows of `b` alone, rather than those of the join. */
  readonly lateralViewPerTable: boolean;
  /** Functions that are called without brackets, whatever the columns are named. */
  readonly bareFunctions: ReadonlySet<string>;
}

export const POWER = { arrow: 1, or: 2, and: 3, not: 4, sign: 30, cast: 31 } as const;

function words(text: string): ReadonlySet<string> {
  return new Set(text.split(/\s+/));
}

/** From the loosest level to the tightest, all of them between `not` and a sign. */
function powers(levels: readonly string[], others: Readonly<Record<string, number>>): ReadonlyMap<string, number> {
  const ranked = levels.flatMap((level, index) => level.split(' ').map((key) => [key, POWER.not + 1 + index] as const));
  return new Map([...ranked, ...Object.entries({ or: POWER.or, and: POWER.and, ...others })]);
}

const DUCKDB_RESERVED = words(`all analyse analyze and anti any array as asc asof asymmetric at authorization binary
  both by case cast check collate collation column concurrently constraint create cross default deferrable desc describe
  distinct do else end except false fetch for foreign freeze from full glob group having ilike in initially inner
  intersect into is isnull join lambda lateral leading left like limit natural not notnull null offset on only or order
  outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning right select
  semi show similar some summarize symmetric table tablesample then to trailing true union unique unpack unpivot using
  variadic verbose when where window with`);

const DUCKDB_POWERS = powers(
  [
    'is isnull notnull',
    '< > = <= >= <> !=',
    'between in glob like ilike similar',
    'operator',
    '+ -',
    '* / % //',
    '^ **',
    'at',
    'collate',
  ],
  { '->': POWER.arrow, '->>': POWER.arrow, '::': POWER.cast },
);

const HIVE_CLAUSE_WORDS = `and anti as between case cluster cross distribute else end except for from full group having
  in inner insert intersect into is join lateral left like limit minus natural not offset on or order pivot qualify
  right select semi sort tablesample then union unpivot using when where window with`;

const HIVE: Grammar = {
  reserved: words(`all and as between by case cross distinct else end false from full group having in inner insert
    intersect into is join lateral left like not null on or order right select then true union when where`),
  clauseWords: words(HIVE_CLAUSE_WORDS),
  // Hive binds `is` more tightly than arithmetic too, but then rejects the types. Later versions accept `a + b is null`.
  powers: powers(
    ['= == <=> <> !=', '< > <= >= between in like rlike regexp', '|', '&', '||', 'is', '+ -', '* / % div', '^'],
    {},
  ),
  synonyms: new Map([
    ['==', '='],
    ['!=', '<>'],
    ['!>', '<='],
    ['!<', '>='],
    ['<=>', 'is not distinct from'],
  ]),
  otherOperators: undefined,
  family: 'hive',
  bareIntervals: true,
  intersectFirst: false,
  lateralViewPerTable: true,
  bareFunctions: new Set(['current_date', 'current_timestamp']),
};

const SPARK: Grammar = {
  ...HIVE,
  reserved: words('and as case false from not null or select then true union when where'),
  powers: powers(
    [
      'is between in like ilike rlike regexp',
      '= == <=> <> != < > <= >= !< !>',
      '|',
      '^',
      '&',
      '<< >> >>>',
      '+ - ||',
      '* / % div',
    ],
    { '->': POWER.arrow, '::': POWER.cast, ':': POWER.cast, collate: POWER.cast },
  ),
  bareIntervals: false,
  intersectFirst: true,
  lateralViewPerTable: false,
  bareFunctions: new Set(),
};

export const GRAMMARS: Readonly<Record<SqlDialect, Grammar>> = {
  duckdb: {
    reserved: DUCKDB_RESERVED,
    clauseWords: DUCKDB_RESERVED,
    powers: DUCKDB_POWERS,
    synonyms: new Map([
      ['==', '='],
      ['!=', '<>'],
    ]),
    otherOperators: DUCKDB_POWERS.get('operator'),
    family: 'postgres',
    bareIntervals: false,
    intersectFirst: true,
    lateralViewPerTable: false,
    bareFunctions: new Set(),
  },
  spark: SPARK,
  'spark-ansi': SPARK,
  hive: HIVE,
};
