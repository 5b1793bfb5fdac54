/** `spark-ansi` is Spark SQL with `spark.sql.ansi.doubleQuotedIdentifiers`, where `"a"` is a name and not a string. */
export type SqlDialect = 'duckdb' | 'spark' | 'spark-ansi' | 'hive';

/** How a dialect's text falls into tokens. The patterns are sticky. */
export interface Lexicon {
  /** The quote around names. Any other quote starts a string. */
  readonly nameQuote: '"' | '`';
  /** Whether double quotes make a name too. They still end as a string does. */
  readonly doubleQuotedNames: boolean;
  /** Letters that belong to the string whose quote follows them, in lower case. */
  readonly stringPrefixes: string;
  /** Whether a backslash escapes in a string without a prefix. */
  readonly backslashEscapes: boolean;
  /** Whether `''` in a string is a quote. In Hive it only ends one string and starts the next. */
  readonly doubledQuotes: boolean;
  /** Whether `$$text$$` is a string, `$1` a parameter, and `a$b` a name. */
  readonly dollars: boolean;
  readonly nestedComments: boolean;
  readonly hints: boolean;
  /** Whether `7d_total` is a name. */
  readonly digitsStartNames: boolean;
  readonly number: RegExp;
  /** The symbols of more than one character. */
  readonly longSymbol: RegExp;
}

// As in PostgreSQL, any run of operator characters is one operator, up to the start of a comment. It ends in + or -
// only if it holds a character that standard SQL lacks, so that `a<-1` is a comparison.
const OPERATOR_CHARACTER = '(?:(?!--|/\\*)[-+*/<>=~!@^&|`%])';
const DUCKDB_SYMBOL = new RegExp(
  `::|:=|(?=(?:(?!--|/\\*)[-+*/<>=])*[~!@^&|\`%])${OPERATOR_CHARACTER}+|${OPERATOR_CHARACTER}+(?<![-+])`,
  'y',
);

const HIVE: Lexicon = {
  nameQuote: '`',
  doubleQuotedNames: false,
  stringPrefixes: '',
  backslashEscapes: true,
  doubledQuotes: false,
  dollars: false,
  nestedComments: false,
  hints: true,
  digitsStartNames: true,
  number: /\d+[lsy](?!\w)|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:b?d(?!\w))?/iy,
  longSymbol: /<=>|<>|[<>!=]=|\|\|/y,
};

const SPARK: Lexicon = {
  ...HIVE,
  stringPrefixes: 'rx',
  doubledQuotes: true,
  nestedComments: true,
  number: /\d+[lsy](?!\w)|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:(?:b?d|f)(?!\w))?/iy,
  longSymbol: /<=>|<>|[<>!=]=|![<>]|\|\||->|=>|::|<<|>>>?/y,
};

export const LEXICONS: Readonly<Record<SqlDialect, Lexicon>> = {
  duckdb: {
    nameQuote: '"',
    doubleQuotedNames: true,
    stringPrefixes: 'ebxn',
    backslashEscapes: false,
    doubledQuotes: true,
    dollars: true,
    nestedComments: true,
    hints: false,
    digitsStartNames: false,
    number: /(?:\d(?:_?\d)*(?:\.(?!\.)(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:e[-+]?\d(?:_?\d)*)?/iy,
    longSymbol: DUCKDB_SYMBOL,
  },
  spark: SPARK,
  'spark-ansi': { ...SPARK, doubleQuotedNames: true },
  hive: HIVE,
};
