// Jinja as it stands in an editor, where a tag may be half written. Nothing here throws.
import type { Range } from '../../sql/index.ts';

export interface Tag extends Range {
  /** `{{`, `{%` or `{#`. */
  readonly opener: string;
  /** One that is never closed runs to the end of the text. */
  readonly isClosed: boolean;
}

const STRING = String.raw`'(?:\\[^]|[^'\\])*'|"(?:\\[^]|[^"\\])*"`;
const INSIDE_TAG = new RegExp(String.raw`${STRING}|['"][^]*|%\}|[{}]`, 'g');

export function tagsIn(text: string): Tag[] {
  const tags: Tag[] = [];
  const openers = /\{[{%#]/g;
  for (let found = openers.exec(text); found; found = openers.exec(text)) {
    const end = endOfTag(text, found[0], openers.lastIndex);
    tags.push({ opener: found[0], start: found.index, end: end ?? text.length, isClosed: end !== undefined });
    openers.lastIndex = end ?? text.length;
  }
  return tags;
}

function endOfTag(text: string, opener: string, from: number): number | undefined {
  if (opener === '{#') return text.includes('#}', from) ? text.indexOf('#}', from) + 2 : undefined;
  let depth = 0;
  INSIDE_TAG.lastIndex = from;
  for (let found = INSIDE_TAG.exec(text); found; found = INSIDE_TAG.exec(text)) {
    const isEnd = opener === '{%' ? found[0] === '%}' : depth <= 0 && text.startsWith('}}', found.index);
    if (isEnd) return found.index + 2;
    depth += found[0] === '{' ? 1 : found[0].endsWith('}') ? -1 : 0;
  }
  return undefined;
}

/** The tag that the cursor is in. Only the text before it counts, since what follows is often not written yet. */
export function openTagAt(text: string, offset: number): Tag | undefined {
  const last = tagsIn(text.slice(0, offset)).at(-1);
  return last?.isClosed === false ? last : undefined;
}

/** The SQL of a template at its own offsets, with a number in the place of each tag, and spaces in that of a comment. */
export function withBlankTags(text: string): string {
  return tagsIn(text).reduce(
    (sql, { opener, start, end }) =>
      sql.slice(0, start) + (opener === '{#' ? '' : ' 0').padEnd(end - start) + sql.slice(end),
    text,
  );
}

export function contains({ start, end }: Range, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** The ranges of the contents of the strings in a tag. */
export function stringsIn(text: string, { start, end }: Range): Range[] {
  return [...text.slice(start, end).matchAll(new RegExp(STRING, 'g'))].map(({ 0: found, index }) => ({
    start: start + index + 1,
    end: start + index + found.length - 1,
  }));
}

/** What stands before the cursor in an expression. */
export interface CallContext {
  /** The innermost call that is still open. */
  readonly callee: string | undefined;
  /** Its arguments so far that are strings. */
  readonly strings: readonly string[];
  /** The keyword whose value is being written. */
  readonly keyword: string | undefined;
  /** What is written so far of a string that the cursor is in. */
  readonly openString: string | undefined;
}

const TOKEN = new RegExp(String.raw`(${STRING})|['"]([^]*)|([\w.-]+)\s*(\(|=(?!=))|[(),[\]{}]`, 'g');

export function callContextOf(expression: string): CallContext {
  const open: { callee?: string; strings: string[]; keyword?: string | undefined }[] = [];
  let openString: string | undefined;
  for (const [token, string, unclosed, name = '', after] of expression.matchAll(TOKEN)) {
    const call = open.at(-1);
    openString = unclosed;
    if (string !== undefined) call?.strings.push(string.slice(1, -1));
    else if (after === '(') open.push({ callee: name, strings: [] });
    else if (after === '=' && call) call.keyword = name;
    else if ('([{'.includes(token)) open.push({ strings: [] });
    else if (')]}'.includes(token)) open.pop();
    else if (token === ',' && call) call.keyword = undefined;
  }
  const { callee, strings = [], keyword } = open.findLast((call) => call.callee !== undefined) ?? {};
  return { callee, strings, keyword, openString };
}
