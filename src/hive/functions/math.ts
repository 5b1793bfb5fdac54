import { duckdbType } from '../types/duckdb.ts';
import {
  BIGINT,
  decimal,
  DOUBLE,
  INT,
  INTEGER_BITS,
  isInteger,
  MAX_PRECISION,
  STRING,
  type DecimalType,
} from '../types/type.ts';
import { calculate, negate, type Operator } from '../values/arithmetic.ts';
import { convert, saturated, wrapped } from '../values/convert.ts';
import { roundsPlainly } from '../values/number-text.ts';
import { cast, firstOf, share, tryCast, when } from '../values/sql.ts';
import { nullOf, textValue, type Value } from '../values/value.ts';
import {
  any,
  bigint,
  constantOf,
  double,
  inRuntime,
  int,
  number,
  ofKind,
  result,
  simple,
  text,
  typed,
  type Functions,
  type HiveFunction,
} from './define.ts';

export type Rounding = 'half up' | 'half even' | 'down';

/** A decimal expression, rounded to `scale` places, which may be negative. */
function roundDigits(sql: string, scale: number, rounding: Rounding): string {
  if (rounding === 'half up') return `round(${sql}, ${scale})`;
  if (rounding === 'down') return `trunc(${sql}, ${scale})`;
  return share([sql], (x) => {
    const [down, up] = [`trunc(${x}, ${scale})`, `round(${x}, ${scale})`];
    const isEven = `regexp_matches(${down}::varchar, '(?:^0|[02468]${scale < 0 ? `0{${-scale}}` : ''})$')`;
    return when(`${up} - ${x} = ${x} - ${down} and ${isEven}`, down, up);
  });
}

/** Hive rounds a double by its shortest digits, not by its binary value. */
export function round(value: Value, scale: number, rounding: Rounding, decimalType?: DecimalType): Value {
  const { sql, type } = value;
  if (isInteger(type)) {
    if (scale >= 0) return { sql, type };
    return { sql: wrapped(cast(roundDigits(cast(sql, 'decimal(38,0)'), scale, rounding), 'hugeint'), type.kind), type };
  }
  if (type.kind === 'decimal') {
    const whole = type.precision - type.scale + Number(scale < type.scale);
    const places = Math.min(Math.max(scale, 0), MAX_PRECISION);
    const target = decimalType ?? decimal(Math.min(whole + places, MAX_PRECISION), places);
    const roomy = cast(sql, duckdbType(decimal(Math.min(type.precision + 2, MAX_PRECISION), type.scale)));
    const isPlainCast = scale >= type.scale || (rounding === 'half up' && scale >= 0);
    return isPlainCast
      ? convert(value, target)
      : { sql: tryCast(roundDigits(roomy, scale, rounding), duckdbType(target)), type: target };
  }
  const rounded = share([convert(value, DOUBLE).sql], (x) => {
    // A double has at most 17 digits, so there is nothing to round in one that is too large for this decimal.
    const places = Math.min(Math.max(scale, 0) + 18, 37);
    const exact = roundDigits(tryCast(cast(x, 'varchar'), `decimal(38,${places})`), scale, rounding);
    const slow = `coalesce(${cast(cast(exact, 'varchar'), 'double')}, ${x})`;
    if (rounding === 'down' || scale < 0 || scale > 10) return slow;
    return when(roundsPlainly(x, scale), `round(${x} * 1e${scale}) / 1e${scale} + 0`, slow);
  });
  return convert({ sql: rounded, type: DOUBLE }, type);
}

function rounder(rounding: Rounding): HiveFunction {
  return typed({ required: [number], optional: [int] }, (context, value, digits) => {
    const scale = digits ? constantOf(digits, 'The number of digits', context) : '0';
    return scale === null ? nullOf(value.type) : round(value, Number(scale), rounding);
  });
}

function toWhole(name: 'floor' | 'ceil'): HiveFunction {
  return typed([number], (_, value) => {
    if (isInteger(value.type)) return convert(value, BIGINT);
    if (value.type.kind !== 'decimal')
      return result(BIGINT, [convert(value, DOUBLE)], (x) => saturated(`${name}(${x})`, x, 'bigint'));
    const type = decimal(Math.min(value.type.precision - value.type.scale + 1, MAX_PRECISION), 0);
    return { sql: cast(`${name}(${value.sql})`, duckdbType(type)), type };
  });
}

const abs = typed([number], (_, value): Value => {
  const { kind } = value.type;
  if (kind === 'tinyint' || kind === 'smallint') return result(INT, [convert(value, INT)], (x) => `abs(${x})`);
  // The smallest integer has no opposite, and stays as it is.
  if (kind === 'int' || kind === 'bigint') return result(value.type, [value], (x) => firstOf(x, `try(abs(${x}))`, x));
  const signed = kind === 'float' ? convert(value, DOUBLE) : value;
  return { sql: `abs(${signed.sql})`, type: signed.type };
});

function real(sql: (x: string) => string): HiveFunction {
  return simple([double], DOUBLE, sql);
}

