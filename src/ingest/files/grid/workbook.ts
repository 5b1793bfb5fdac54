import { readFileSync, statSync } from 'node:fs';
import type { Sheet } from 'hucre';
import { readXlsx } from 'hucre/xlsx';
import { messageOf, WhError } from '../../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../../diagnostics/suggest.ts';
import { isBlankRecord } from '../../../engine/csv-records.ts';
import type { TextRow } from '../../../engine/loader.ts';
import { checkColumnCount } from '../../columns/names.ts';
import { settingsOf } from '../../reading.ts';
import { locateIn, type Input } from '../input.ts';
import { checkCells } from './cell-checks.ts';
import { cellsAsText } from './cells.ts';
import { filledCount, type Grid, type Row } from './grid.ts';
import { declaredHeader, doubtAboutHeader, MAX_TITLE_LINES, namesWithoutHeader } from './header.ts';

/** A workbook is read into memory whole, where it takes about seventy times its size. */
const MAX_BYTES = 25_000_000;
const SAMPLE_ROWS = 7;

/** One sheet of an Excel workbook. Undefined if it is empty. */
export async function openWorkbook(input: Input, path: string): Promise<Grid | undefined> {
  const { reading } = input;
  const { header = true, skip_rows = 0, decimal_separator = '.' } = settingsOf(reading.node);
  const { sheets, dateSystem } = await readWorkbook(input, path);
  const textOf = (sheet: Sheet): TextRow[] => cellsAsText(sheet, { dateSystem, point: decimal_separator });
  const sheet = chooseSheet(input, path, sheets, textOf);
  if (!sheet) return undefined;
  checkCells(reading, path, sheet);

  const cells = textOf(sheet);
  const top = cells.findIndex((fields, index) => index >= skip_rows && !isBlankRecord(fields));
  if (top === -1) return undefined;
  const place = header ? top + (declaredHeader(input, path, cells.slice(top, top + MAX_TITLE_LINES)) ?? 0) : top;
  const used = cells.slice(place, cells.findLastIndex((fields) => !isBlankRecord(fields)) + 1);
  // A table needn't start in column A, and cells that are only formatted widen a sheet.
  const left = header
    ? used.reduce(
        (least, fields) => Math.min(least, ...[fields.findIndex(Boolean)].filter((index) => index >= 0)),
        Infinity,
      )
    : 0;
  const width = used.reduce((most, fields) => Math.max(most, fields.findLastIndex(Boolean) + 1 - left), 0);
  const location = locateIn(reading, path, place + 1);
  checkColumnCount(width, location);

  const names = header
    ? Array.from({ length: width }, (_, index) => used[0]?.[left + index] ?? '')
    : namesWithoutHeader(input, path, width);
  if (width > names.length)
    throw new WhError({
      code: 'ragged-row',
      message: `The sheet has ${width} columns, but the declared ones are ${names.length}.`,
      location,
    });
  const rows = used
    .map((fields, index): Row => ({
      fields: names.map((_, column) => fields[left + column] ?? null),
      line: place + index + 1,
    }))
    .filter(({ fields }, index) => (index > 0 || !header) && (names.length === 1 || fields.some(Boolean)));
  const sample = rows.slice(0, SAMPLE_ROWS).map(({ fields }) => fields);
  const doubt = header && doubtAboutHeader(reading, names, sample);
  if (doubt) throw new WhError({ ...doubt, location });
  async function* eachRow(): AsyncGenerator<Row> {
    yield* rows;
  }
  return {
    path,
    names,
    headerLine: header ? place + 1 : undefined,
    rows: eachRow,
    sample,
    mayHaveTotals: names.length > 1,
    scan: undefined,
    mayGroupWithPoints: sheet.rows.some((row) =>
      row.some((cell) => typeof cell === 'string' && /^-?\d{1,3}\.\d{3}$/.test(cell)),
    ),
  };
}

async function readWorkbook({ reading }: Input, path: string): ReturnType<typeof readXlsx> {
  const location = locateIn(reading, path);
  if (statSync(path).size > MAX_BYTES) {
    const message = `This workbook is larger than ${MAX_BYTES / 1e6} MB, which is the most that wh reads.`;
    throw new WhError({ code: 'too-large', message, hint: 'Save the sheet as CSV.', location });
  }
  try {
    return await readXlsx(readFileSync(path));
  } catch (error) {
    throw new WhError({
      code: 'unreadable-file',
      message: `Can't read ${location.file} as an Excel workbook: ${messageOf(error).replace(/\.$/, '')}.`,
      hint: 'Save it as .xlsx, without a password. If it is text under that name, set format: csv.',
      location,
    });
  }
}

function chooseSheet(
  input: Input,
  path: string,
  sheets: readonly Sheet[],
  textOf: (sheet: Sheet) => TextRow[],
): Sheet | undefined {
  const { reading } = input;
  const { sheet: wanted } = settingsOf(reading.node);
  const location = locateIn(reading, path);
  const listed = (some: readonly Sheet[]): string => some.map(({ name }) => `"${name}"`).join(', ');
  if (wanted !== undefined) {
    const found =
      sheets.find(({ name }) => name.toLowerCase() === String(wanted).toLowerCase()) ??
      (typeof wanted === 'number' ? sheets[wanted - 1] : undefined);
    if (found) return found;
    const hint =
      didYouMean(
        String(wanted),
        sheets.map(({ name }) => name),
      ) ?? `It has ${listed(sheets)}.`;
    throw new WhError({
      code: 'missing-sheet',
      message: `The workbook has no sheet ${JSON.stringify(wanted)}.`,
      hint,
      location,
    });
  }
  const tops = new Map(
    sheets.map((sheet) => [
      sheet,
      textOf({ ...sheet, rows: sheet.rows.slice(0, MAX_TITLE_LINES) }).filter((fields) => !isBlankRecord(fields)),
    ]),
  );
  const shown = sheets.filter(
    (sheet) => !sheet.hidden && !sheet.veryHidden && sheet.rows.some((cells) => cells.some((cell) => cell !== null)),
  );
  const fitting = shown.filter((sheet) => declaredHeader(input, path, tops.get(sheet) ?? []) !== undefined);
  // A sheet of notes, which often comes first, has its lines in one column.
  const isTable = (sheet: Sheet): boolean => tops.get(sheet)?.some((fields) => filledCount(fields) > 1) ?? false;
  const [first, ...others] =
    fitting.length > 0 ? fitting : [...shown.filter(isTable), ...shown.filter((sheet) => !isTable(sheet))];
  if (!first || others.length === 0) return first;

  const hint = 'Set sheet to the name of the one to load.';
  const headerOf = (sheet: Sheet): string => JSON.stringify(tops.get(sheet)?.[0]?.filter(Boolean));
  const alike = others.filter((sheet) => fitting.length > 0 || headerOf(sheet) === headerOf(first));
  if (alike.length > 0)
    throw new WhError({
      code: 'ambiguous-sheet',
      message: `The sheets ${listed([first, ...alike])} have the same columns.`,
      hint,
      location,
    });
  const message = `The sheet "${first.name}" was loaded, and not ${listed(others)}.`;
  reading.warn({ code: 'ambiguous-sheet', severity: 'warning', message, hint, location });
  return first;
}
