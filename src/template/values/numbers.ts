import { fault } from '../fault.ts';
import { checkBits } from '../limits.ts';
import { numeric } from './compare.ts';
import { repr } from './repr.ts';
import { rescale, scaledToNumber, toScaled } from './scaled.ts';
import { TemplateObject, type Value } from './value.ts';

const PREFIXES: Readonly<Record<string, number>> = { '0b': 2, '0o': 8, '0x': 16 };

/** Python's `int(text, base)`; base 0 goes by the prefix. */
export function parseInteger(text: string, base = 10): bigint | undefined {
  const [, sign, body] = /^([-+]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  if (body === undefined) return undefined;
  const prefixed = PREFIXES[body.slice(0, 2)];
  const radix = base || (prefixed ?? 10);
  const digits = Array.from(body.slice(prefixed === radix ? 2 : 0).replaceAll('_', ''), (digit) =>
    parseInt(digit, radix),
  );
  if (digits.length === 0 || digits.some(Number.isNaN)) return undefined;
  checkBits(digits.length * Math.log2(radix));
  const size = digits.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n);
  return sign === '-' ? -size : size;
}

/** Python's `float(value)`. */
export function toFloat(value: Value): number | undefined {
  if (value instanceof TemplateObject) return value.toNumber?.();
  if (typeof value !== 'string') return numeric(value) === undefined ? undefined : Number(value);
  const text = value
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[-+]?inf(inity)?$/.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return /^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan)$/.test(text) ? Number(text) : undefined;
}

/** Python's `round(value, places)`. */
export function roundTo(value: Value, places: number): Value {
  if (value instanceof TemplateObject && value.round) return value.round(places);
  const number = numeric(value);
  if (number === undefined) throw fault(`Can't round ${repr(value)}.`, 'Convert it first, as in `value | float`.');
  if (typeof number === 'bigint') return rescale(rescale(toScaled(number), Math.min(places, 0)), 0).units;
  if (!Number.isFinite(number)) return number;
  return Math.sign(number) * scaledToNumber(rescale(toScaled(Math.abs(number)), places));
}
