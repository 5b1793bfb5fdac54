// The types that dbt gives a seed's columns.
import type { Session } from '../../engine/engine.ts';
import { hasOnly, type Inference, type Profile } from './profile.ts';
import type { Type } from './types.ts';

/** Numbers with a leading zero or written as a phone number is, and times that are finer than a timestamp. */
const CODE = String.raw`[+-]?0\d+(?:\.\d*)?|\+\d{8,}|\d{4}-\d\d-\d\dT[\d:]+\.\d{6}0*[1-9].*`;
/** A double holds any whole number of this many digits. */
const DOUBLE_DIGITS = 15;
const DECIMAL_DIGITS = 38;

/** To dbt `007` and `2.0` are integers, and so is a column without values. When guarded, no value is changed by its type. */
export function guessingInference({ loader }: Session, isGuarded: boolean): Inference {
  const { matches } = loader.sql;
  return {
    tests: (written) => {
      const text = `trim(${written})`;
      const isWhole = matches(text, String.raw`[+-]?\d+(?:\.0*)?`);
      const isFraction = matches(text, String.raw`[+-]?(?:\d+\.?\d*|\.\d+)`);
      // Programs print a double with up to 17 digits.
      const isLong = matches(`replace(${text}, '.', '')`, String.raw`[+-]?0*[1-9]\d{16,}[1-9]0*`);
      return [
        ['code', isGuarded ? matches(text, CODE) : 'false'],
        ['whole', `${isWhole} and try_cast(split_part(${text}, '.', 1) as integer) is not null`],
        // dbt fails on an integer beyond 32 bits; here it gets the next type that holds it.
        ['long', `${isWhole} and try_cast(split_part(${text}, '.', 1) as bigint) is not null`],
        ['text', isWhole],
        ['beyond a double', isGuarded ? `${isFraction} and ${isLong}` : 'false'],
        ['fraction', isFraction],
        ['scientific', matches(text, String.raw`[+-]?(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+|(?i:nan)`)],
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
      if (isNumeric(profile)) return isGuarded && outgrowsDouble(profile) ? exactNumberType(profile) : 'double';
      return profile.kinds.length === 1 && ['boolean', 'date', 'timestamp'].includes(only) ? only : 'varchar';
    },
  };
}

/** dbt loads a seed again into the columns that it had. This is the type for values that such a column would change. */
export function typeInPlaceOf({ family, name }: Type, profile: Profile, guessed: string): string | undefined {
  const has = (kind: Profile['kinds'][number]): boolean => profile.kinds.includes(kind);
  if (family === 'text') return undefined;
  if (has('code')) return guessed;
  if (family === 'date') return has('timestamp') && hasOnly(profile, 'date', 'timestamp') ? 'timestamp' : undefined;
  if (!isNumeric(profile)) return undefined;
  if (family === 'float') return outgrowsDouble(profile) ? guessed : undefined;
  if (hasOnly(profile, 'whole', 'long')) return undefined;
  return family === 'integer' || profile.scale > Number(/,\s*(\d+)/.exec(name)?.[1]) ? guessed : undefined;
}

function isNumeric(profile: Profile): boolean {
  return hasOnly(profile, 'whole', 'long', 'fraction', 'scientific', 'beyond a double');
}

function outgrowsDouble({ kinds, whole }: Profile): boolean {
  return kinds.includes('beyond a double') || (kinds.includes('long') && whole > DOUBLE_DIGITS);
}

function exactNumberType({ kinds, whole, scale }: Profile): string {
  const fits = !kinds.includes('scientific') && whole + scale <= DECIMAL_DIGITS;
  return fits ? `decimal(${DECIMAL_DIGITS},${scale})` : 'varchar';
}

/** dbt casts whatever it can. Guarded, this is NULL where the cast would round a number or drop a time of day. */
export function castAsInDbt(text: string, type: Type, isGuarded: boolean): string {
  const cast = `try_cast(${text} as ${type.name})`;
  const [before, after] = [`try_cast(${text} as double)`, `cast(${cast} as double)`];
  // A program may print 0.3 as 0.30000000000000004.
  if (isGuarded && (type.family === 'integer' || type.family === 'decimal'))
    return `case when abs(${before} - ${after}) > abs(${before}) * 1e-15 then null else ${cast} end`;
  if (isGuarded && type.family === 'date')
    return `case when try_cast(${text} as timestamp) <> cast(${cast} as timestamp) then null else ${cast} end`;
  return cast;
}
