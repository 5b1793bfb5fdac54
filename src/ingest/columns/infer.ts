import type { Session } from '../../engine/engine.ts';
import { ISO_DATE, LOCAL_DATE, LOCAL_NUMBER, type Notation } from './notation.ts';
import type { RawTable } from './raw-table.ts';

const KINDS = [
  'whole',
  'long',
  'fraction',
  'fraction or thousands',
  'beyond a double',
  'scientific',
  'boolean',
  'date',
  'timestamp',
  'local number',
  'local date',
  'text',
] as const;
type Kind = (typeof KINDS)[number];

/** What all the values of a column look like. It has no kinds if they are all NULL. */
export interface Profile {
  readonly kinds: readonly Kind[];
  /** The most characters before and after the point, which say something only of numbers. */
  readonly whole: number;
  readonly scale: number;
}

/** A way to choose a type for a column that has none declared. */
export interface Inference {
  /** Conditions on a text expression. The first that holds gives its kind, and with none it is `text`. */
  tests(text: string): readonly (readonly [Kind, string])[];
  /** Also for a column without values. */
  typeOf(profile: Profile): string;
}

/** Kinds that can share a column which isn't plain text. */
const NUMBERS: readonly Kind[] = [
  'whole',
  'long',
  'fraction',
  'fraction or thousands',
  'beyond a double',
  'scientific',
  'local number',
];
const SAMPLE_ROWS = 2000;

interface Profiling {
  readonly inference: Inference;
  readonly notation: Notation;
  readonly isLarge: boolean;
}

/** Looks at every value, in one pass for all the columns. In a large input, the first rows rule out most of the tests. */
export async function profileColumns(
  session: Session,
  from: string,
  texts: readonly string[],
  how: Profiling,
): Promise<Profile[]> {
  const columns = texts.map((text) => ({ text, wanted: KINDS as readonly Kind[] }));
  if (!how.isLarge) return measure(session, from, columns, how);
  const samples = await measure(session, `(select * from ${from} limit ${SAMPLE_ROWS}) as sample`, columns, how);
  return measure(
    session,
    from,
    texts.map((text, index) => ({ text, wanted: stillPossible(samples[index]?.kinds ?? []) })),
    how,
  );
}

function stillPossible(seen: readonly Kind[]): readonly Kind[] {
  if (seen.length === 0) return KINDS;
  if (seen.every((kind) => NUMBERS.includes(kind))) return [...NUMBERS, 'text'];
  return seen.length === 1 && seen[0] !== 'text' ? seen : [];
}

/** A value that is of none of the `wanted` kinds counts as text. */
async function measure(
  session: Session,
  from: string,
  columns: readonly { readonly text: string; readonly wanted: readonly Kind[] }[],
  { inference, notation }: Profiling,
): Promise<Profile[]> {
  if (columns.length === 0) return [];
  const bit = (kind: Kind): number => 1 << KINDS.indexOf(kind);
  const measures = columns.flatMap(({ text, wanted }) => {
    const tests = inference.tests(text).filter(([kind, test]) => wanted.includes(kind) && test !== 'false');
    const branches = tests.map(([kind, test]) => `when ${test} then ${bit(kind)}`);
    const number = notation.number(text);
    const point = `instr(${number} || '.', '.')`;
    return [
      `bit_or(case when ${text} is null then 0 ${branches.join(' ')} else ${bit('text')} end)`,
      ...(wanted.includes('fraction') ? [`max(${point} - 1)`, `max(length(${number}) - ${point})`] : ['0', '0']),
    ];
  });
  const { rows } = await session.query(`select ${measures.join(', ')} from ${from}`);
  const numbers = (rows[0] ?? []).map(Number);
  return columns.map((_, index) => {
    const [bits = 0, whole = 0, scale = 0] = numbers.slice(index * 3);
    return { kinds: KINDS.filter((kind) => bits & bit(kind)), whole, scale };
  });
}

export function hasOnly({ kinds }: Profile, ...allowed: Kind[]): boolean {
  return kinds.every((kind) => allowed.includes(kind));
}

/** As many as a bigint has, so that a column's type doesn't depend on the order in which its days were loaded. */
const WHOLE_DIGITS = 19;
const MAX_SCALE = 19;
const CANONICAL_WHOLE = String.raw`0|-?[1-9]\d*`;
const FRACTION = String.raw`-?(?:0|[1-9]\d*)\.\d+`;

