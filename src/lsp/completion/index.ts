import type * as lsp from 'vscode-languageserver';
import { rangeOf, type Cursor } from '../places.ts';
import { callContextOf, openTagAt } from '../syntax/tags.ts';
import { isYaml } from '../syntax/yaml.ts';
import type { ProjectView } from '../view.ts';
import { completeSql } from './sql.ts';
import { completeArgument, completeName } from './template.ts';
import { completeYaml } from './yaml.ts';

export const TRIGGER_CHARACTERS = ['.', "'", '"', '('];

/** All that may stand at the cursor. The editor narrows it down by what is typed. */
export async function completionsAt(view: ProjectView, cursor: Cursor): Promise<lsp.CompletionItem[]> {
  const { file, offset } = cursor;
  const typed = /[\p{L}\p{N}_]*$/u.exec(file.text.slice(Math.max(0, offset - 200), offset))?.[0] ?? '';
  const range = rangeOf(file, { start: offset - typed.length, end: offset });
  const items = await itemsAt(view, { file, offset: offset - typed.length });
  return items.map(({ insertText, ...item }) => ({ ...item, textEdit: { range, newText: insertText ?? item.label } }));
}

/** The cursor is at the start of the word that is being typed. */
async function itemsAt(view: ProjectView, cursor: Cursor): Promise<lsp.CompletionItem[]> {
  const { text } = cursor.file;
  const line = text.slice(text.lastIndexOf('\n', cursor.offset - 1) + 1, cursor.offset);
  const tag = openTagAt(text, cursor.offset);
  if (tag?.opener === '{#') return [];
  if (!tag && isYaml(cursor.file)) {
    const bareCall = /\b(?:ref|source|var)\([^()]*$/.exec(line)?.[0];
    return bareCall
      ? ((await completeArgument(view, cursor, callContextOf(bareCall))) ?? [])
      : completeYaml(view, cursor, line);
  }
  if (!tag) return /\.sql$/i.test(cursor.file.path) ? completeSql(view, cursor, line) : [];

  const outer = callContextOf(text.slice(tag.start + 2, cursor.offset));
  // A hook is a template inside a string.
  const inner = outer.openString === undefined ? undefined : openTagAt(outer.openString, Infinity);
  const call = inner ? callContextOf(outer.openString?.slice(inner.start + 2) ?? '') : outer;
  const ofArgument = await completeArgument(view, cursor, call);
  if (ofArgument) return ofArgument;
  // A string that a macro is given is most often SQL.
  return call.openString === undefined ? completeName(view, cursor, line) : completeSql(view, cursor, call.openString);
}
