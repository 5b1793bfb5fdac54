import { WhError } from '../../diagnostics/diagnostic.ts';
import { fault } from '../fault.ts';
import type { Expression } from '../syntax/ast.ts';
import { parseTemplate } from '../template.ts';
import { Tuple } from '../values/collections.ts';
import { signed } from '../values/operators.ts';
import { repr, str } from '../values/repr.ts';
import { TemplateObject, type Value } from '../values/value.ts';

export const NATIVE_FILTERS: readonly string[] = ['as_bool', 'as_number', 'as_text', 'as_native'];

/**
 * What `as_bool` gives where dbt's rules hold. There it is text until it is output, so `(a | as_bool) and b` is `b` even
 * when `a` is false, and projects have come to depend on which nodes that enables.
 */
export class PendingBool extends TemplateObject {
  readonly typeName = 'str';

  constructor(readonly text: string) {
    super();
  }

  override truthy(): boolean {
    return this.text !== '';
  }

  override repr(): string {
    return this.text;
  }

  override toData(): Value {
    return convertNative('as_bool', this.text);
  }
}

/** dbt's filters for YAML, which read text such as an environment variable's as a literal. */
export function convertNative(filter: string, value: Value): Value {
  if (filter === 'as_text') return str(value);
  const literal = readLiteral(str(value));
  if (filter === 'as_native') return literal === undefined ? str(value) : literal;
  if (filter === 'as_bool' && typeof literal === 'boolean') return literal;
  if (filter === 'as_number' && (typeof literal === 'bigint' || typeof literal === 'number')) return literal;
  throw fault(`${filter} can't read ${repr(value)} as ${filter === 'as_bool' ? 'True or False' : 'a number'}.`);
}

function readLiteral(text: string): Value | undefined {
  try {
    const [only, extra] = parseTemplate({ path: '', text: `{{ ${text} }}` }).body;
    if (only?.typename !== 'Output' || extra || only.children[0].typename === 'TemplateData') return undefined;
    return literalValue(only.children[0]);
  } catch (error) {
    if (error instanceof WhError) return undefined;
    throw error;
  }
}

function literalValue(node: Expression): Value {
  switch (node.typename) {
    case 'Literal':
      return node.value;
    case 'Neg':
    case 'Pos':
      return signed(node.typename === 'Neg' ? '-' : '+', literalValue(node.target));
    case 'Array':
      return node.children.map(literalValue);
    case 'Group':
      return new Tuple(node.children.map(literalValue));
    case 'Dict':
      return new Map(node.children.map(([key, item]) => [literalValue(key), literalValue(item)]));
    default:
      throw fault("This isn't a literal.");
  }
}
