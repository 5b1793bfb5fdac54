import { statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import type { Work } from '../../engine/loader.ts';
import { MisplacedQuote } from '../../engine/csv-records.ts';
import { kindOfFile, readRange } from '../../engine/file-kind.ts';
import {
  CHUNK_BYTES,
  encodingOfFile,
  OverlongRow,
  readText,
  splitLines,
  UndecodableText,
} from '../../engine/text-file.ts';
import type { Checks } from '../columns/checks.ts';
import type { ColumnNames } from '../columns/names.ts';
import { unreadableFile } from '../find-files.ts';
import { locateInput, settingsOf, type Reading } from '../reading.ts';
import type { FolderColumn } from './folders.ts';

/** The files of one load. */
export interface Input {
  readonly reading: Reading;
  /** Those that have any content. */
  readonly paths: readonly string[];
  /** Whether they are large enough for a look at a sample to pay. */
  readonly isLarge: boolean;
  readonly encoding: string;
  readonly work: Work;
  readonly checks: Checks;
  readonly names: ColumnNames;
  /** The columns in the names of a file's folders, called as `names` has it. */
  foldersOf(path: string): readonly FolderColumn[];
}

export function locateIn({ project }: Reading, path: string, line?: number): Location {
  const inside = relative(project.root, path);
  return { file: (inside.startsWith('..') ? path : inside).replaceAll(sep, '/'), line };
}

export function encodingOf({ node }: Reading): string {
  const { encoding = 'utf-8' } = settingsOf(node);
  try {
    return new TextDecoder(encoding).encoding;
  } catch {
    throw new WhError({
      code: 'bad-setting',
      message: `"${encoding}" isn't an encoding that wh knows.`,
      hint: 'Use a name such as utf-8, utf-16, utf-16be, gbk, big5, shift_jis or windows-1252.',
      location: locateInput(node, 'encoding'),
    });
  }
}

const ENCODING_HINT = 'Set encoding to what it was saved in, such as gbk, utf-16 or windows-1252, or save it as UTF-8.';

/** What is read from a file, or else why it can't be read, in the user's terms. */
export async function* explained<T>(input: Input, path: string, items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    input.work.signal.throwIfAborted();
    throw error instanceof WhError ? error : await faultOf(input, path, error);
  }
}

async function faultOf(input: Input, path: string, error: unknown): Promise<WhError> {
  const { reading, encoding, work } = input;
  const location = locateIn(reading, path);
  if (error instanceof MisplacedQuote) {
    const hint = String.raw`Correct the row. If the file writes an inner quote as \", set escape: '\'. If quotes are ordinary characters in it, set quote: ''.`;
    return new WhError({
      code: 'misplaced-quote',
      message: error.message,
      hint,
      location: { ...location, line: error.line },
    });
  }
  if (error instanceof OverlongRow) {
    const line = error.line ?? (await linesBeforeFault(input, path)) + 1;
    const hint = 'Look for missing line ends, or for a quote or a bracket that is never closed.';
    return new WhError({ code: 'too-large', message: error.message, hint, location: { ...location, line } });
  }
  if (!(error instanceof UndecodableText)) return unreadableFile(location.file, error);
  const message = `${location.file} isn't text in ${await encodingOfFile(path, encoding, work.signal)}.`;
  return new WhError({ code: 'wrong-encoding', message, hint: ENCODING_HINT, location });
}

async function linesBeforeFault({ encoding, work }: Input, path: string): Promise<number> {
  let count = 0;
  try {
    for await (const lines of splitLines(readText(path, encoding, work.signal))) count += lines.length;
  } catch {
    // It is the fault whose place is wanted.
  }
  return count;
}

export function textOf(input: Input, path: string): AsyncGenerator<string> {
  return explained(input, path, readText(path, input.encoding, input.work.signal));
}

/** The start of a file's text: all of it, or enough for its header and first rows. */
export async function readHead(input: Input, path: string): Promise<string> {
  for await (const text of textOf(input, path)) return text;
  return '';
}

const TAIL_LENGTH = 1 << 16;

/** The end of the text of a file that starts with `head`. */
export async function readTail(input: Input, path: string, head: string): Promise<string> {
  const { size } = statSync(path);
  if (kindOfFile(path) === 'text') {
    if (size <= CHUNK_BYTES) return head.slice(-TAIL_LENGTH);
    const isUtf8 = (await encodingOfFile(path, input.encoding, input.work.signal)) === 'utf-8';
    if (isUtf8) return readRange(path, size - TAIL_LENGTH, TAIL_LENGTH).toString();
  }
  let tail = '';
  for await (const text of textOf(input, path)) tail = (tail + text.slice(-TAIL_LENGTH)).slice(-TAIL_LENGTH);
  return tail;
}

export interface Line {
  readonly text: string;
  /** Its number. */
  readonly line: number;
}

/** A way to cut a file into lines, which it gives in batches. */
type Cut = (input: Input, path: string) => AsyncIterable<readonly Line[]>;

export async function* linesOf(input: Input, path: string): AsyncGenerator<Line[]> {
  let line = 0;
  for await (const batch of splitLines(textOf(input, path))) yield batch.map((text) => ({ text, line: ++line }));
}

/** The lines that `wanted` picks, in the order of the files. */
export async function* findLines(
  input: Input,
  cut: Cut,
  wanted: (text: string) => boolean,
): AsyncGenerator<{ readonly text: string; readonly location: Location }> {
  for (const path of input.paths)
    for await (const batch of cut(input, path))
      for (const { text, line } of batch)
        if (wanted(text)) yield { text, location: locateIn(input.reading, path, line) };
}

export async function firstLine(
  input: Input,
  cut: Cut,
  wanted: (text: string) => boolean,
): Promise<Location | undefined> {
  for await (const { location } of findLines(input, cut, wanted)) return location;
  return undefined;
}

/** The text, or NULL where it is one of the source's words for that. */
export function withoutNullWords({ node, session }: Reading, text: string, usual: readonly string[] = []): string {
  const words = (settingsOf(node).null_values ?? usual).map((word) => session.dialect.quoteText(word));
  return words.length === 0 ? text : `case when ${text} not in (${words.join(', ')}) then ${text} end`;
}

/** A select of text columns that has no rows, for a day whose files are empty. */
export function noRows(columns: readonly string[]): string {
  return `select ${columns.map((name) => `cast(null as string) as ${name}`).join(', ')} where false`;
}
