// Scalars as dbt reads them: YAML 1.1, where `yes` and `off` are booleans, but `y`, `n` and `1e3` are text.
import { FAILSAFE_SCHEMA, Type, type Schema } from 'js-yaml';
import { Problems } from '../diagnostics/diagnostic.ts';
import { DateTimeValue, DateValue, toJs, TypedScalar, type Value } from '../template/index.ts';
import { isData } from './data.ts';

const FLOAT = /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d:\d\d)(?:\.(\d*))?(?:[ \t]*(?:(Z)|([-+])(\d\d?)(?::(\d\d))?))?$/;
const BASE_60 = /^[-+]?(?:[1-9][\d_]*(?::[0-5]?\d)+|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;

/** What has no form in plain data is read as a `TypedScalar`. */
export function yamlSchema(integer: (value: bigint) => unknown): Schema {
  return FAILSAFE_SCHEMA.extend({
    implicit: [
      scalar('null', /^(?:~|null|Null|NULL|)$/, () => null),
      scalar('bool', /^(?:true|True|TRUE|yes|Yes|YES|on|On|ON|false|False|FALSE|no|No|NO|off|Off|OFF)$/, (text) =>
        /^(?:true|yes|on)$/i.test(text),
      ),
      scalar('int', /^[-+]?(?:0|[1-9][\d_]*|0[0-7_]+|0x[\da-fA-F_]+|0b[01_]+)$/, (text) => integer(readInteger(text))),
      scalar('float', FLOAT, (text) => toJs(Number(text.replaceAll('_', '').replace(/\.inf/i, 'Infinity')))),
      scalar('timestamp', new RegExp([DATE, TIMESTAMP, BASE_60].map(({ source }) => source).join('|')), readTime),
      scalar('merge', /^<<$/, (text) => text),
    ],
  });
}

function scalar(tag: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${tag}`, { kind: 'scalar', resolve, construct });
}

function readInteger(text: string): bigint {
  const size = BigInt(text.replaceAll(/[-+_]/g, '').replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -size : size;
}

/** A day that doesn't exist stays text. */
function readTime(text: string): unknown {
  const value = new Problems().attempt(() => timeValue(text));
  return value === undefined ? text : new TypedScalar(value, text);
}

function timeValue(text: string): Value {
  if (DATE.test(text)) return DateValue.parse(text);
  const parts = TIMESTAMP.exec(text);
  if (!parts) return readBase60(text);
  const [, year, month = '', day = '', hour = '', rest, fraction, utc = '', sign, hours = '', minutes = '00'] = parts;
  const two = (digits: string): string => digits.padStart(2, '0');
  const zone = sign ? `${sign}${two(hours)}:${minutes}` : utc;
  return DateTimeValue.parse(`${year}-${two(month)}-${two(day)}T${two(hour)}:${rest}.${fraction || '0'}${zone}`);
}

/** `12:30` is 750. */
function readBase60(text: string): Value {
  const places = text.replaceAll(/[-+_]/g, '').split(':');
  const size = places.reduce((sum, place) => sum * 60 + Number(place), 0) * (text.startsWith('-') ? -1 : 1);
  return text.includes('.') ? size : BigInt(size);
}

/** Whether templates get the scalar's own type. Outside a dbt project, dates and times are the text that is written. */
export function keepsType(scalarValue: TypedScalar, isDbt: boolean): boolean {
  return isDbt || typeof scalarValue.plain === 'number';
}

/** The keys below which data is meant for templates, and not for wh itself. */
export interface FreeForm {
  readonly keys: ReadonlySet<string>;
  readonly isDbt: boolean;
}

/** `data` with plain numbers and text in place of typed scalars, except where it is free-form. */
export function withPlainScalars(data: unknown, freeForm?: FreeForm, isFree = false): unknown {
  if (typeof data !== 'object' || data === null) return data;
  if (data instanceof TypedScalar) return isFree && keepsType(data, freeForm?.isDbt ?? false) ? data : data.plain;
  if (!Array.isArray(data) && !isData(data)) return data;
  // Nearly all data has no such scalar, so a copy is made only once one is found.
  let copy: object | undefined;
  for (const key of Object.keys(data)) {
    const item: unknown = Reflect.get(data, key);
    const plain = withPlainScalars(item, freeForm, isFree || freeForm?.keys.has(key));
    if (!Object.is(plain, item)) Reflect.set((copy ??= Array.isArray(data) ? [...data] : { ...data }), key, plain);
  }
  return copy ?? data;
}