/** DuckDB fails outside a function's domain. There Hive gives NULL for a root or a logarithm, and NaN otherwise. */
const logarithm = (sql: (x: string) => string): HiveFunction => real((x) => when(`${x} > 0`, sql(x)));
const within = (name: string, domain: (x: string) => string): HiveFunction =>
  real((x) => when(domain(x), `${name}(${x})`, `${x} is not null`, "'nan'::double"));
const periodic = (name: string): HiveFunction => within(name, (x) => `isfinite(${x})`);

function operator(symbol: Operator): HiveFunction {
  return typed([any, any], ({ timeZone }, a, b) => calculate(symbol, a, b, timeZone));
}

const integer = ofKind('tinyint', 'smallint', 'int', 'bigint', 'void');

/** Java shifts an int or a long, by the low bits of the count. */
function shift(sql: (x: string, count: string, bits: number) => string): HiveFunction {
  return typed([integer, int], (_, value, count) => {
    const kind = value.type.kind === 'bigint' ? 'bigint' : 'int';
    const bits = INTEGER_BITS[kind];
    return result({ kind }, [value, count], (x, n) =>
      wrapped(`(${sql(cast(x, 'hugeint'), `(${n} & ${bits - 1})`, bits)})`, kind),
    );
  });
}

let seededCalls = 0;

const rand = typed({ optional: [bigint] }, (_, seed): Value => {
  const random: Value = { sql: 'random()', type: DOUBLE };
  // Each call in the text has a sequence of its own. The last argument keeps DuckDB from calling it only once.
  return seed
    ? inRuntime('rand', [seed, textValue(String(++seededCalls)), { sql: 'random()::varchar', type: STRING }], DOUBLE)
    : random;
});

const power = simple([double, double], DOUBLE, (x, y) => `pow(${x}, ${y})`);

export const MATH_FUNCTIONS: Functions = {
  abs,
  acos: within('acos', (x) => `abs(${x}) <= 1`),
  asin: within('asin', (x) => `abs(${x}) <= 1`),
  atan: real((x) => `atan(${x})`),
  atan2: simple([double, double], DOUBLE, (y, x) => `atan2(${y}, ${x})`),
  bround: rounder('half even'),
  // The C library's cube root can be off in the last digit even for 27, which one step of Newton's method mends.
  cbrt: real((x) =>
    share([`cbrt(${x})`], (r) =>
      when(`${x} = 0 or not isfinite(${x})`, x, `${r} - (${r} * ${r} * ${r} - ${x}) / (3 * ${r} * ${r})`),
    ),
  ),
  ceil: toWhole('ceil'),
  ceiling: toWhole('ceil'),
  conv: typed([text, int, int], (_, ...args) => inRuntime('conv', args)),
  cos: periodic('cos'),
  degrees: real((x) => `${x} * 180 / pi()`),
  e: simple([], DOUBLE, () => 'exp(1)'),
  exp: real((x) => `exp(${x})`),
  factorial: simple([int], BIGINT, (n) => when(`${n} between 0 and 20`, cast(`factorial(${n})`, 'bigint'))),
  floor: toWhole('floor'),
  isnan: simple([double], { kind: 'boolean' }, (x) => `coalesce(isnan(${x}), false)`),
  ln: logarithm((x) => `ln(${x})`),
  log: simple({ required: [double], optional: [double] }, DOUBLE, (a, b?: string) =>
    b ? when(`${a} > 1 and ${b} > 0`, `ln(${b}) / ln(${a})`) : when(`${a} > 0`, `ln(${a})`),
  ),
  log10: logarithm((x) => `log10(${x})`),
  log2: logarithm((x) => `ln(${x}) / ln(2)`),
  mod: operator('%'),
  negative: typed([any], (_, value) => negate(value)),
  pi: simple([], DOUBLE, () => 'pi()'),
  pmod: operator('pmod'),
  positive: typed([any], (_, value) => value),
  pow: power,
  power,
  radians: real((x) => `${x} / 180 * pi()`),
  rand,
  random: rand,
  round: rounder('half up'),
  shiftleft: shift((x, n) => `${x} * (1::hugeint << ${n})`),
  shiftright: shift((x, n) => `${x}::bigint >> ${n}`),
  shiftrightunsigned: shift((x, n, bits) => `(${x} & ${2n ** BigInt(bits) - 1n}) >> ${n}`),
  sign: typed([number], (_, { sql, type }) => {
    const signType = type.kind === 'decimal' ? INT : DOUBLE;
    return { sql: cast(`sign(${sql})`, signType.kind), type: signType };
  }),
  sin: periodic('sin'),
  sqrt: real((x) => when(`${x} >= 0`, `sqrt(${x})`)),
  tan: periodic('tan'),
  width_bucket: simple([double, double, double, int], INT, (x, low, high, n) => {
    const part = `(${x} - ${low}) / (${high} - ${low})`;
    return when(`${part} < 0`, '0', `${part} >= 1`, `${n} + 1`, `floor(${n} * ${part}) + 1`);
  }),
};
