import type { Interval, Literal } from '../../sql/index.ts';
import { refuse } from '../refusal.ts';
import {
  BIGINT,
  BINARY,
  BOOLEAN,
  decimal,
  DOUBLE,
  DURATION,
  FLOAT,
  INT,
  INTEGER_BITS,
  MAX_PRECISION,
  MONTHS,
  SMALLINT,
  STRING,
  TINYINT,
  type HiveType,
  type IntegerKind,
} from '../types/type.ts';
import { convert } from '../values/convert.ts';
import { cast } from '../values/sql.ts';
import { NULL, nullOf, numberValue, textValue, type Value } from '../values/value.ts';

export function literalValue({ type, value }: Literal): Value {
  switch (type) {
    case 'null':
      return NULL;
    case 'boolean':
      return { sql: value, type: BOOLEAN, constant: value };
    case 'number':
      return numberLiteral(value);
    case 'hex':
      return { sql: `unhex(${textValue(value).sql})`, type: BINARY };
    default:
      return textValue(value);
  }
}

const SUFFIXES: Readonly<Record<string, HiveType>> = { y: TINYINT, s: SMALLINT, l: BIGINT, f: FLOAT, d: DOUBLE };

function numberLiteral(written: string): Value {
  const [, digits = '', suffix = ''] = /^(.*?)(bd|[yslfd])?$/.exec(written) ?? [];
  if (suffix === 'bd' || (suffix === '' && /^\d*\.\d*$|^\d{19,}$/.test(digits) && !fits(digits, 'bigint'))) {
    return decimalLiteral(digits) ?? (suffix ? nullOf(decimal(1, 0)) : numberValue(String(Number(digits)), DOUBLE));
  }
  const type = SUFFIXES[suffix] ?? (fits(digits, 'int') ? INT : fits(digits, 'bigint') ? BIGINT : DOUBLE);
  if (type === DOUBLE || type === FLOAT) return numberValue(String(Number(digits)), type);
  if (!fits(digits, type.kind as IntegerKind)) refuse(`${digits} is too large for a ${type.kind}.`);
  return numberValue(String(BigInt(digits)), type);
}

function fits(digits: string, kind: IntegerKind): boolean {
  return /^\d+$/.test(digits) && BigInt(digits) < 2n ** BigInt(INTEGER_BITS[kind] - 1);
}

/** Its type has just the digits that its value needs: `1.50` is a decimal(2,1). */
function decimalLiteral(written: string): Value | undefined {
  const [, before = '', after = '', exponent = '0'] = /^(\d*)\.?(\d*)(?:e(.*))?$/.exec(written) ?? [];
  const point = before.length + Number(exponent);
  if (Math.abs(point) > 100) return undefined;
  const digits = '0'.repeat(Math.max(-point, 0)) + (before + after).padEnd(point, '0');
  const whole = digits.slice(0, Math.max(point, 0)).replace(/^0+/, '');
  const fraction = digits.slice(Math.max(point, 0)).replace(/0+$/, '');
  if (whole.length > MAX_PRECISION) return undefined;
  const scale = Math.min(fraction.length, MAX_PRECISION - whole.length);
  return numberValue(`${whole || '0'}${fraction && `.${fraction}`}`, decimal(Math.max(whole.length + scale, 1), scale));
}

const MICROSECONDS: Readonly<Record<string, number>> = {
  week: 6048e8,
  day: 864e8,
  hour: 36e8,
  minute: 6e7,
  second: 1e6,
  millisecond: 1e3,
  microsecond: 1,
};

/** A length of time is held as microseconds only, and a number of months as months only. */
export function intervalValue({ unit = '' }: Interval, amount: Value): Value {
  if (unit === 'year' || unit === 'month')
    return months(`${convert(amount, INT).sql}${unit === 'year' ? ' * 12' : ''}`);
  const each = MICROSECONDS[unit];
  if (unit === 'second' && /\.\d{6}0*[1-9]/.test(amount.constant ?? ''))
    refuse('wh keeps intervals to the microsecond.', 'Cut off the last digits.');
  if (unit === 'second')
    return duration(`${convert(convert(amount, STRING), decimal(18, 6)).sql}::decimal(38,6) * ${each}`);
  if (each) return duration(`${convert(amount, BIGINT).sql} * ${each}`);
  const text = amount.constant?.trim() ?? '';
  const sign = text.startsWith('-') ? -1 : 1;
  const [, years, rest] = /^[-+]?(\d+)-(\d|0\d|1[01])$/.exec(text) ?? [];
  if (unit === 'year to month' && years) return months(String(sign * (Number(years) * 12 + Number(rest))));
  const parts = /^[-+]?(\d+) (\d+):(\d+):(\d+(?:\.\d{1,6}0*)?)$/.exec(text)?.slice(1).map(Number);
  if (unit === 'day to second' && parts) {
    const [days = 0, hours = 0, minutes = 0, seconds = 0] = parts;
    return duration(
      String(
        BigInt(sign) * (BigInt((days * 24 + hours) * 60 + minutes) * 60_000_000n + BigInt(Math.round(seconds * 1e6))),
      ),
    );
  }
  return refuse(
    "This interval can't be read.",
    "Write it as interval '3' day, interval '1-6' year to month or interval '1 2:03:04' day to second.",
  );
}

function months(count: string): Value {
  return { sql: `to_months(${count})`, type: MONTHS };
}

function duration(microseconds: string): Value {
  return { sql: `to_microseconds(${cast(microseconds, 'bigint')})`, type: DURATION };
}
