import { fault } from '../fault.ts';
import { checkBits, checkCharacters } from '../limits.ts';
import { numeric } from './compare.ts';
import { codePoints } from './iterate.ts';
import { repr, str } from './repr.ts';
import { absolute, magnitude, plainText, rescale, toScaled, toSignificant, type Scaled } from './scaled.ts';
import { TemplateObject, typeName, type Value } from './value.ts';

/** Python's format specification, the part after the colon in `{:>10,.2f}`. */
export interface FormatSpec {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, text: string): string {
  if (value instanceof TemplateObject && value.format) return value.format(text);
  if (text === '') return str(value);
  const number = numeric(value);
  if (number !== undefined) return formatNumber(number, parseSpec(text, '='));
  const spec = parseSpec(text, '<');
  if (typeof value !== 'string' || !/^s?$/.test(spec.type) || spec.sign || spec.grouping) {
    throw fault(`The format "${text}" doesn't apply to ${typeName(value)}.`);
  }
  return formatText(value, spec);
}

/** `zeroAlign` is the alignment that a leading 0 asks for. */
export function parseSpec(text: string, zeroAlign: string): FormatSpec {
  const parts = /^(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([a-zA-Z%]?)$/su.exec(text);
  if (!parts) throw fault(`"${text}" isn't a valid format.`);
  const [, fill, align, sign = '', hash, zero, width, grouping = '', precision, type = ''] = parts;
  return {
    fill: fill ?? (zero ? '0' : ' '),
    align: align ?? (zero ? zeroAlign : undefined),
    sign,
    alternate: hash === '#',
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
}

export function pad(text: string, width: number, fill: string, align: string): string {
  checkCharacters(width);
  const missing = Math.max(0, width - codePoints(text).length);
  const before = align === '<' ? 0 : align === '^' ? Math.floor(missing / 2) : missing;
  return fill.repeat(before) + text + fill.repeat(missing - before);
}

export function formatText(text: string, { precision, width, fill, align = '<' }: FormatSpec): string {
  return pad(precision === undefined ? text : Array.from(text).slice(0, precision).join(''), width, fill, align);
}

const RADIXES: Readonly<Record<string, number>> = { '': 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

export function formatNumber(value: bigint | number, spec: FormatSpec): string {
  const { type, precision } = spec;
  const radix = RADIXES[type];
  if (typeof value === 'bigint' && type === 'c') return formatText(String.fromCodePoint(Number(value)), spec);
  if (typeof value === 'bigint' && radix !== undefined) {
    const digits = String(absolute(value).toString(radix)).padStart(precision ?? 0, '0');
    const prefix = spec.alternate && radix !== 10 ? `0${type}` : '';
    return layOut(value < 0n, prefix, type === 'X' ? digits.toUpperCase() : digits, spec);
  }
  const size = Math.abs(Number(value)) * (type === '%' ? 100 : 1);
  const shortest = !Number.isFinite(size) || (type === '' && precision === undefined);
  const digits = shortest ? repr(size) : fractionDigits(toScaled(size), spec);
  return layOut(value < 0 || Object.is(value, -0), '', /[EFG]/.test(type) ? digits.toUpperCase() : digits, spec);
}

/** The digits of a number that isn't negative, in one of the float formats. */
export function fractionDigits(value: Scaled, { type, precision = 6, alternate }: FormatSpec): string {
  if (/[fF%]/.test(type)) return plainText(rescale(value, precision));
  if (/[eE]/.test(type)) return scientific(toSignificant(value, precision + 1));
  if (!/^[gGn]?$/.test(type)) throw fault(`The format "${type}" doesn't apply to a float.`);
  const digits = Math.max(1, precision);
  const rounded = toSignificant(value, digits);
  const isPlain = magnitude(rounded) >= -4 && magnitude(rounded) < (type === '' ? digits - 1 : digits);
  const text = isPlain ? plainText(rounded) : scientific(rounded);
  const trimmed = alternate ? text : text.replace(/(\.\d*?)0*(?=e|$)/, '$1').replace(/\.(?=e|$)/, '');
  return type === '' && /^\d+$/.test(trimmed) ? `${trimmed}.0` : trimmed;
}

function scientific(value: Scaled): string {
  const exponent = magnitude(value);
  const digits = plainText({ units: value.units, scale: value.scale + exponent });
  return `${digits}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

/** Adds the sign, the separators and the padding to a number's digits. */
export function layOut(negative: boolean, prefix: string, digits: string, spec: FormatSpec): string {
  const { width, fill, align = '>', type } = spec;
  checkCharacters(width);
  const lead = (negative ? '-' : spec.sign.replace('-', '')) + prefix;
  const isDecimal = !/[boxX]/.test(type);
  const wholeLength = isDecimal ? digits.search(/\D|$/) : digits.length;
  const tail = digits.slice(wholeLength) + (type === '%' ? '%' : '');
  const groups = isDecimal ? /\B(?=(\d{3})+$)/g : /\B(?=(\w{4})+$)/g;
  const grouped = (whole: string): string => (spec.grouping ? whole.replace(groups, spec.grouping) : whole) + tail;
  let whole = digits.slice(0, wholeLength);
  if (align !== '=') return pad(lead + grouped(whole), width, fill, align);
  // Leading zeros are grouped like the other digits.
  if (fill === '0' && spec.grouping) {
    const room = width - lead.length - tail.length;
    checkBits(room);
    whole = whole.padStart(room - Math.floor((room - 1) / (isDecimal ? 4 : 5)), '0');
  }
  return lead + pad(grouped(whole), width - lead.length, fill, '>');
}
