import { refuse } from '../refusal.ts';
import { widerNumber } from '../types/common.ts';
import {
  BIGINT,
  DATE,
  decimal,
  DOUBLE,
  DURATION,
  INT,
  isExact,
  isInteger,
  isInterval,
  isNumber,
  isText,
  isTime,
  MONTHS,
  TIMESTAMP,
  typeName,
  type HiveType,
  type IntegerKind,
} from '../types/type.ts';
import { convert, wrapped } from './convert.ts';
import { addDecimals, decimalRemainder, divideDecimals, multiplyDecimals } from './decimal.ts';
import { cast, firstOf, isOpaque, share } from './sql.ts';
import { fromUtc, toUtc } from './time.ts';
import { folded, numberValue, type Value } from './value.ts';

export type Operator = '+' | '-' | '*' | '/' | '%' | 'pmod' | 'div';

/** A string or a bare NULL counts as a double. */
export function asNumber(value: Value): Value {
  if (isNumber(value.type)) return value;
  if (isText(value.type) || value.type.kind === 'void') return convert(value, DOUBLE);
  return refuse(`A number is needed here, but this is ${typeName(value.type)}.`, 'Cast it.');
}

export function calculate(operator: Operator, left: Value, right: Value, zone: string): Value {
  if ((operator === '+' || operator === '-') && [left, right].some(({ type }) => isTime(type) || isInterval(type))) {
    return addTimes(operator, left, right, zone);
  }
  const [a, b] = [asNumber(left), asNumber(right)];
  const type = widerNumber(a.type, b.type);
  if (operator === 'div') return integerQuotient(a, b, zone);
  if (type.kind === 'decimal') {
    const [x, y] = [narrowest(a), narrowest(b)];
    if (operator === '+' || operator === '-') return addDecimals(operator, x, y);
    if (operator === '*') return multiplyDecimals(x, y);
    return operator === '/' ? divideDecimals(x, y) : decimalRemainder(x, y, operator === 'pmod');
  }
  const result = operator === '/' ? DOUBLE : type;
  const [x, y] = [convert(a, result), convert(b, result)];
  if (operator === '/' || operator === '%' || operator === 'pmod') return divided(operator, x, y);
  return isInteger(type) ? integerResult(operator, x, y, type.kind) : { sql: `(${x.sql} ${operator} ${y.sql})`, type };
}

/** Beside a decimal, a constant counts only the digits that its value has: `x / 3` has fewer decimals than `x / n`. */
export function narrowest(value: Value): Value {
  const { constant } = folded(value);
  if (!constant) return value;
  const [whole = '', fraction = ''] = constant.replace(/^-?0*/, '').split('.');
  const scale = fraction.replace(/0+$/, '').length;
  return numberValue(constant, decimal(Math.max(whole.length + scale, 1), scale));
}

function divided(operator: '/' | '%' | 'pmod', a: Value, b: Value): Value {
  const { type } = a;
  const isSafe = typeof b.constant === 'string' && Number(b.constant) > 0;
  // DuckDB fails at the smallest integer modulo -1, and any other remainder is the same for the divisor's magnitude.
  const divisor = isSafe ? b.sql : share([b.sql], (y) => `nullif(${y}, 0)`);
  const remainder = (x: string, y: string): string =>
    isInteger(type) && !isSafe ? `${x} % if(${y} = -1, 1, ${y})` : `${x} % ${y}`;
  const sql = share([a.sql, divisor], (x, y) => {
    if (operator === '/') return `${x} / ${y}`;
    if (operator === '%') return cast(remainder(x, y), type.kind);
    // Java adds in at least 32 bits.
    const wide: HiveType = type.kind === 'tinyint' || type.kind === 'smallint' ? INT : type;
    const sum = calculate('+', { sql: cast(remainder(x, y), wide.kind), type: wide }, { sql: y, type }, 'UTC');
    return cast(remainder(sum.sql, y), type.kind);
  });
  return { sql, type };
}

/**
 * Hive's integers wrap around where DuckDB's fail. They are computed with room to spare and cut back. That is slow for
 * bigints, so there a whole chain of plain operations is tried first.
 */
