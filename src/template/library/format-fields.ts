import { fault } from '../fault.ts';
import { checkCharacters } from '../limits.ts';
import { formatValue } from '../values/format-spec.ts';
import { escapeCodePoint, repr, str } from '../values/repr.ts';
import type { Value } from '../values/value.ts';

const FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!([rsa]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

/** Python's `str.format`. */
export function formatFields(
  template: string,
  args: readonly Value[],
  named: ReadonlyMap<Value, Value>,
  getItem: (target: Value, key: Value) => Value,
): string {
  let automatic = 0;

  function resolve(field: string): Value {
    const [name = ''] = field.split(/[.[]/, 1);
    const root = /^\d*$/.test(name) ? args[name === '' ? automatic++ : Number(name)] : named.get(name);
    if (root === undefined) throw fault(`format() has no value for the field {${field}}.`);
    const keys = field.slice(name.length).match(/(?<=\[)[^\]]+|(?<=\.)[^.[]+/g) ?? [];
    return keys.reduce<Value>((value, key) => getItem(value, /^\d+$/.test(key) ? BigInt(key) : key), root);
  }

  function fill(text: string): string {
    return text.replace(
      FIELD,
      (all, field: string | undefined, conversion: string | undefined, spec: string | undefined) => {
        if (field !== undefined) return formatValue(convert(resolve(field), conversion), fill(spec ?? ''));
        if (all.length === 2) return all.slice(1);
        throw fault(`format() found a single "${all}".`, `Write ${all}${all} for a brace.`);
      },
    );
  }

  const text = fill(template);
  checkCharacters(text.length);
  return text;
}

function convert(value: Value, conversion: string | undefined): Value {
  if (conversion === undefined) return value;
  if (conversion === 's') return str(value);
  return conversion === 'r' ? repr(value) : repr(value).replace(/[^ -~]/gu, escapeCodePoint);
}
