import { messageOf } from '../../diagnostics/diagnostic.ts';
import { fault } from '../fault.ts';
import { joinWithinLimit } from '../limits.ts';
import { compare } from './compare.ts';
import { plainData } from './convert.ts';
import { repr } from './repr.ts';
import { refuseUndefined } from './undefined.ts';
import { isDict, TemplateObject, typeName, type Dict, type Value } from './value.ts';

interface JsonOptions {
  readonly sortKeys?: boolean | undefined;
  /** In spaces. Without it, all is on one line. */
  readonly indent?: number | undefined;
}

/** Python's `json.dumps`, which escapes all but ASCII. */
export function jsonDumps(root: Value, options: JsonOptions = {}): string {
  const { sortKeys = false } = options;
  const indent = options.indent === undefined ? undefined : ' '.repeat(Math.max(0, options.indent));
  const comma = indent === undefined ? ', ' : ',';

  function write(value: Value, margin: string): string {
    const inner = indent === undefined ? '' : margin + indent;
    const enclose = <T>(brackets: string, items: T[], show: (item: T) => string): string =>
      items.length === 0
        ? brackets
        : brackets[0] + inner + joinWithinLimit(items, comma + inner, show) + margin + brackets[1];
    if (Array.isArray(value)) return enclose('[]', value, (item) => write(item, inner));
    if (isDict(value)) {
      const entries = sortKeys ? [...value].sort(([a], [b]) => compare(a, b)) : [...value];
      return enclose('{}', entries, ([key, item]) => `${write(keyText(key), '')}: ${write(item, inner)}`);
    }
    if (value instanceof TemplateObject) return write(dataOf(value), margin);
    if (typeof value !== 'string') return scalarText(value);
    return JSON.stringify(value).replace(/[^ -~]/g, unicodeEscape);
  }

  return write(root, indent === undefined ? '' : '\n');
}

export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function dataOf(object: TemplateObject): Value {
  const data = plainData(object);
  if (data !== undefined) return data;
  refuseUndefined(object);
  throw fault(`A ${object.typeName} can't be written as JSON.`, 'Convert it first, as in `value | string`.');
}

function scalarText(value: null | boolean | bigint | number): string {
  return typeof value === 'number' && Number.isFinite(value) ? repr(value) : String(value);
}

function keyText(key: Value): string {
  if (typeof key === 'string') return key;
  if (typeof key === 'object' && key !== null) throw fault(`A ${typeName(key)} can't be a key in JSON.`);
  return scalarText(key);
}

/** Python's `json.loads`. */
export function jsonLoads(text: string): Value {
  // JSON.parse only checks the text: its result would round big ints, lose 1.0 and reorder numeric keys.
  try {
    JSON.parse(text);
  } catch (error) {
    throw fault(`This isn't valid JSON: ${messageOf(error)}`);
  }
  const tokens = (text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g) ?? []).reverse();

  function read(): Value {
    const token = tokens.pop() ?? '';
    if (token === '[') {
      const list: Value[] = [];
      while (!takes(']')) list.push(read());
      return list;
    }
    if (token === '{') {
      const dict: Dict = new Map();
      while (!takes('}')) dict.set(read(), read());
      return dict;
    }
    return /^-?\d+$/.test(token) ? BigInt(token) : (JSON.parse(token) as Value);
  }

  function takes(bracket: string): boolean {
    const isNext = tokens.at(-1) === bracket;
    if (isNext) tokens.pop();
    return isNext;
  }

  return read();
}
