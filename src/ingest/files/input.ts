import { relative, sep } from 'node:path';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import type { Work } from '../../engine/loader.ts';
import { readText, splitLines } from '../../engine/text-file.ts';
import type { Checks } from '../columns/checks.ts';
import { unreadableFile } from '../find-files.ts';
import { locateInput, settingsOf, type Reading } from '../reading.ts';

/** The files of one load. */
export interface Input {
  readonly reading: Reading;
  /** Those that have any content. */
  readonly paths: readonly string[];
  readonly encoding: string;
  readonly work: Work;
  readonly checks: Checks;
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

export async function* textOf({ reading, encoding, work }: Input, path: string): AsyncGenerator<string> {
  try {
    yield* readText(path, encoding, work.signal);
  } catch (error) {
    work.signal.throwIfAborted();
    const location = locateIn(reading, path);
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw unreadableFile(location.file, error);
    throw new WhError({
      code: 'wrong-encoding',
      message: `${location.file} isn't text in ${encoding}.`,
      hint: ENCODING_HINT,
      location,
    });
  }
}

/** The start of a file's text: all of it, or enough for its header and first rows. */
export async function readHead(input: Input, path: string): Promise<string> {
  for await (const text of textOf(input, path)) return text;
  return '';
}

/** The lines that `wanted` picks, in the order of the files. */
export async function* findLines(
  input: Input,
  wanted: (text: string) => boolean,
): AsyncGenerator<{ readonly text: string; readonly location: Location }> {
  for (const path of input.paths) {
    let line = 0;
    for await (const batch of splitLines(textOf(input, path))) {
      for (const text of batch) {
        line += 1;
        if (wanted(text)) yield { text, location: locateIn(input.reading, path, line) };
      }
    }
  }
}

export async function firstLine(input: Input, wanted: (text: string) => boolean): Promise<Location | undefined> {
  for await (const { location } of findLines(input, wanted)) return location;
  return undefined;
}

/** A select of text columns that has no rows, for a day whose files are empty. */
export function noRows(columns: readonly string[]): string {
  return `select ${columns.map((name) => `cast(null as string) as ${name}`).join(', ')} where false`;
}
