import { refuse } from '../refusal.ts';
import { duckdbType } from '../types/duckdb.ts';
import {
  asDecimal,
  DOUBLE,
  INTEGER_BITS,
  isExact,
  isFloating,
  isInteger,
  isNested,
  isNumber,
  isText,
  isTime,
  sameType,
  STRING,
  typeName,
  type DecimalType,
  type HiveType,
  type IntegerKind,
} from '../types/type.ts';
import { roundedQuotient } from './decimal.ts';
import {
  decimalText,
  decimalToFloating,
  floatingText,
  floatingToDecimal,
  parseDecimal,
  parseFloating,
  parseInteger,
} from './number-text.ts';
import { cast, mapList, orElse, quoteName, share, tryCast, when } from './sql.ts';
import { durationText, epochSeconds, fromUtc, monthsText, strictDate, strictTimestamp, toUtc } from './time.ts';
import { nullOf, numberValue, textValue, type Value } from './value.ts';

/**
 * A value as another type, the way Hive casts it: NULL where it doesn't fit, except that integers wrap around. The zone
 * matters only between a timestamp and a number.
 */
export function convert(value: Value, type: HiveType, zone = 'UTC'): Value {
  if (sameType(value.type, type)) return value;
  if (value.constant === null || value.type.kind === 'void') return nullOf(type);
  if (type.kind === 'string') return asString(value);
  const folded = convertedConstant(value, type);
  if (folded) return folded;
  const sql = converted(value, type, zone);
  if (sql === undefined) refuse(`Hive can't turn ${typeName(value.type)} into ${typeName(type)}.`);
  return { sql, type };
}

/** Keeps a number or a string of digits a literal, so that a filter on it stays simple. */
function convertedConstant({ constant, type: from }: Value, type: HiveType): Value | undefined {
  if (!constant || !(isExact(from) || isText(from)) || !/^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/.test(constant))
    return undefined;
  const [whole = '', fraction = ''] = constant.replace('-', '').split('.');
  const fits = isInteger(type)
    ? fraction === '' && Math.abs(Number(constant)) < 2 ** (INTEGER_BITS[type.kind] - 1)
    : type.kind === 'decimal'
      ? fraction.length <= type.scale && whole.replace(/^0/, '').length <= type.precision - type.scale
      : type.kind === 'double';
  return fits ? numberValue(constant, type) : undefined;
}

function asString(value: Value): Value {
  const { sql, type, constant } = value;
  if (isText(type)) return { ...value, type: STRING };
  if (isInteger(type) && constant) return textValue(constant);
  const text = textOf(sql, type) ?? refuse(`Hive can't turn ${typeName(type)} into a string.`);
  return { sql: text, type: STRING, printedFrom: isTime(type) ? value : undefined };
}

function textOf(sql: string, type: HiveType): string | undefined {
  switch (type.kind) {
    case 'boolean':
      return `upper(${cast(sql, 'varchar')})`;
    case 'float':
    case 'double':
      return floatingText(sql, type.kind);
    case 'decimal':
      return decimalText(sql, type);
    case 'binary':
      return `decode(${sql}, 'replace')`;
    case 'interval_year_month':
      return monthsText(sql);
    case 'interval_day_time':
      return durationText(sql);
    default:
      return isNested(type) ? undefined : cast(sql, 'varchar');
  }
}

function converted(value: Value, type: HiveType, zone: string): string | undefined {
  const { sql, type: from } = value;
  if (isNested(type) || isNested(from)) return convertedNested(value, type, zone);
  // Hive casts a date to any number or to a boolean as NULL.
  if (from.kind === 'date' && (isNumber(type) || type.kind === 'boolean')) return nullOf(type).sql;
  if (isInteger(type)) return toInteger(value, type.kind, zone);
  switch (type.kind) {
    case 'varchar':
      return `left(${asString(value).sql}, ${type.length})`;
    case 'char':
      // The padding counts nowhere but in print, so it is not stored.
      return `rtrim(left(${asString(value).sql}, ${type.length}), ' ')`;
    case 'binary':
      return isText(from) ? `encode(${sql})` : undefined;
    case 'boolean':
      if (isText(from)) return `(${sql} <> '')`;
      if (from.kind === 'timestamp') return `(epoch_us(${toUtc(sql, zone)}) <> 0)`;
      return isNumber(from) ? `(${sql} <> 0)` : undefined;
    case 'float':
    case 'double':
      if (isText(from)) return parseFloating(sql, type);
      if (from.kind === 'decimal') return decimalToFloating(sql, from, type);
      if (from.kind === 'timestamp') return cast(`epoch_us(${toUtc(sql, zone)}) / 1e6`, type.kind);
      if (from.kind === 'double')
        return share([sql], (x) => `coalesce(${tryCast(x, 'float')}, (${x} * 'inf'::double)::float)`);
      return isNumber(from) || from.kind === 'boolean' ? cast(sql, type.kind) : undefined;
    case 'decimal':
      return toDecimal(value, type, zone);
    case 'date':
      return isText(from) || isTime(from) ? strictDate(value) : undefined;
    case 'timestamp':
      return isText(from) || isTime(from) ? strictTimestamp(value) : numberToTimestamp(value, zone);
    default:
      return undefined;
  }
}

