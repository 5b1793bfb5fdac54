import type { Session } from '../../engine/engine.ts';
import type { Notation } from './notation.ts';

/** Kinds that can share a column of numbers. */
export const NUMBERS = [
  'whole',
  'long',
  'fraction',
  'fraction or thousands',
  'beyond a double',
  'scientific',
  'local number',
] as const;
const TIMES = ['date', 'timestamp', 'spelled date', 'spelled timestamp', 'local date'] as const;
/** What stands out in a column of numbers or of dates. A `code`, such as `007`, doesn't: it is text for good reason. */
const STRAYS = ['with unit', 'shortened', 'text'] as const;

const KINDS = [...NUMBERS, ...TIMES, 'boolean', 'code', ...STRAYS] as const;
export type Kind = (typeof KINDS)[number];

/** What all the values of a column look like. It has no kinds if they are all NULL. */
export interface Profile {
  readonly kinds: readonly Kind[];
  /** The most digits before and after the point, and the most that are written. They say something only of numbers. */
  readonly whole: number;
  readonly scale: number;
  readonly written: number;
  /** The share of the values that are numbers or dates, and one of those that stand out among such. */
  readonly typedShare: number;
  readonly stray: string | undefined;
}

/** A way to choose a type for a column that has none declared. */
export interface Inference {
  /** Conditions on a text expression. The first that holds gives its kind, and with none it is `text`. */
  tests(text: string): readonly (readonly [Kind, string])[];
  /** Also for a column without values. */
  typeOf(profile: Profile): string;
  /** Whether `1.5e3` is measured as the 1500 that it stands for. */
  readonly expandsExponents?: boolean;
}

const SAMPLE_ROWS = 2000;
const STRAY_CHARACTERS = 200;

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
    texts.map((text, index) => ({ text, wanted: stillPossible(samples[index]) })),
    how,
  );
}

function stillPossible(sample: Profile | undefined): readonly Kind[] {
  if (!sample || sample.kinds.length === 0) return KINDS;
  if (!isMostlyTyped(sample)) return hasOnly(sample, 'boolean') ? sample.kinds : [];
  return NUMBERS.some((kind) => sample.kinds.includes(kind)) ? [...NUMBERS, 'code', ...STRAYS] : TIMES;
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
  const values = columns.flatMap(({ text, wanted }, index) => {
    const tests = inference.tests(text).filter(([kind, test]) => wanted.includes(kind) && test !== 'false');
    const branches = tests.map(([kind, test]) => `when ${test} then ${bit(kind)}`);
    const kind = `case when ${text} is null then null ${branches.join(' ')} else ${bit('text')} end`;
    return [`${kind} as k${index}`, `${text} as t${index}`, `${notation.number(text)} as n${index}`];
  });
  const measures = columns.map(({ wanted }, index) => {
    const [kind, number] = [`k${index}`, `n${index}`];
    const hasExponent = inference.expandsExponents ? `${kind} = ${bit('scientific')}` : undefined;
    return [
      `bit_or(${kind})`,
      `avg(case when ${kind} < ${bit('boolean')} then 1 when ${kind} > 0 then 0 end)`,
      ...(wanted.includes('fraction') ? digitCounts(number, hasExponent) : ['0', '0', '0']),
      wanted.length > 0
        ? `substr(min(case when ${kind} > ${bit('code')} then t${index} end), 1, ${STRAY_CHARACTERS})`
        : 'null',
    ];
  });
  const { rows } = await session.query(
    `select ${measures.flat().join(', ')} from (select ${values.join(', ')} from ${from}) as kinds`,
  );
  return measures.map(({ length }, index) => {
    const cells = rows[0]?.slice(index * length, (index + 1) * length) ?? [];
    const [bits = 0, typedShare = 0, whole = 0, scale = 0, written = 0] = cells.map(Number);
    const stray = cells.at(-1);
    return {
      kinds: KINDS.filter((kind) => bits & bit(kind)),
      whole,
      scale,
      written,
      typedShare,
      stray: typeof stray === 'string' ? stray : undefined,
    };
  });
}

/** The aggregates for `whole`, `scale` and `written`. */
function digitCounts(number: string, hasExponent: string | undefined): string[] {
  const point = (digits: string): string => `instr(${digits} || '.', '.')`;
  const [whole, scale] = [`${point(number)} - 1`, `length(${number}) - ${point(number)}`];
  if (hasExponent === undefined) return [`max(${whole})`, `max(${scale})`, '0'];
  const digits = `split_part(lower(${number}), 'e', 1)`;
  const exponent = `try_cast(split_part(lower(${number}), 'e', 2) as int)`;
  const fraction = `length(trim(trailing '0' from split_part(${digits}, '.', 2)))`;
  const either = (expanded: string, plain: string): string =>
    `max(case when ${hasExponent} then ${expanded} else ${plain} end)`;
  return [
    either(`${point(digits)} - 1 + ${exponent}`, whole),
    either(`${fraction} - ${exponent}`, scale),
    either(`length(${digits})`, `length(${number})`),
  ];
}

export function hasOnly({ kinds }: Profile, ...allowed: Kind[]): boolean {
  return kinds.every((kind) => allowed.includes(kind));
}

export function isMostlyTyped({ typedShare }: Profile): boolean {
  return typedShare >= 0.5;
}

/** Whether a value of the column would print otherwise than it was written, even as a whole number or a date. */
export function isRespelled({ kinds }: Profile): boolean {
  return kinds.some((kind) => kind === 'scientific' || kind === 'spelled date');
}