function integerResult(operator: '+' | '-' | '*', a: Value, b: Value, kind: IntegerKind): Value {
  const type: HiveType = { kind };
  if (a.constant && b.constant) {
    const [x, y] = [BigInt(a.constant), BigInt(b.constant)];
    const exact = operator === '+' ? x + y : operator === '-' ? x - y : x * y;
    return numberValue(String(BigInt.asIntN({ tinyint: 8, smallint: 16, int: 32, bigint: 64 }[kind], exact)), type);
  }
  const widely = (x: string, y: string): string =>
    wrapped(`(${cast(x, kind === 'bigint' ? 'hugeint' : 'bigint')} ${operator} ${y})`, kind);
  if (kind !== 'bigint') return { sql: widely(a.sql, b.sql), type };
  const first = a.unchecked?.first ?? (a.constant ? (b.unchecked?.first ?? b.sql) : a.sql);
  const wide = widely(a.unchecked?.wide ?? a.sql, b.unchecked?.wide ?? b.sql);
  const plain = `(${a.unchecked?.plain ?? a.sql} ${operator} ${b.unchecked?.plain ?? b.sql})`;
  if (plain.length < 200 && !isOpaque(plain))
    return { sql: firstOf(first, `try${plain}`, wide), type, unchecked: { first, plain, wide } };
  return {
    sql: share([a.sql, b.sql], (x, y) => firstOf(a.constant ? y : x, `try(${x} ${operator} ${y})`, widely(x, y))),
    type,
  };
}

function integerQuotient(a: Value, b: Value, zone: string): Value {
  if (!isInteger(a.type) || !isInteger(b.type)) return convert(calculate('/', a, b, zone), BIGINT);
  return { sql: `(${cast(a.sql, 'bigint')} // ${b.sql})`, type: BIGINT };
}

export function negate(value: Value): Value {
  if (isInterval(value.type)) return { sql: `(-${value.sql})`, type: value.type };
  const { sql, type, constant } = asNumber(value);
  if (isInteger(type)) return integerResult('-', numberValue('0', type), { sql, type, constant }, type.kind);
  if (constant && isExact(type))
    return numberValue(constant.startsWith('-') ? constant.slice(1) : `-${constant}`, type);
  return { sql: `(-${sql})`, type };
}

function addTimes(operator: '+' | '-', left: Value, right: Value, zone: string): Value {
  if (operator === '+' && isTime(right.type) && !isTime(left.type)) return addTimes(operator, right, left, zone);
  const [a, b] = [left.type.kind, right.type.kind];
  if (a === b && isInterval(left.type)) return { sql: `(${left.sql} ${operator} ${right.sql})`, type: left.type };
  // Spark adds days to a date, and an interval to a string.
  if (a === 'date' && isInteger(right.type))
    return { sql: `(${left.sql} ${operator} ${convert(right, INT).sql})`, type: DATE };
  if (isText(left.type) && isInterval(right.type)) {
    return convert(addTimes(operator, convert(left, TIMESTAMP), right, zone), { kind: 'string' });
  }
  if (isTime(left.type) && b === MONTHS.kind)
    return { sql: cast(`${left.sql} ${operator} ${right.sql}`, a), type: left.type };
  // Hive adds and subtracts elapsed time, which shows on the day that the clocks change.
  const instant = (value: Value): string => toUtc(convert(value, TIMESTAMP).sql, zone);
  if (isTime(left.type) && b === DURATION.kind)
    return { sql: fromUtc(`(${instant(left)} ${operator} ${right.sql})`, zone), type: TIMESTAMP };
  if (isTime(left.type) && isTime(right.type) && operator === '-') {
    return { sql: `to_microseconds(epoch_us(${instant(left)}) - epoch_us(${instant(right)}))`, type: DURATION };
  }
  if (a === 'void' || b === 'void') return a === 'void' ? convert(left, right.type) : convert(right, left.type);
  return refuse(
    `Hive has no ${typeName(left.type)} ${operator} ${typeName(right.type)}.`,
    'Use date_add, datediff or an interval.',
  );
}
