import { fault } from '../fault.ts';
import { checkCharacters, checkItems, joinWithinLimit } from '../limits.ts';
import { Tuple } from '../values/collections.ts';
import { pad } from '../values/format-spec.ts';
import { Methods } from '../values/functions.ts';
import { codePoints } from '../values/iterate.ts';
import { Markup } from '../values/markup.ts';
import { repeatText } from '../values/operators.ts';
import { repr, str } from '../values/repr.ts';
import { refuseUndefined } from '../values/undefined.ts';
import { isDict, typeName, type Dict, type Value } from '../values/value.ts';

export function strip(text: string, chars: string | undefined, sides: 'left' | 'right' | 'both'): string {
  if (chars === undefined) return sides === 'both' ? text.trim() : sides === 'left' ? text.trimStart() : text.trimEnd();
  const points = Array.from(text);
  const isKept = (char: string): boolean => !chars.includes(char);
  const start = sides === 'right' ? 0 : points.findIndex(isKept);
  return start < 0 ? '' : points.slice(start, sides === 'left' ? undefined : points.findLastIndex(isKept) + 1).join('');
}

export function replace(text: string, old: string, replacement: string, count = -1): string {
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  const replaced = count < 0 ? parts.length - 1 : Math.min(count, parts.length - 1);
  checkCharacters(text.length + replaced * (replacement.length - old.length));
  return [parts.slice(0, replaced + 1).join(replacement), ...parts.slice(replaced + 1)].join(old);
}

export function capitalize(text: string): string {
  return text.toLowerCase().replace(/^./su, (first) => first.toUpperCase());
}

export function center(text: string, width: number, fill = ' '): string {
  // Python puts an odd space on the left when the width is odd too.
  const even = width % 2 === 1 && codePoints(text).length % 2 === 0 ? width - 1 : width;
  return pad(pad(text, even, fill, '^'), width, fill, '>');
}

// oxlint-disable-next-line no-control-regex -- Python ends a line at these separators too.
const LINE = /([^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*)(?:\r\n|[^]|$)/g;

export function splitLines(text: string, keepEnds = false): string[] {
  return Array.from(text.matchAll(LINE)).flatMap(([line, content = '']) =>
    line === '' ? [] : [keepEnds ? line : content],
  );
}

export function isLower(text: string): boolean {
  return text === text.toLowerCase() && text !== text.toUpperCase();
}

export function isUpper(text: string): boolean {
  return text === text.toUpperCase() && text !== text.toLowerCase();
}

function title(text: string): string {
  return text.replace(/\p{Cased}+/gu, capitalize);
}

function split(text: string, separator: string | undefined, most: number): string[] {
  if (separator === '') throw fault("The separator can't be empty.");
  if (separator === undefined) return splitWords(text, most);
  const parts = text.split(separator);
  checkItems(parts.length);
  return most < 0 || parts.length <= most ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)];
}

function splitWords(text: string, most: number): string[] {
  const words: string[] = [];
  for (const found of text.matchAll(/\S+/g)) {
    if (words.length === most) return [...words, text.slice(found.index)];
    checkItems(words.push(found[0]));
  }
  return words;
}

export function reverseText(text: string): string {
  return Array.from(text).reverse().join('');
}

function splitFromRight(text: string, separator: string | undefined, most: number): string[] {
  return split(reverseText(text), separator && reverseText(separator), most)
    .map(reverseText)
    .reverse();
}

function partition(text: string, separator: string, fromRight: boolean): Tuple {
  const [first = '', second] = (fromRight ? splitFromRight : split)(text, separator, 1);
  if (second !== undefined) return new Tuple([first, separator, second]);
  return new Tuple(fromRight ? ['', '', text] : [text, '', '']);
}

