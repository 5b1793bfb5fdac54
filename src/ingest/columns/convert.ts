import type { TextSql } from '../../engine/loader.ts';
import type { ReadingSettings } from '../../project/source-settings.ts';
import { EXPONENT_FORM, LOCAL_DATE, LOCAL_NUMBER, SHORTENED, type Notation } from './notation.ts';
import type { DayOrder } from './spelled-dates.ts';
import type { Type } from './types.ts';

// A plain cast changes values without a word: it rounds 1.7 to 2, reads 0x10 as 16, and drops a time or an offset.

export interface Conversion {
  readonly sql: TextSql;
  readonly notation: Notation;
  /** Of a column of dates, if its values prove one. */
  readonly dayOrder?: DayOrder | undefined;
}

/** `1.0` is whole, but `1.000` may be a thousand. */
const WHOLE = String.raw`[+-]?\d+(?:\.00?)?`;
const SCIENTIFIC = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+`;
const FLOAT = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const NOT_FINITE = '(?i)[+-]?(?:nan|inf|infinity)';
const DATE = String.raw`\d{4}[-/]\d\d?[-/]\d\d?`;
const MIDNIGHT = String.raw`(?:[ T]00?:00(?::00(?:\.0+)?)?)?`;
const OFFSET = String.raw`(?:Z| ?UTC|[+-]\d\d(?::?\d\d)?)`;

/** The value of `text` in `type`, or NULL unless the type holds it unchanged. */
export function exactValue(text: string, type: Type, conversion: Conversion): string {
  const careful = carefulValue(`trim(${text})`, type, conversion);
  const isNumber = type.family === 'integer' || type.family === 'decimal';
  const isCheap = isNumber
    ? conversion.notation.hasPlainNumbers
    : type.family === 'date' || type.family === 'timestamp';
  if (!isCheap) return careful;
  // Most values are spelled as the engine prints them, which is much quicker to see than a pattern is.
  const quick = `try_cast(${text} as ${quickerType(type) ?? type.name})`;
  return `case when cast(${quick} as string) = ${text} then cast(${quick} as ${type.name}) else ${careful} end`;
}

/** For a wide decimal, one of its scale that fits in 64 bits: most values fit that, and it is parsed many times sooner. */
export function quickerType({ name, family }: Type): string | undefined {
  const [width = 0, scale = 0] = name.match(/\d+/g)?.map(Number) ?? [];
  return family === 'decimal' && width > 18 && scale < 18 ? `decimal(18,${scale})` : undefined;
}

function carefulValue(text: string, type: Type, conversion: Conversion): string {
  const { sql, notation } = conversion;
  const cast = (value: string): string => `try_cast(${value} as ${type.name})`;
  const number = notation.number(text);
  switch (type.family) {
    case 'integer': {
      const expanded = `try_cast(${number} as decimal(38,18))`;
      return `case when ${sql.matches(number, WHOLE)} then ${cast(`split_part(${number}, '.', 1)`)}
        when ${sql.matches(number, EXPONENT_FORM)} and not ${sql.matches(number, String.raw`${SHORTENED}|.*[eE]-0*[1-9]\d*`)}
          and ${expanded} % 1 = 0 then ${cast(expanded)} end`;
    }
    case 'decimal': {
      const scale = /,\s*(\d+)/.exec(type.name)?.[1] ?? '0';
      const fitsScale = sql.matches(number, String.raw`[+-]?(?:\d+\.?|\d*\.\d{0,${scale}}0*)`);
      const isUnrounded = `try_cast(${number} as double) = cast(cast(${cast(number)} as string) as double)`;
      return `case when ${fitsScale} or (${sql.matches(number, SCIENTIFIC)} and ${isUnrounded}) then ${cast(number)} end`;
    }
    case 'float': {
      // Who declares a float accepts that fractions are approximate, but not that an id loses its last digits.
      const digits = (value: string): string => `try_cast(${value} as decimal(38,0))`;
      const losesDigits = `${sql.matches(number, String.raw`[+-]?\d{8,}`)} and ${digits(number)} <> ${digits(`cast(${cast(number)} as double)`)}`;
      return `case when ${losesDigits} then null
        when ${sql.matches(number, FLOAT)} and abs(${cast(number)}) < cast('inf' as double) then ${cast(number)}
        when ${sql.matches(text, NOT_FINITE)} then ${cast(text)} end`;
    }
    case 'date':
    case 'timestamp':
    case 'zoned timestamp':
      return timeValue(text, type, conversion);
    default:
      return cast(text);
  }
}

function timeValue(text: string, type: Type, { sql, notation, dayOrder }: Conversion): string {
  const digits = { TIMESTAMP_S: 0, TIMESTAMP_MS: 3, TIMESTAMP_NS: 9 }[type.name] ?? 6;
  const offset = type.family === 'zoned timestamp' ? `${OFFSET}?` : '';
  const time = String.raw`(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d{0,${digits}}0*)?)?${offset})?`;
  const standard = (written: string): string =>
    `case when ${sql.matches(written, DATE + (type.family === 'date' ? MIDNIGHT : time))} then try_cast(replace(${written}, '/', '-') as ${type.name}) end`;
  const spelled = notation.yearFirst(text, dayOrder);
  const readings = [
    notation.formatted('date', text),
    type.family === 'date' ? undefined : notation.formatted('timestamp', text),
    standard(text),
    spelled && standard(spelled),
    `case when ${sql.matches(text, String.raw`\d{8}`)} then ${sql.parseTime(text, 'yyyyMMdd')} end`,
  ];
  const values = readings.filter((value) => value !== undefined).map((value) => `cast(${value} as ${type.name})`);
  return `coalesce(${values.join(', ')})`;
}

/** The setting or the declaration with which a value that didn't fit would load. */
export function hintFor(value: string, { family }: Type, settings: ReadingSettings): string {
  const is = (pattern: string): boolean => new RegExp(`^(?:${pattern})$`).test(value.trim());
  const isTime = family === 'date' || family === 'timestamp' || family === 'zoned timestamp';
  if (is(String.raw`\\N|NULL|null|NA|#?N/A|n/a|None|-`)) return `If it means NULL, set null_values: ['${value}'].`;
  if (family === 'timestamp' && is(`${DATE}[ T].*${OFFSET}`))
    return 'It has a time zone: declare the column as timestamptz.';
  if (isTime && is(String.raw`\d{5}(?:\.\d+)?`))
    return "It looks like a spreadsheet's number for a date. Export the file again with that column formatted as dates.";
  if (isTime && (is(LOCAL_DATE) || !is(`${DATE}.*`))) {
    const setting = family === 'date' ? 'date_format' : 'timestamp_format';
    if (settings[setting] !== undefined)
      return `It isn't a real date written as ${settings[setting]}. Correct the value, or ${setting}.`;
    return `Say how it is written with ${family === 'date' ? 'date_format, such as dd/MM/yyyy' : 'timestamp_format, such as dd/MM/yyyy HH:mm:ss'}.`;
  }
  if (family === 'integer' && is(SHORTENED))
    return 'A spreadsheet has cut off its last digits. Export the file again with that column as text.';
  if (!isTime && is(LOCAL_NUMBER))
    return 'Say how numbers are written with decimal_separator and thousands_separator, or declare a wider type.';
  return 'Correct the value, or declare a type that holds it.';
}