/** A type only where every value survives it. In JSON, `1e5` is a number; in a text file it may be a code. */
export function exactInference({ loader, dialect }: Session, notation: Notation, raw: RawTable): Inference {
  const isJson = raw.format === 'json';
  const { matches } = loader.sql;
  const fits = (text: string, type: string): string => `try_cast(${text} as ${dialect.typeName(type)}) is not null`;
  const time = (kind: 'date' | 'timestamp', text: string, pattern: string): string => {
    const formatted = notation.formatted(kind, text);
    return `(${matches(text, pattern)} and ${fits(text, kind)})${formatted ? ` or ${formatted} is not null` : ''}`;
  };
  return {
    tests: (text) => {
      const number = notation.number(text);
      return [
        ['date', time('date', text, ISO_DATE)],
        ['whole', `${matches(number, CANONICAL_WHOLE)} and ${fits(number, 'bigint')}`],
        ['fraction or thousands', raw.mayGroupWithPoints ? matches(text, String.raw`-?[1-9]\d{0,2}\.\d{3}`) : 'false'],
        [
          'beyond a double',
          isJson
            ? `${matches(text, FRACTION)} and ${matches(`replace(${text}, '.', '')`, String.raw`-?0*[1-9]\d{17,}`)}`
            : 'false',
        ],
        ['fraction', matches(number, FRACTION)],
        ['scientific', isJson ? matches(text, String.raw`-?[\d.]{1,18}[eE][+-]?\d\d?`) : 'false'],
        ['boolean', `lower(${text}) in ('true', 'false')`],
        ['timestamp', time('timestamp', text, String.raw`${ISO_DATE}[ T](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?`)],
        ['local number', matches(text, LOCAL_NUMBER)],
        ['local date', matches(text, LOCAL_DATE)],
      ];
    },
    typeOf: (profile) => {
      const [only] = profile.kinds;
      if (only === undefined) return 'varchar';
      if (hasOnly(profile, 'whole')) return 'bigint';
      const isDecimal =
        !hasOnly(profile, 'whole', 'fraction or thousands') &&
        hasOnly(profile, 'whole', 'fraction', 'fraction or thousands', 'beyond a double');
      if (isDecimal && profile.whole <= WHOLE_DIGITS && profile.scale <= MAX_SCALE) {
        return `decimal(${WHOLE_DIGITS + profile.scale},${profile.scale})`;
      }
      const isShort = profile.whole <= 15 && profile.scale <= 21;
      if (profile.kinds.includes('scientific') && hasOnly(profile, 'whole', 'fraction', 'scientific') && isShort)
        return 'double';
      return profile.kinds.length === 1 && ['boolean', 'date', 'timestamp'].includes(only) ? only : 'varchar';
    },
  };
}

/** dbt's guesses, in which `007` and `2.0` are integers, and so is a column without values. */
export function guessingInference({ loader }: Session): Inference {
  const { matches } = loader.sql;
  return {
    tests: (written) => {
      const text = `trim(${written})`;
      const isWhole = matches(text, String.raw`[+-]?\d+(?:\.0*)?`);
      return [
        ['whole', `${isWhole} and try_cast(split_part(${text}, '.', 1) as integer) is not null`],
        // dbt fails on an integer beyond 32 bits; here it gets the next type that holds it.
        ['long', `${isWhole} and try_cast(split_part(${text}, '.', 1) as bigint) is not null`],
        ['text', isWhole],
        ['fraction', matches(text, String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:nan)`)],
        ['boolean', `lower(${text}) in ('true', 'false')`],
        ['date', `${matches(text, String.raw`\d{4}-\d\d?-\d\d?`)} and try_cast(${text} as date) is not null`],
        [
          'timestamp',
          `${matches(text, String.raw`\d{4}-\d\d?-\d\d?(?: \d\d?:\d\d:\d\d|T\d\d.*)`)} and try_cast(${text} as timestamp) is not null`,
        ],
      ];
    },
    typeOf: (profile) => {
      const [only = 'text'] = profile.kinds;
      if (hasOnly(profile, 'whole')) return 'integer';
      if (hasOnly(profile, 'whole', 'long')) return 'bigint';
      if (hasOnly(profile, 'whole', 'long', 'fraction')) return 'double';
      return profile.kinds.length === 1 && only !== 'text' ? only : 'varchar';
    },
  };
}
