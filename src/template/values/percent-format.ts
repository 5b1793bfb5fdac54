import { fault } from '../fault.ts';
import { checkCharacters } from '../limits.ts';
import { Tuple } from './collections.ts';
import { numeric } from './compare.ts';
import { asDict } from './dict.ts';
import { formatNumber, formatText, type FormatSpec } from './format-spec.ts';
import { repr, str } from './repr.ts';
import { refuseUndefined, Undefined } from './undefined.ts';
import { TemplateObject, typeName, type Value } from './value.ts';

const DIRECTIVE = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gs;

/** Python's `template % values`. */
export function percentFormat(template: string, values: Value): string {
  const pending = values instanceof Tuple ? values.items.toReversed() : [values];
  const named = asDict(values);

  function take(key?: string): Value {
    const value = key === undefined ? pending.pop() : named?.get(key);
    if (value !== undefined) return value;
    throw fault(
      `The format ${repr(template)} has no value for ${key === undefined ? 'one of its fields' : `"${key}"`}.`,
    );
  }

  function fill(
    all: string,
    key: string | undefined,
    flags: string,
    width: string,
    precision: string | undefined,
    type: string,
  ): string {
    if (all === '%%') return '%';
    const size = Number(width === '*' ? take() : width);
    const left = flags.includes('-') || size < 0;
    const zeros = flags.includes('0') && !left && !/[srac]/.test(type);
    const spec: FormatSpec = {
      fill: zeros ? '0' : ' ',
      align: left ? '<' : zeros ? '=' : '>',
      sign: flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '',
      alternate: flags.includes('#'),
      width: Math.abs(size),
      grouping: '',
      precision: precision === undefined ? undefined : Number(precision === '*' ? take() : precision),
      type: type.replace(/[iu]/, 'd'),
    };
    return convert(take(key), spec);
  }

  const text = template.replace(DIRECTIVE, fill);
  checkCharacters(text.length);
  const mayBeUnused = named !== undefined || Array.isArray(values) || values instanceof Undefined;
  if (pending.length > 0 && !mayBeUnused) throw fault(`The format ${repr(template)} has fewer fields than values.`);
  return text;
}

function convert(value: Value, spec: FormatSpec): string {
  const { type } = spec;
  if (type === 's' || (type === 'c' && typeof value === 'string')) return formatText(str(value), spec);
  if (type === 'r' || type === 'a') return formatText(repr(value), spec);
  if (!/[cdoxXeEfFgG]/.test(type)) throw fault(`"%${type}" isn't a valid format.`, 'Write %% for a percent sign.');
  const number = value instanceof TemplateObject ? value.toNumber?.() : numeric(value);
  if (number === undefined) {
    refuseUndefined(value);
    throw fault(`The format %${type} needs a number, not ${typeName(value)}.`);
  }
  return formatNumber(type === 'd' && typeof number === 'number' ? BigInt(Math.trunc(number)) : number, spec);
}
