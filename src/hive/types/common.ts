import { refuse } from '../refusal.ts';
import {
  arrayOf,
  asDecimal,
  decimal,
  DOUBLE,
  isNumber,
  isText,
  isTime,
  mapOf,
  MAX_PRECISION,
  sameType,
  STRING,
  TIMESTAMP,
  typeName,
  VOID,
  type DecimalType,
  type HiveType,
} from './type.ts';

const NUMBERS: readonly HiveType['kind'][] = ['tinyint', 'smallint', 'int', 'bigint', 'decimal', 'float', 'double'];

/** The later of two numeric types in Hive's order, in which a float beats any decimal. */
export function widerNumber(a: HiveType, b: HiveType): HiveType {
  const wider = NUMBERS.indexOf(a.kind) >= NUMBERS.indexOf(b.kind) ? a : b;
  if (wider.kind !== 'decimal') return wider;
  const [left, right] = [asDecimal(a), asDecimal(b)];
  const whole = Math.max(left.precision - left.scale, right.precision - right.scale);
  const scale = Math.min(Math.max(left.scale, right.scale), MAX_PRECISION - whole);
  return decimal(whole + scale, scale);
}

/** What is the same for every kind of agreement. `mixed` decides between a number, a text and a time. */
function agree(
  a: HiveType,
  b: HiveType,
  mixed: (a: HiveType, b: HiveType) => HiveType | undefined,
): HiveType | undefined {
  if (b.kind === 'void' || sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (isNumber(a) && isNumber(b)) return widerNumber(a, b);
  if (isTime(a) && isTime(b)) return TIMESTAMP;
  if ('length' in a && 'length' in b && a.kind === b.kind) return a.length > b.length ? a : b;
  if (isText(a) && isText(b)) return STRING;
  if (a.kind === 'array' && b.kind === 'array') {
    const element = agree(a.element, b.element, mixed);
    return element && arrayOf(element);
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [agree(a.key, b.key, mixed), agree(a.value, b.value, mixed)];
    return key && value && mapOf(key, value);
  }
  if (a.kind === 'struct' && b.kind === 'struct' && a.fields.length === b.fields.length) {
    const fields = a.fields.flatMap(({ name, type }, index) => {
      const common = agree(type, b.fields[index]?.type ?? VOID, mixed);
      return common ? [{ name, type: common }] : [];
    });
    return fields.length === a.fields.length ? { kind: 'struct', fields } : undefined;
  }
  return mixed(a, b) ?? mixed(b, a);
}

/** The type of the branches of `if`, `case`, `coalesce` or a union, and of the members of an array or an `in`. */
export function commonType(types: readonly HiveType[]): HiveType {
  const mixed = (a: HiveType, b: HiveType): HiveType | undefined =>
    isText(a) && (isNumber(b) || isTime(b)) ? STRING : undefined;
  return types.reduce((a, b) => agree(a, b, mixed) ?? mismatch(a, b), VOID);
}

/** The type in which two values are compared. */
export function comparisonType(a: HiveType, b: HiveType): HiveType {
  const mixed = (one: HiveType, other: HiveType): HiveType | undefined => {
    if (isText(one) && isTime(other)) return other;
    const isCountable = isText(one) || one.kind === 'timestamp' || one.kind === 'boolean';
    return isCountable && (isNumber(other) || other.kind === 'boolean') ? DOUBLE : undefined;
  };
  return agree(a, b, mixed) ?? mismatch(a, b);
}

function mismatch(a: HiveType, b: HiveType): never {
  return refuse(`The types ${typeName(a)} and ${typeName(b)} don't go together here.`, 'Cast one of them.');
}

/** A result with more than 38 digits gives up decimals to keep its whole digits, but keeps six. */
export function fittedDecimal(whole: number, scale: number): DecimalType {
  if (whole + scale <= MAX_PRECISION) return decimal(Math.max(whole + scale, 1), scale);
  return decimal(MAX_PRECISION, Math.max(MAX_PRECISION - whole, Math.min(scale, 6)));
}
