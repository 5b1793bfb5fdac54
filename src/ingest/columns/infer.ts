import type { Session } from '../../engine/engine.ts';
import { EXPONENT_FORM, ISO_DATE, LOCAL_DATE, LOCAL_NUMBER, SHORTENED, UNIT, type Notation } from './notation.ts';
import { hasOnly, type Inference, type Kind, type Profile } from './profile.ts';
import type { RawTable } from './raw-table.ts';

/** As many as a bigint has, so that a column's type doesn't depend on the order in which its days were loaded. */
const WHOLE_DIGITS = 19;
const MAX_SCALE = 19;
/** Seventeen digits, a sign and a point. */
const DOUBLE_CHARACTERS = 19;
const CANONICAL_WHOLE = String.raw`0|-?[1-9]\d*`;
const FRACTION = String.raw`-?(?:0|[1-9]\d*)\.\d+`;

/** A single letter may be part of a code, as in `12m`, so it counts as a unit only after a space. */
const WITH_UNIT = String.raw`-?[$€£¥₹] ?-?\d[\d.,]*|-?\d[\d.,]*(?: (?:${UNIT})|[%$€£元]|kg|cm|mm|km|ml)`;

/** A type only where every value survives it. In JSON, `1e5` is a number; in a text file it may be a code. */
export function exactInference({ loader, dialect }: Session, notation: Notation, raw: RawTable): Inference {
  const isJson = raw.format === 'json';
  const { matches } = loader.sql;
  const fits = (text: string, type: string): string => `try_cast(${text} as ${dialect.typeName(type)}) is not null`;
  const time = (kind: 'date' | 'timestamp', text: string, pattern: string): string => {
    const formatted = notation.formatted(kind, text);
    return `(${matches(text, pattern)} and ${fits(text, kind)})${formatted ? ` or ${formatted} is not null` : ''}`;
  };
  const spelled = (kind: 'date' | 'timestamp', text: string, rest: string): string => {
    const written = notation.yearFirst(text);
    return written ? `${matches(written, String.raw`[\d-]+${rest}`)} and ${fits(written, kind)}` : 'false';
  };
  return {
    expandsExponents: !isJson,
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
        ['shortened', isJson ? 'false' : matches(number, SHORTENED)],
        ['scientific', matches(number, isJson ? String.raw`-?[\d.]{1,18}[eE][+-]?\d\d?` : EXPONENT_FORM)],
        ['boolean', `lower(${text}) in ('true', 'false')`],
        ['timestamp', time('timestamp', text, String.raw`${ISO_DATE}[ T](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?`)],
        ['spelled date', spelled('date', text, '')],
        [
          'spelled timestamp',
          spelled('timestamp', text, String.raw`[ T](?:[01]?\d|2[0-3]):\d\d(?::\d\d(?:\.\d{1,6})?)?`),
        ],
        ['local number', matches(text, LOCAL_NUMBER)],
        ['local date', matches(text, LOCAL_DATE)],
        ['code', matches(text, String.raw`[+-]?\d+`)],
        ['with unit', matches(text, WITH_UNIT)],
      ];
    },
    typeOf: (profile) => {
      if (profile.kinds.length === 0) return 'varchar';
      if (hasOnly(profile, 'whole')) return 'bigint';
      const isDecimal =
        !hasOnly(profile, 'whole', 'fraction or thousands') &&
        hasOnly(profile, 'whole', 'fraction', 'fraction or thousands', 'beyond a double');
      if (isDecimal && profile.whole <= WHOLE_DIGITS && profile.scale <= MAX_SCALE) {
        return decimalOf(profile.scale);
      }
      // Among fractions, 1.2E+11 is a measurement. Among whole numbers it is more likely an id that was cut off.
      const has = (kind: Kind): boolean => profile.kinds.includes(kind);
      if (
        (has('scientific') || (has('shortened') && has('fraction'))) &&
        hasOnly(profile, 'whole', 'fraction', 'scientific', 'shortened')
      )
        return isJson
          ? profile.whole <= 15 && profile.scale <= 21
            ? 'double'
            : 'varchar'
          : typeWithExponents(profile);
      if (hasOnly(profile, 'date', 'spelled date')) return 'date';
      if (hasOnly(profile, 'timestamp', 'spelled timestamp')) return 'timestamp';
      return hasOnly(profile, 'boolean') ? 'boolean' : 'varchar';
    },
  };
}

/** The type that the same numbers would get without exponents, or a double for those beyond any decimal. */
function typeWithExponents({ kinds, whole, scale, written }: Profile): string {
  if (kinds.includes('shortened') || whole > WHOLE_DIGITS || scale > MAX_SCALE)
    return written <= DOUBLE_CHARACTERS ? 'double' : 'varchar';
  return scale <= 0 && whole < WHOLE_DIGITS ? 'bigint' : decimalOf(Math.max(scale, 0));
}

function decimalOf(scale: number): string {
  return `decimal(${WHOLE_DIGITS + scale},${scale})`;
}