/** The low bits of an integer of any width, as Java's narrowing keeps them. */
export function wrapped(sql: string, kind: IntegerKind): string {
  const half = 1n << BigInt(INTEGER_BITS[kind] - 1);
  const mask = 2n * half - 1n;
  const wide = kind === 'bigint' ? cast(sql, 'hugeint') : sql;
  return cast(`xor(${wide} & ${mask}::${kind === 'bigint' ? 'hugeint' : 'bigint'}, ${half}) - ${half}`, kind);
}

function toInteger({ sql, type: from }: Value, kind: IntegerKind, zone: string): string | undefined {
  if (isText(from)) return parseInteger(sql, { kind });
  if (from.kind === 'boolean') return cast(sql, kind);
  if (from.kind === 'decimal') return tryCast(from.scale === 0 ? sql : `trunc(${sql})`, kind);
  if (from.kind === 'timestamp')
    return kind === 'bigint' ? epochSeconds(sql, zone) : wrapped(epochSeconds(sql, zone), kind);
  if (isInteger(from)) return INTEGER_BITS[from.kind] <= INTEGER_BITS[kind] ? cast(sql, kind) : wrapped(sql, kind);
  if (!isFloating(from)) return undefined;
  const through = kind === 'bigint' ? kind : 'int';
  const whole = share([sql], (x) => saturated(`trunc(${x})`, x, through));
  return kind === through ? whole : wrapped(whole, kind);
}

/** A whole double as an integer: the nearest one where it is too large, and 0 where `x`, its source, is no number. */
export function saturated(whole: string, x: string, kind: 'int' | 'bigint'): string {
  const limit = 1n << BigInt(INTEGER_BITS[kind] - 1);
  const beyond = when(`isnan(${x})`, '0', `${x} > 0`, `${limit - 1n}`, `${x} < 0`, cast(`'${-limit}'`, kind));
  return orElse(tryCast(whole, kind), x, beyond);
}

function toDecimal(value: Value, type: DecimalType, zone: string): string | undefined {
  const { sql, type: from } = value;
  if (isText(from)) return parseDecimal(sql, type);
  if (isFloating(from)) return floatingToDecimal(sql, from, type);
  if (from.kind === 'timestamp') return floatingToDecimal(convert(value, DOUBLE, zone).sql, DOUBLE, type);
  if (from.kind === 'boolean') return tryCast(cast(sql, 'int'), duckdbType(type));
  if (!isExact(from)) return undefined;
  const source = asDecimal(from);
  const fits = source.scale <= type.scale && source.precision - source.scale <= type.precision - type.scale;
  return roundedQuotient(value, type, (fits ? cast : tryCast)(sql, duckdbType(type)));
}

/** Hive takes an integer for milliseconds, and any other number for seconds. */
function numberToTimestamp(value: Value, zone: string): string | undefined {
  const { sql, type } = value;
  const isMilliseconds = isInteger(type) || type.kind === 'boolean';
  if (!isMilliseconds && !isNumber(type)) return undefined;
  const seconds = (): string =>
    tryCast(cast(type.kind === 'float' ? cast(sql, 'double') : sql, 'varchar'), 'decimal(18,6)');
  const micros = isMilliseconds
    ? `${cast(sql, 'bigint')} * 1000`
    : cast(`replace(${seconds()}::varchar, '.', '')`, 'bigint');
  return fromUtc(`make_timestamp(${micros})`, zone);
}

function convertedNested({ sql, type: from }: Value, type: HiveType, zone: string): string | undefined {
  const inner = (part: string, source: HiveType, target: HiveType): string =>
    convert({ sql: part, type: source }, target, zone).sql;
  if (from.kind === 'array' && type.kind === 'array') {
    return mapList(sql, (element) => inner(element, from.element, type.element));
  }
  if (from.kind === 'map' && type.kind === 'map') {
    const entry = (old: string): string =>
      `{key: ${inner(`${old}.key`, from.key, type.key)}, value: ${inner(`${old}.value`, from.value, type.value)}}`;
    return `map_from_entries(${mapList(`map_entries(${sql})`, entry)})`;
  }
  if (from.kind !== 'struct' || type.kind !== 'struct' || from.fields.length !== type.fields.length) return undefined;
  return share([sql], (struct) => {
    const fields = from.fields.map((old, index) => {
      const field = type.fields[index] ?? old;
      return `${quoteName(field.name)}: ${inner(`struct_extract_at(${struct}, ${index + 1})`, old.type, field.type)}`;
    });
    return when(`${struct} is not null`, `{${fields.join(', ')}}`);
  });
}
