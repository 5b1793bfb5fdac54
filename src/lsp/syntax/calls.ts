import escapeRegExp from 'escape-string-regexp';
import type { Reference } from '../../compile/node.ts';
import type { SourceFile } from '../../diagnostics/location.ts';
import type { Range } from '../../sql/index.ts';
import { contains, tagsIn } from './tags.ts';

export interface Word extends Range {
  readonly text: string;
}

/** A call as it is written, whether or not it would run. */
export interface WrittenCall {
  /** With its package, if it has one. */
  readonly callee: Word;
  /** The contents of the string literals that its arguments start with. */
  readonly strings: readonly Word[];
  readonly version: string | undefined;
  /** Whether it is the head of a macro or a generic test. */
  readonly defines: 'macro' | 'test' | undefined;
}

const CALLEE = /(?<![\w.])(?:(macro|test)\s+)?([a-z_]\w*(?:\.\w+)*)\s*\(/dgi;
/** In YAML a quote may be doubled or escaped. */
const LEADING_STRING = /\s*(?:(?:source_name|table_name)\s*=\s*)?(''(?=\w)|\\?['"])([^'"\\\n]*)\1\s*,?/dy;
const VERSION = /\s*v(?:ersion)?\s*=\s*['"]?([\w.]+)/y;
/** YAML and Python have these outside of any tag. */
const BARE = /^(?:dbt\.)?(?:ref|source)$|^var$/;

export function writtenCalls({ path, text }: SourceFile): WrittenCall[] {
  const tags = tagsIn(text);
  const hasBareCalls = /\.(?:ya?ml|py)$/i.test(path);
  return [...text.matchAll(CALLEE)].flatMap((match): WrittenCall[] => {
    const callee = wordOf(match, 2);
    const tag = tags.find((each) => contains(each, callee.start));
    if (tag ? tag.opener === '{#' : !hasBareCalls || !BARE.test(callee.text)) return [];
    const strings: Word[] = [];
    let at = match.index + match[0].length;
    for (let found = matchAt(LEADING_STRING, text, at); found; found = matchAt(LEADING_STRING, text, at)) {
      strings.push(wordOf(found, 2));
      at += found[0].length;
    }
    const defines = match[1] as WrittenCall['defines'];
    return [{ callee, strings, version: matchAt(VERSION, text, at)?.[1], defines }];
  });
}

/** For a call of `ref` or `source`, what it names, and the string that holds the name. */
export function referenceOf({ callee, strings, version }: WrittenCall): (Reference & { word: Word }) | undefined {
  const [first, second] = strings;
  const kind = /^(?:builtins\.|dbt\.)?(ref|source)$/.exec(callee.text)?.[1];
  if (!first || kind === undefined) return undefined;
  if (kind === 'source') return second && { sourceName: first.text, name: second.text, word: second };
  const word = second ?? first;
  return { name: word.text, packageName: second && first.text, version, word };
}

/** Each place within `range` where the name stands as a whole word, in any letter case. */
export function occurrencesOf(
  name: string,
  text: string,
  { start, end }: Range = { start: 0, end: text.length },
): Word[] {
  const pattern = new RegExp(String.raw`(?<![\p{L}\p{N}_])${escapeRegExp(name)}(?![\p{L}\p{N}_])`, 'giu');
  return [...text.slice(start, end).matchAll(pattern)].map(({ 0: found, index }) => ({
    text: found,
    start: start + index,
    end: start + index + found.length,
  }));
}

function matchAt(sticky: RegExp, text: string, offset: number): RegExpExecArray | null {
  sticky.lastIndex = offset;
  return sticky.exec(text);
}

function wordOf(match: RegExpExecArray, group: number): Word {
  const [start = 0, end = 0] = match.indices?.[group] ?? [];
  return { text: match[group] ?? '', start, end };
}
