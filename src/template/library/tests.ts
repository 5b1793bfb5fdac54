import { didYouMean } from '../../diagnostics/suggest.ts';
import { fault } from '../fault.ts';
import type { Comparison } from '../syntax/ast.ts';
import { compare, equals, numeric } from '../values/compare.ts';
import { asDict } from '../values/dict.ts';
import { Methods } from '../values/functions.ts';
import { contains, isIterable, lengthOf } from '../values/iterate.ts';
import { Markup, unmarked } from '../values/markup.ts';
import { operate } from '../values/operators.ts';
import { str } from '../values/repr.ts';
import { Undefined } from '../values/undefined.ts';
import { TemplateObject, type Arguments, type Value } from '../values/value.ts';
import { isLower, isUpper } from './string-methods.ts';

export const COMPARISONS: Readonly<Record<Comparison, (left: Value, right: Value) => boolean>> = {
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => compare(left, right) < 0,
  '<=': (left, right) => compare(left, right) <= 0,
  '>': (left, right) => compare(left, right) > 0,
  '>=': (left, right) => compare(left, right) >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
};

function isSequence(value: Value): boolean {
  const hasItems = !(value instanceof TemplateObject) || value instanceof Undefined || value.item !== undefined;
  return hasItems && lengthOf(value) !== undefined;
}

export const tests: Methods<Value, Arguments, boolean> = new Methods<Value, Arguments, boolean>()
  .add('defined', [], (value) => !(value instanceof Undefined))
  .add('undefined', [], (value) => value instanceof Undefined)
  .add('none', [], (value) => value === null)
  .add('boolean', [], (value) => typeof value === 'boolean')
  .add('true', [], (value) => value === true)
  .add('false', [], (value) => value === false)
  .add('integer', [], (value) => typeof value === 'bigint')
  .add('float', [], (value) => typeof value === 'number')
  .add('number', [], (value) =>
    value instanceof TemplateObject ? value.toNumber !== undefined : numeric(value) !== undefined,
  )
  .add('string', [], (value) => typeof value === 'string')
  .add('escaped', [], (value) => value instanceof Markup)
  .add('mapping', [], (value) => asDict(value) !== undefined)
  .add('iterable', [], isIterable)
  .add('sequence', [], isSequence)
  .add(
    'callable',
    [],
    (value) => value instanceof Undefined || (value instanceof TemplateObject && value.call !== undefined),
  )
  .add('lower', [], (value) => isLower(str(value)))
  .add('upper', [], (value) => isUpper(str(value)))
  .add('odd', [], (value) => equals(operate('%', value, 2n), 1n))
  .add('even', [], (value) => equals(operate('%', value, 2n), 0n))
  .add('divisibleby', ['num'], (value, divisor) => equals(operate('%', value, divisor), 0n))
  .add('sameas', ['other'], (value, other) => value === other)
  .add('in', ['seq'], COMPARISONS.in)
  .add(['==', 'eq', 'equalto'], ['other'], COMPARISONS['=='])
  .add(['!=', 'ne'], ['other'], COMPARISONS['!='])
  .add(['<', 'lt', 'lessthan'], ['other'], COMPARISONS['<'])
  .add(['<=', 'le'], ['other'], COMPARISONS['<='])
  .add(['>', 'gt', 'greaterthan'], ['other'], COMPARISONS['>'])
  .add(['>=', 'ge'], ['other'], COMPARISONS['>='])
  .add('test', [], (name) => tests.get(str(name)) !== undefined);

export function applyTest(name: string, value: Value, args: Arguments): boolean {
  const test = tests.get(name);
  if (!test) throw fault(`There is no test named "${name}".`, didYouMean(name, tests.names()));
  return test(name === 'escaped' ? value : unmarked(value), args);
}