function between(text: string, start: number | undefined, end: number | undefined): string {
  const part = codePoints(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

function find(
  text: string,
  part: string,
  start: number | undefined,
  end: number | undefined,
  fromRight: boolean,
): bigint {
  const searched = between(text, start, end);
  const index = fromRight ? searched.lastIndexOf(part) : searched.indexOf(part);
  return BigInt(index < 0 ? -1 : codePoints(between(text, 0, start ?? 0) + searched.slice(0, index)).length);
}

function mustFind(index: bigint, part: string): bigint {
  if (index < 0n) throw fault(`${repr(part)} isn't in the text.`);
  return index;
}

function requireText(value: Value, method: string): string {
  if (typeof value === 'string' || value instanceof Markup) return str(value);
  refuseUndefined(value);
  throw fault(
    `${method}() needs str, not ${typeName(value)}.`,
    method === 'join' ? 'The `join` filter takes any values.' : undefined,
  );
}

function affixes(affix: Value, method: string): string[] {
  return (affix instanceof Tuple ? affix.items : [affix]).map((item) => requireText(item, method));
}

function expandTabs(text: string, size: number): string {
  const expand = (cell: string): string =>
    cell + (size > 0 ? repeatText(' ', size - (codePoints(cell).length % size)) : '');
  return text.replace(/([^\t\n\r]*)(\t?)/g, (all, cell: string, tab: string) => (tab ? expand(cell) : all));
}

function translationTable(from: Value, to = '', deleted = ''): Dict {
  const code = (char: Value = null): Value => (typeof char === 'string' ? BigInt(char.codePointAt(0) ?? 0) : char);
  if (isDict(from)) return new Map(Array.from(from, ([char, replacement]) => [code(char), replacement]));
  const [sources, targets] = [Array.from(requireText(from, 'maketrans')), Array.from(to)];
  if (sources.length !== targets.length) throw fault('The first two arguments of maketrans() must be of equal length.');
  return new Map([...sources, ...Array.from(deleted)].map((char, index) => [code(char), code(targets[index])]));
}

const SEARCH = ['sub: str', 'start?: int', 'end?: int'] as const;
const AFFIX = ['affix', 'start?: int', 'end?: int'] as const;
const SPLIT = ['sep?: str', 'maxsplit?: int'] as const;
const JUSTIFY = ['width: int', 'fillchar?: str'] as const;

export const stringMethods = new Methods<string>()
  .add('lower', [], (text) => text.toLowerCase())
  .add('upper', [], (text) => text.toUpperCase())
  .add('casefold', [], (text) => text.toUpperCase().toLowerCase())
  .add('capitalize', [], capitalize)
  .add('title', [], title)
  .add('swapcase', [], (text) =>
    text.replace(/\p{Cased}/gu, (char) => (isLower(char) ? char.toUpperCase() : char.toLowerCase())),
  )
  .add('strip', ['chars?: str'], (text, chars) => strip(text, chars, 'both'))
  .add('lstrip', ['chars?: str'], (text, chars) => strip(text, chars, 'left'))
  .add('rstrip', ['chars?: str'], (text, chars) => strip(text, chars, 'right'))
  .add('removeprefix', ['prefix: str'], (text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text))
  .add('removesuffix', ['suffix: str'], (text, suffix) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  )
  .add('replace', ['old: str', 'new: str', 'count?: int'], replace)
  .add('split', SPLIT, (text, separator, most) => split(text, separator, most ?? -1))
  .add('rsplit', SPLIT, (text, separator, most) => splitFromRight(text, separator, most ?? -1))
  .add('splitlines', ['keepends?: bool'], splitLines)
  .add('partition', ['sep: str'], (text, separator) => partition(text, separator, false))
  .add('rpartition', ['sep: str'], (text, separator) => partition(text, separator, true))
  .add('join', ['iterable: list'], (text, items) => joinWithinLimit(items, text, (item) => requireText(item, 'join')))
  .add('startswith', AFFIX, (text, affix, start, end) =>
    affixes(affix, 'startswith').some((one) => between(text, start, end).startsWith(one)),
  )
  .add('endswith', AFFIX, (text, affix, start, end) =>
    affixes(affix, 'endswith').some((one) => between(text, start, end).endsWith(one)),
  )
  .add('find', SEARCH, (text, part, start, end) => find(text, part, start, end, false))
  .add('rfind', SEARCH, (text, part, start, end) => find(text, part, start, end, true))
  .add('index', SEARCH, (text, part, start, end) => mustFind(find(text, part, start, end, false), part))
  .add('rindex', SEARCH, (text, part, start, end) => mustFind(find(text, part, start, end, true), part))
  .add('count', SEARCH, (text, part, start, end) => {
    const searched = between(text, start, end);
    return BigInt(part === '' ? codePoints(searched).length + 1 : searched.split(part).length - 1);
  })
  .add('center', JUSTIFY, center)
  .add('ljust', JUSTIFY, (text, width, fill) => pad(text, width, fill ?? ' ', '<'))
  .add('rjust', JUSTIFY, (text, width, fill) => pad(text, width, fill ?? ' ', '>'))
  .add('zfill', ['width: int'], (text, width) => {
    const sign = /^[-+]?/.exec(text)?.[0] ?? '';
    return sign + pad(text.slice(sign.length), width - sign.length, '0', '>');
  })
  .add('expandtabs', ['tabsize?: int'], (text, size) => expandTabs(text, size ?? 8))
  .add('translate', ['table: dict'], (text, table) =>
    joinWithinLimit(text, '', (char) => {
      const found = table.get(BigInt(char.codePointAt(0) ?? 0));
      if (found === undefined) return char;
      return typeof found === 'bigint' ? String.fromCodePoint(Number(found)) : requireText(found ?? '', 'translate');
    }),
  )
  .add('maketrans', ['from', 'to?: str', 'delete?: str'], (_, from, to, deleted) => translationTable(from, to, deleted))
  .add('islower', [], isLower)
  .add('isupper', [], isUpper)
  .add('istitle', [], (text) => text === title(text) && text !== text.toLowerCase())
  .add('isalpha', [], (text) => /^\p{L}+$/u.test(text))
  .add('isalnum', [], (text) => /^[\p{L}\p{N}]+$/u.test(text))
  .add('isdecimal', [], (text) => /^\p{Nd}+$/u.test(text))
  .add('isdigit', [], (text) => /^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u.test(text))
  .add('isnumeric', [], (text) => /^[\p{N}零一二三四五六七八九十百千万亿]+$/u.test(text))
  .add('isspace', [], (text) => /^\s+$/.test(text))
  .add('isascii', [], (text) => /^\p{ASCII}*$/u.test(text))
  .add('isprintable', [], (text) => !/(?! )[\p{C}\p{Z}]/u.test(text))
  .add('isidentifier', [], (text) => /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(text));
