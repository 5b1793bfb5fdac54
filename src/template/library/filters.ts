import { didYouMean } from '../../diagnostics/suggest.ts';
import { fault } from '../fault.ts';
import { Stream } from '../values/collections.ts';
import { compare, numeric } from '../values/compare.ts';
import { Methods } from '../values/functions.ts';
import { iterate } from '../values/iterate.ts';
import { jsonDumps, unicodeEscape } from '../values/json.ts';
import { Markup } from '../values/markup.ts';
import { parseInteger, roundTo, toFloat } from '../values/numbers.ts';
import { operate, signed } from '../values/operators.ts';
import { str } from '../values/repr.ts';
import { refuseUndefined, Undefined } from '../values/undefined.ts';
import { TemplateObject, truthy, type Arguments, type Keywords, type Value } from '../values/value.ts';
import { attributeOf, getPath, orMissing } from './access.ts';
import { NATIVE_FILTERS } from './native.ts';
import { sequenceFilters } from './sequence-filters.ts';
import { tests } from './tests.ts';
import { textFilters } from './text-filters.ts';
import { webFilters } from './web-filters.ts';

function toInt(value: Value, base: number): bigint | undefined {
  refuseUndefined(value);
  if (value instanceof TemplateObject && value.toInt) return value.toInt();
  const exact = typeof value === 'string' ? parseInteger(value, base) : numeric(value);
  if (typeof exact === 'bigint') return exact;
  const number = toFloat(value);
  return number !== undefined && Number.isFinite(number) ? BigInt(Math.trunc(number)) : undefined;
}

function round(value: Value, precision = 0, method = 'common'): Value {
  refuseUndefined(value);
  if (method === 'common') return roundTo(value, precision);
  if (method !== 'ceil' && method !== 'floor') throw fault('The method of round must be common, ceil or floor.');
  const factor = operate('**', 10n, BigInt(precision));
  // Adding 0 makes 0 of -0.
  return Math[method](toFloat(operate('*', signed('+', value), factor)) ?? NaN) / Number(factor) + 0;
}

function* map(items: Value, [name, ...args]: readonly Value[], kwargs: Keywords): Iterable<Value> {
  const fallback = kwargs.get('default') ?? null;
  if (name === undefined && !kwargs.has('attribute')) throw fault('map needs the name of a filter, or attribute=.');
  for (const item of truthy(items) ? iterate(items) : []) {
    if (name !== undefined) yield applyFilter(str(name), item, { args, kwargs });
    else yield getPath(item, kwargs.get('attribute'), fallback);
  }
}

const filters: Methods<Value, Arguments, Value> = new Methods<Value, Arguments, Value>()
  .include(textFilters)
  .include(webFilters)
  .include(sequenceFilters)
  .add(['default', 'd'], ['default_value?', 'boolean?: bool'], (value, fallback = '', boolean) =>
    value instanceof Undefined || (boolean && !truthy(value)) ? fallback : value,
  )
  .add('int', ['default?', 'base?: int'], (value, fallback = 0n, base) => toInt(value, base ?? 10) ?? fallback)
  .add('float', ['default?'], (value, fallback = 0) => {
    refuseUndefined(value);
    return toFloat(value) ?? fallback;
  })
  .add('abs', [], (value) => {
    const negated = signed('-', value);
    return typeof value === 'number' ? Math.abs(value) : compare(negated, value) > 0 ? negated : signed('+', value);
  })
  .add('round', ['precision?: int', 'method?: str'], round)
  .add('attr', ['name: str'], (value, name) => orMissing(attributeOf(value, name), value, name))
  .add('map', ['*args', '**kwargs'], (items, args, kwargs) => new Stream(map(items, args, kwargs)))
  .add('tojson', ['indent?: int'], (value, indent) =>
    jsonDumps(value, { sortKeys: true, indent }).replace(/[<>&']/g, unicodeEscape),
  )
  .add('is_list', [], (value) => Array.isArray(value))
  // These convert only in YAML. As in dbt, they change nothing in a template that gives text.
  .add(NATIVE_FILTERS, [], (value) => value);

tests.add('filter', [], (name) => filters.get(str(name)) !== undefined);

const KEEP_MARKUP = ['escape', 'e', 'default', 'd', 'urlize'];

export function applyFilter(name: string, value: Value, args: Arguments): Value {
  const filter = filters.get(name);
  if (!filter) throw fault(`There is no filter named "${name}".`, didYouMean(name, filters.names()));
  return filter(value instanceof Markup && !KEEP_MARKUP.includes(name) ? value.text : value, args);
}
