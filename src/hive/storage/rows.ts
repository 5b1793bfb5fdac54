// A line of a file as text that any engine can cast, for sources. It follows the same rules as the SQL beside it.
import { INTEGER_BITS, isInteger, isNested, type DecimalType, type HiveField, type HiveType } from '../types/type.ts';
import type { DelimitedLayout, LineLayout } from './layout.ts';
import { recordReader } from './records.ts';

/** Text, NULL, the items of an array, the entries of a map, or the fields of a struct as `f0`, `f1`… */
type Raw = string | null | undefined | readonly Raw[] | { readonly [key: string]: Raw };

/** Gives undefined for a line that is no row. A value that Hive can't read is NULL, and a collection is JSON. */
export function rowReader(
  layout: LineLayout,
  columns: readonly HiveField[],
): (line: string) => (string | null)[] | undefined {
  const fieldsOf =
    layout.kind === 'delimited'
      ? delimitedFields(layout, columns)
      : recordFields(recordReader(layout, columns), columns);
  const rules = {
    hasShortBooleans: layout.kind === 'delimited' && layout.hasShortBooleans,
    needsTime: layout.kind === 'delimited',
  };
  return (line) => {
    const fields = fieldsOf(line);
    return (
      fields &&
      columns.map(({ type }, at) =>
        isNested(type) ? nullableJson(fields[at], type, rules) : scalar(fields[at], type, rules),
      )
    );
  };
}

interface Rules {
  readonly hasShortBooleans: boolean;
  readonly needsTime: boolean;
}

function recordFields(
  read: (line: string) => string | undefined,
  columns: readonly HiveField[],
): (line: string) => Raw[] | undefined {
  return (line) => {
    const json = read(line);
    const record = json === undefined ? undefined : (JSON.parse(json) as Record<string, Raw>);
    return record && columns.map((_, at) => record[`f${at}`]);
  };
}

function delimitedFields(
  { separators, escape, nullText, lastColumnTakesRest }: DelimitedLayout,
  columns: readonly HiveField[],
): (line: string) => Raw[] {
  const split = (text: string, level: number): string[] => {
    const separator = separators[level] ?? '\x1f';
    const pieces = text.split(separator);
    if (escape === undefined || !text.includes(escape)) return pieces;
    const isOpen = (piece: string): boolean => piece.replaceAll(escape + escape, '').endsWith(escape);
    return pieces.reduce<string[]>(
      (whole, piece) =>
        isOpen(whole.at(-1) ?? '') ? whole.with(-1, whole.at(-1) + separator + piece) : [...whole, piece],
      [],
    );
  };
  const escaped = escape && new RegExp(`\\x${escape.charCodeAt(0).toString(16).padStart(2, '0')}([^])`, 'g');
  const read = (text: string | undefined, type: HiveType, level: number): Raw => {
    if (text === undefined || text === nullText) return null;
    if (!isNested(type))
      return escaped ? text.replaceAll(escaped, (_, next: string) => ({ n: '\n', r: '\r' })[next] ?? next) : text;
    const parts = split(text, level);
    if (type.kind === 'struct')
      return Object.fromEntries(type.fields.map((field, at) => [`f${at}`, read(parts[at], field.type, level + 1)]));
    return (text === '' ? [] : parts).map((part) => {
      if (type.kind !== 'map') return type.kind === 'array' ? read(part, type.element, level + 1) : null;
      const [key, ...rest] = split(part, level + 1);
      return {
        key: read(key, type.key, level + 2),
        value: read(rest.length > 0 ? rest.join(separators[level + 1]) : undefined, type.value, level + 2),
      };
    });
  };
  return (line) => {
    const fields = split(line, 0);
    if (lastColumnTakesRest && fields.length > columns.length)
      fields.push(fields.splice(columns.length - 1).join(separators[0]));
    return columns.map(({ type }, at) => read(fields[at], type, 1));
  };
}

