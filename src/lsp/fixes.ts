// The edits that the hints of diagnostics describe.
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { suggestionIn } from '../diagnostics/suggest.ts';
import type { Range } from '../sql/index.ts';
import type { TextFile } from './places.ts';
import { writtenCalls } from './syntax/calls.ts';

export interface Fix extends Range {
  readonly title: string;
  readonly text: string;
}

const NAME = /^[\p{L}\p{N}_+.-]+$/u;

/** `range` is what the diagnostic marks. */
export function fixOf({ code, message, hint = '' }: Diagnostic, file: TextFile, range: Range): Fix | undefined {
  const written = file.text.slice(range.start, range.end);
  const replace = (text: string, part = range): Fix => ({
    title: `Change to ${text}`,
    text,
    start: part.start,
    end: part.end,
  });

  const suggestion = suggestionIn(hint);
  if (suggestion !== undefined && code === 'unknown-source') {
    const between = /['"].*['"]/s.exec(written)?.[0];
    return between === undefined
      ? undefined
      : { ...replace(suggestion.replace('.', between)), title: `Change to ${suggestion}` };
  }
  if (suggestion !== undefined) {
    // Of `o.amout`, only the part that the message names is wrong.
    const parts = written.split('.');
    const wrong = message.includes(`"${written}"`) ? written : parts.findLast((part) => message.includes(part));
    if (wrong === undefined || !NAME.test(wrong) || wrong === suggestion) return undefined;
    const start = range.start + written.lastIndexOf(wrong);
    return replace(suggestion, { start, end: start + wrong.length });
  }

  const source = /^That is a source: write (.+)\.$/.exec(hint)?.[1];
  const call = source && writtenCalls(file).find(({ strings }) => strings[0]?.start === range.start);
  if (call) return replace(source, { start: call.callee.start, end: file.text.indexOf(')', range.end) + 1 });

  const quoted = code === 'unquoted-day' ? /^Write (.+)\.$/.exec(hint)?.[1] : undefined;
  if (quoted !== undefined) return replace(quoted, { start: range.start, end: range.start + quoted.length - 2 });

  const plain = /^Type (.+) in its place\.$/.exec(hint)?.[1];
  if (plain !== undefined) return replace(plain, { start: range.start, end: range.start + 1 });

  const line = /^Add this line at the top of the file: (.+)$/.exec(hint)?.[1];
  if (line !== undefined) return { title: `Add ${line}`, text: `${line}\n`, start: 0, end: 0 };

  const mask = /^Mask it, as in \{\{ (\w+)\(/.exec(hint)?.[1];
  return mask === undefined ? undefined : masking(mask, file.text, range);
}

/** Only a column that is a whole item of a select list, since anywhere else a mask could change which rows are chosen. */
function masking(mask: string, text: string, { start, end }: Range): Fix | undefined {
  const column = text.slice(start, end);
  const following = /^\s*(?:(as\b)|,|from\b)/i.exec(text.slice(end));
  const startsItem = /(?:\bselect|\bdistinct|,)\s*$/i.test(text.slice(0, start));
  if (!following || !startsItem || !/^[\p{L}_][\p{L}\p{N}_.]*$/u.test(column)) return undefined;
  const alias = following[1] === undefined ? ` as ${column.split('.').at(-1)}` : '';
  return { title: `Mask it with ${mask}`, text: `{{ ${mask}('${column}') }}${alias}`, start, end };
}
