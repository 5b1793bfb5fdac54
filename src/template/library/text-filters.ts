import { fault } from '../fault.ts';
import { joinWithinLimit } from '../limits.ts';
import { Tuple } from '../values/collections.ts';
import { formatValue } from '../values/format-spec.ts';
import { Methods } from '../values/functions.ts';
import { toFloat } from '../values/numbers.ts';
import { repeatText } from '../values/operators.ts';
import { percentFormat } from '../values/percent-format.ts';
import { repr, str } from '../values/repr.ts';
import type { Arguments, Value } from '../values/value.ts';
import { pretty } from './pretty.ts';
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

export const textFilters = new Methods<Value, Arguments, Value>()
  .add('string', [], str)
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
  .add('pprint', [], pretty);