function nullableJson(raw: Raw, type: HiveType, rules: Rules): string | null {
  return raw === null || raw === undefined ? null : json(raw, type, rules);
}

/** It is written by hand, since an object would put the keys that look like numbers first. */
function json(raw: Raw, type: HiveType, rules: Rules): string {
  if (raw === null || raw === undefined || !isNested(type)) return JSON.stringify(scalar(raw, type, rules));
  if (type.kind === 'array') return `[${(raw as Raw[]).map((item) => json(item, type.element, rules)).join(',')}]`;
  const members = new Map<string, string>();
  if (type.kind === 'struct')
    for (const [at, field] of type.fields.entries())
      members.set(field.name, json((raw as Record<string, Raw>)[`f${at}`], field.type, rules));
  if (type.kind === 'map') {
    for (const entry of raw as Record<string, Raw>[]) {
      const key = scalar(entry['key'], type.key, rules);
      if (key !== null && !members.has(key)) members.set(key, json(entry['value'], type.value, rules));
    }
  }
  return `{${[...members].map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(',')}}`;
}

const NUMBER = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,3}))?$/;
const TIME =
  /^(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])(?: ([-+]?\d{1,9}):([-+]?\d{1,9}):([-+]?\d{1,9})(\.\d{1,9})?)?$/;

function scalar(text: Raw, type: HiveType, { hasShortBooleans, needsTime }: Rules): string | null {
  if (typeof text !== 'string') return null;
  if (isInteger(type)) {
    const [, sign, digits] = /^([-+]?)(?=\.|\d)(\d*)(?:\.\d*)?$/.exec(text) ?? [];
    const value = digits === undefined ? undefined : BigInt(`${sign === '-' ? '-' : ''}0${digits}`);
    return value !== undefined && BigInt.asIntN(INTEGER_BITS[type.kind], value) === value ? String(value) : null;
  }
  switch (type.kind) {
    case 'boolean': {
      const word = text.toLowerCase();
      if (word === 'true' || word === 'false') return word;
      return hasShortBooleans && /^[tf10]$/.test(word) ? String(/[t1]/.test(word)) : null;
    }
    case 'float':
    case 'double': {
      const number = text.trim().replace(/(?<=[\d.])[dDfF]$/, '');
      return NUMBER.test(number) || /^[-+]?(?:NaN|Infinity)$/.test(number) ? Number(number).toExponential() : null;
    }
    case 'decimal':
      return rounded(text, type);
    case 'date':
      return /^[\d-]*$/.test(text) ? (moment(text, false)?.slice(0, 10) ?? null) : null;
    case 'timestamp':
      return moment(text.trim(), needsTime);
    case 'varchar':
      return Array.from(text).slice(0, type.length).join('');
    default:
      return text;
  }
}

/** Half goes away from zero. */
function rounded(text: string, { precision, scale }: DecimalType): string | null {
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return null;
  const shift = Number(exponent) + scale - fraction.length;
  const [digits, unit] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const scaled = String(shift >= 0 ? digits * unit : (digits + unit / 2n) / unit);
  if (scaled.length > precision) return null;
  const padded = scaled.padStart(scale + 1, '0');
  return `${sign === '-' ? '-' : ''}${padded.slice(0, padded.length - scale)}${scale > 0 ? `.${padded.slice(-scale)}` : ''}`;
}

/** As in Hive, a day or an hour that is out of range counts on. */
function moment(text: string, needsTime: boolean): string | null {
  const [, year, month, day, hour, minute = '0', second = '0', fraction = ''] = TIME.exec(text) ?? [];
  if (year === undefined || (needsTime && hour === undefined)) return null;
  const time = new Date(0);
  time.setUTCFullYear(Math.max(Number(year), 1), Number(month) - 1, Number(day));
  time.setUTCHours(Number(hour ?? 0), Number(minute), Number(second));
  return time.getUTCFullYear() <= 9999 ? time.toISOString().slice(0, 19).replace('T', ' ') + fraction : null;
}
