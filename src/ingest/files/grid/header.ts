import { WhError, type Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { loosely } from '../../../engine/json-text.ts';
import type { TextRow } from '../../../engine/loader.ts';
import { declaredColumns, guessesTypes, quotedHeading } from '../../columns/names.ts';
import { settingsOf, type Reading } from '../../reading.ts';
import { locateIn, type Input } from '../input.ts';
import { filledCount } from './grid.ts';

export const TITLE_HINT =
  'If there is a title above the header, set skip_rows to the number of lines that come before the header.';

/** How far down a header is looked for. */
export const MAX_TITLE_LINES = 50;

/**
 * The place of the line that names all the declared columns, if only a title is above it: lines that each fill fewer
 * fields than it does, and so can't be rows. Undefined if the declared columns don't tell.
 */
export function declaredHeader(input: Input, path: string, lines: readonly TextRow[]): number | undefined {
  const { reading } = input;
  const { skip_rows, optional_columns = [] } = settingsOf(reading.node);
  if (skip_rows !== undefined || guessesTypes(reading)) return undefined;
  const spared = new Set([...optional_columns, ...input.foldersOf(path).map(({ name }) => name)].map(loosely));
  const wanted = declaredColumns(reading)
    .map(({ name }) => loosely(name))
    .filter((name) => !spared.has(name));
  const place = lines.findIndex((fields) =>
    wanted.every((name) => fields.some((field) => loosely(field ?? '') === name)),
  );
  const header = lines[place];
  const isTitle = (fields: TextRow): boolean => filledCount(fields) < filledCount(header ?? []);
  return wanted.length > 0 && header && lines.slice(0, place).every(isTitle) ? place : undefined;
}

/** The declared columns, less those that the file's folders give and its first row has no field for. */
export function namesWithoutHeader(input: Input, path: string, width: number | undefined): string[] {
  const names = declaredColumns(input.reading).map(({ name }) => name);
  const own = names.filter((name) => !input.foldersOf(path).some((column) => column.name === name));
  if (names.length > 0) return width === names.length || own.length === 0 ? names : own;
  throw new WhError({
    code: 'no-columns',
    message: 'This file has no header, so nothing names its columns.',
    hint: 'List them under columns, in the order of the fields.',
    location: locateIn(input.reading, path),
  });
}

/** A first line that is a title or a row would otherwise become the names of the columns. `header: true` trusts it. */
export function doubtAboutHeader(
  reading: Reading,
  names: readonly string[],
  rows: readonly TextRow[],
): Diagnostic | undefined {
  if (settingsOf(reading.node).header || guessesTypes(reading)) return undefined;
  const [first = ''] = names;
  const widest = Math.max(0, ...rows.map(filledCount));
  if (first !== '' && names.length > 1 && filledCount(names) * 2 <= widest) {
    return {
      code: 'doubtful-header',
      message: `The first line, which starts with ${quotedHeading(reading, first)}, names too few of the columns to be the header.`,
      hint: `${TITLE_HINT} If it is the header, set header: true.`,
    };
  }
  if (names.some((name, index) => index > 0 && name.trim() === '' && isNamedByFirstRow(rows, index))) {
    return {
      code: 'doubtful-header',
      message: 'The first line leaves a column of numbers without a name, and the next line seems to name it.',
      hint: `${TITLE_HINT} For a header of two lines, skip both, set header: false and declare the columns. If the first line is the header, set header: true.`,
    };
  }
  if (!/^\s*-?\d[\d.:/ -]*$/.test(first)) return undefined;
  return {
    code: 'doubtful-header',
    message: `The first line starts with ${quotedHeading(reading, first)}, which looks like a value and not like the name of a column.`,
    hint: 'If the file has no header, set header: false and declare its columns. If this is the header, set header: true.',
  };
}

/** Whether the first row has nothing but words, one of which stands above the numbers in this column. */
function isNamedByFirstRow([first = [], ...below]: readonly TextRow[], index: number): boolean {
  const isNumber = (field: string | null): boolean => /^\s*[+-]?\d[\d.,' ]*$/.test(field ?? '');
  const values = below.flatMap((fields) => fields[index] || []);
  return Boolean(first[index]?.trim()) && !first.some(isNumber) && values.length > 0 && values.every(isNumber);
}
