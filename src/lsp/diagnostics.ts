import * as lsp from 'vscode-languageserver';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { redact } from '../diagnostics/secrets.ts';
import type { Range } from '../sql/index.ts';
import { fixOf, type Fix } from './fixes.ts';
import { offsetOf, rangeOf, type TextFile } from './places.ts';
import { occurrencesOf, referenceOf, writtenCalls } from './syntax/calls.ts';
import { contains, tagsIn } from './syntax/tags.ts';
import { isYaml, scalarsOf } from './syntax/yaml.ts';

/** A diagnostic as the editor gets it, with the edit that would mend it. */
export interface ShownDiagnostic {
  readonly diagnostic: lsp.Diagnostic;
  readonly fix: Fix | undefined;
}

export function shown(found: Diagnostic, file: TextFile): ShownDiagnostic {
  const { code, message, hint, notes = [], severity } = found;
  const range = extentOf(found, file);
  const { Error, Warning, Information } = lsp.DiagnosticSeverity;
  return {
    diagnostic: {
      range: rangeOf(file, range),
      severity: code === 'unchecked' ? Information : severity === 'warning' ? Warning : Error,
      code,
      source: 'wh',
      message: redact([message, ...notes, ...(hint === undefined ? [] : [hint])].join('\n')),
    },
    fix: fixOf(found, file, range),
  };
}

const TOKEN = /[\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*|'[^'\n]*'|"[^"\n]*"|\{[{%#]|\S/uy;

/** Most diagnostics have only a start. What they are about is then found from the name that their message quotes. */
function extentOf({ code, message, location }: Diagnostic, file: TextFile): Range {
  const { text } = file;
  if (location?.line === undefined || location.file !== file.path) return { start: 0, end: text.search(/\n|$/) };
  const start = offsetOf(file, location);
  if (location.end) return { start, end: offsetOf(file, location.end) };

  const names = [...message.matchAll(/"([^"]+)"/g)].map(([, name = '']) => name);
  const reach = isYaml(file) ? entryAt(file, start) : tagsIn(text).find((tag) => contains(tag, start) && tag.isClosed);
  if (code === 'unknown-source' && reach) {
    const call = writtenCalls(file).find(({ callee }) => callee.start >= start && callee.end < reach.end);
    const [first, second] = call?.strings ?? [];
    if (call && first && second && referenceOf(call)) return { start: first.start, end: second.end };
  }
  // A wrong value is quoted after its setting and a column after its table. Any other wrong name comes first.
  const ordered = code === 'invalid-setting' || code === 'unknown-column' ? names.toReversed() : names;
  const [named] = reach ? ordered.flatMap((name) => occurrencesOf(name, text, { start, end: reach.end })) : [];
  if (named) return named;
  if (reach?.start === start && !isYaml(file)) return reach;

  TOKEN.lastIndex = start;
  if (TOKEN.test(text)) return { start, end: TOKEN.lastIndex };
  // Something is missing at the end of a line or of the file, so the last thing before it is marked.
  const before = text.slice(0, start).trimEnd();
  return { start: Math.max(0, before.search(/(?:[\p{L}\p{N}_]+|\S)$/u)), end: before.length };
}

/** The key or the list entry that starts at the offset, with all that is under it. */
function entryAt(file: TextFile, offset: number): Range | undefined {
  const scalars = scalarsOf(file);
  const first = scalars.find(({ end }) => end >= offset);
  if (!first) return undefined;
  const isEntry =
    first.isKey && /-\s*\{?$|[[,]\s*\{$/.test(file.text.slice(Math.max(0, first.start - 20), first.start));
  const path = isEntry ? first.path.slice(0, -1) : first.path;
  const last = scalars.findLast((scalar) => path.every((key, at) => scalar.path[at] === key));
  return { start: offset, end: last?.end ?? first.end };
}
