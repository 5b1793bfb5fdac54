import { fault } from '../fault.ts';
import { joinWithinLimit } from '../limits.ts';
import { pairsOf, Tuple } from '../values/collections.ts';
import { compare } from '../values/compare.ts';
import { asDict } from '../values/dict.ts';
import { formatValue } from '../values/format-spec.ts';
import { Methods } from '../values/functions.ts';
import { isIterable, toList } from '../values/iterate.ts';
import { toFloat } from '../values/numbers.ts';
import { repeatText } from '../values/operators.ts';
import { percentFormat } from '../values/percent-format.ts';
import { repr, str } from '../values/repr.ts';
import { Undefined } from '../values/undefined.ts';
import { isDict, type Arguments, type Value } from '../values/value.ts';
import { capitalize, center, replace, splitLines, strip } from './string-methods.ts';

function indent(value: Value, width: Value = 4n, first = false, blank = false): string {
  const margin = typeof width === 'string' ? width : repeatText(' ', Number(width));
  const isIndented = (line: string, index: number): boolean => (index === 0 ? first : blank || line !== '');
  const lines = splitLines(`${str(value)}\n`).entries();
  return joinWithinLimit(lines, '\n', ([index, line]) => (isIndented(line, index) ? margin + line : line));
}

function truncate(value: Value, length = 255, killWords = false, end = '...', leeway = 5): string {
  if (length < end.length) throw fault(`truncate needs a length of at least ${end.length}.`);
  const points = Array.from(str(value));
  if (points.length <= length + leeway) return str(value);
  const kept = points.slice(0, length - end.length).join('');
  return (killWords || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + end;
}

function wrapLine(line: string, width: number, breakLongWords: boolean, breakOnHyphens: boolean): string[] {
  const chunks = line
    .split(breakOnHyphens ? /(\s+)|(?<=\p{L}{2}-)(?=\p{L}-?\p{L})/u : /(\s+)/)
    .filter(Boolean)
    .reverse();
  const lines: string[] = [];
  while (chunks.length > 0) {
    if (lines.length > 0 && chunks.at(-1)?.trim() === '') chunks.pop();
    let current = '';
    while (current.length + (chunks.at(-1)?.length ?? Infinity) <= width) current += chunks.pop();
    const next = chunks.at(-1) ?? '';
    if (next.length > width && (breakLongWords || current === '')) {
      const room = breakLongWords ? width - current.length : next.length;
      current += next.slice(0, room);
      chunks.splice(-1, 1, ...[next.slice(room)].filter(Boolean));
    }
    if (current.trim() !== '') lines.push(current.trimEnd());
  }
  return lines;
}

function wordWrap(value: Value, width = 79, breakLongWords = true, separator = '\n', breakOnHyphens = true): string {
  if (width < 1) throw fault('wordwrap needs a width of at least 1.');
  return joinWithinLimit(splitLines(str(value)), separator, (line) =>
    wrapLine(line, width, breakLongWords, breakOnHyphens).join(separator),
  );
}

function fileSize(value: Value, binary = false): string {
  const bytes = toFloat(value);
  if (bytes === undefined) throw fault(`filesizeformat needs a number, not ${repr(value)}.`);
  const base = binary ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${Math.trunc(bytes)} Bytes`;
  const prefixes = binary ? 'KMGTPEZY' : 'kMGTPEZY';
  let power = 1;
  while (power < prefixes.length && bytes >= base ** (power + 1)) power++;
  return `${formatValue(bytes / base ** power, '.1f')} ${prefixes[power - 1]}${binary ? 'iB' : 'B'}`;
}

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};
const NAMED_ENTITIES: Readonly<Record<string, string>> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\u00a0',
};

function escapeHtml(value: Value): string {
  return str(value).replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

function stripTags(value: Value): string {
  const text = str(value)
    .replace(/<!--.*?-->|<[^>]*>/gs, '')
    .trim()
    .replace(/\s+/g, ' ');
  return text.replace(
    /&(?:#(\d+|x[\da-f]+)|(amp|lt|gt|quot|apos|nbsp));/g,
    (all, code: string | undefined, name: string) =>
      code === undefined ? (NAMED_ENTITIES[name] ?? all) : String.fromCodePoint(Number(`0${code}`)),
  );
}

function xmlAttributes(value: Value, autospace = true): string {
  const given = [...(asDict(value) ?? [])].filter(([, item]) => item !== null && !(item instanceof Undefined));
  const text = given.map(([name, item]) => `${escapeHtml(name)}="${escapeHtml(item)}"`).join(' ');
  return autospace && text !== '' ? ` ${text}` : text;
}

function urlEncode(value: Value): string {
  const quote = (part: Value): string =>
    Array.from(Buffer.from(str(part)), (byte) => {
      const char = String.fromCharCode(byte);
      return /[\w.~-]/.test(char) ? char : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
    }).join('');
  if (typeof value === 'string' || !isIterable(value)) return quote(value).replaceAll('%2F', '/');
  const pairs = isDict(value) ? pairsOf(value) : toList(value);
  return pairs.map((pair) => toList(pair).map(quote).join('=').replaceAll('%20', '+')).join('&');
}

function withSortedKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isDict(value)) return value;
  return new Map([...value].sort(([a], [b]) => compare(a, b)).map(([key, item]) => [key, withSortedKeys(item)]));
}

export const textFilters = new Methods<Value, Arguments, Value>()
  .add(['string', 'safe'], [], str)
  .add('lower', [], (value) => str(value).toLowerCase())
  .add('upper', [], (value) => str(value).toUpperCase())
  .add('capitalize', [], (value) => capitalize(str(value)))
  .add('title', [], (value) => str(value).replace(/[^-\s({[<]+/g, capitalize))
  .add('trim', ['chars?: str'], (value, chars) => strip(str(value), chars, 'both'))
  .add('center', ['width?: int'], (value, width) => center(str(value), width ?? 80))
  .add('replace', ['old', 'new', 'count?: int'], (value, old, replacement, count) =>
    replace(str(value), str(old), str(replacement), count),
  )
  .add('format', ['*args', '**kwargs'], (value, args, kwargs) => {
    if (args.length > 0 && kwargs.size > 0) throw fault('format takes values by position or by name, not both.');
    return percentFormat(str(value), kwargs.size > 0 ? kwargs : new Tuple(args));
  })
  .add('indent', ['width?', 'first?: bool', 'blank?: bool'], indent)
  .add('truncate', ['length?: int', 'killwords?: bool', 'end?: str', 'leeway?: int'], truncate)
  .add('wordwrap', ['width?: int', 'break_long_words?: bool', 'wrapstring?: str', 'break_on_hyphens?: bool'], wordWrap)
  .add('wordcount', [], (value) => BigInt(str(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0))
  .add('filesizeformat', ['binary?: bool'], fileSize)
  .add(['escape', 'e', 'forceescape'], [], escapeHtml)
  .add('striptags', [], stripTags)
  .add('xmlattr', ['autospace?: bool'], xmlAttributes)
  .add('urlencode', [], urlEncode)
  .add('pprint', [], (value) => repr(withSortedKeys(value)));
