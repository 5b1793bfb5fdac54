import { parse } from 'csv-parse/sync';
import { WhError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { csvOptions, isBlankRecord, LINE_END, type CsvStyle } from '../../engine/text-file.ts';
import { declaredColumns, guessesTypes } from '../columns/names.ts';
import { settingsOf, type Reading } from '../reading.ts';
import { locateIn, readHead, type Input } from './input.ts';

export type DelimitedFormat = 'csv' | 'tsv' | 'hive';

/** How one delimited file is laid out. */
export interface Layout extends CsvStyle {
  readonly skipLines: number;
  readonly header: boolean;
  /** As they are written; empty for a column without one. */
  readonly names: readonly string[];
}

type Sample = readonly (readonly string[])[];

const DELIMITERS = [',', ';', '\t', '|'];
const USUAL_DELIMITER = { csv: ',', tsv: '\t', hive: '\x01' };
const SAMPLE_LINES = 8;
const TITLE_HINT =
  'If there is a title above the header, set skip_rows to the number of lines that come before the header.';

/** Undefined for a file that has nothing but blank lines. */
export async function readLayout(input: Input, path: string, format: DelimitedFormat): Promise<Layout | undefined> {
  const { reading } = input;
  const settings = settingsOf(reading.node);
  const quote = settings.quote ?? (format === 'hive' ? '' : '"');
  const head = await readHead(input, path);
  const isBackslashed = guessesTypes(reading) && /\\"[^,\r\n]/.test(head) && !head.includes('""');
  const escape = quote && (settings.escape ?? (isBackslashed ? '\\' : quote));
  const lines = head.split(LINE_END, (settings.skip_rows ?? 0) + 1000);
  // Excel's way to name the delimiter.
  const announced = /^sep=(.)$/.exec(lines[0] ?? '')?.[1];
  const stated =
    settings.delimiter ??
    announced ??
    (format === 'hive' || guessesTypes(reading) ? USUAL_DELIMITER[format] : undefined);
  const first = settings.skip_rows ?? (announced ? 1 : 0);

  if (!(settings.header ?? format !== 'hive')) {
    const delimiter = stated ?? USUAL_DELIMITER[format];
    return { delimiter, quote, escape, skipLines: first, header: false, names: namesWithoutHeader(input, path) };
  }
  const skipLines = lines.findIndex((line, index) => index >= first && /[^\s,;|"]/.test(line));
  if (skipLines === -1) return undefined;

  const fail = (diagnostic: Diagnostic): never => {
    throw new WhError({ ...diagnostic, location: locateIn(reading, path, skipLines + 1) });
  };
  const text = lines.slice(skipLines, skipLines + 100).join('\n');
  const sampleOf = (delimiter: string): Sample => sample(text, { delimiter, quote, escape });
  const delimiter = stated ?? chooseDelimiter(lines[skipLines] ?? '', sampleOf, fail) ?? USUAL_DELIMITER[format];
  const [names, ...rows] = sampleOf(delimiter);
  if (!names)
    return fail({ code: 'misplaced-quote', message: 'A quote in the header is never closed.', hint: TITLE_HINT });
  const doubt = doubtAboutHeader(reading, names, rows) ?? (stated ? undefined : doubtAboutOneColumn(names, rows));
  return doubt ? fail(doubt) : { delimiter, quote, escape, skipLines, header: true, names };
}

/** The first records that aren't blank. One that the end of the text cuts short is left out. */
function sample(text: string, style: CsvStyle): Sample {
  const options = { ...csvOptions(style), skip_empty_lines: true, skip_records_with_error: true, to: SAMPLE_LINES };
  const records: string[][] = parse(text, options);
  return records.filter((fields) => !isBlankRecord(fields));
}

/** The one that splits the header. Of several, the one that splits the first rows in the same way. */
function chooseDelimiter(
  header: string,
  sampleOf: (delimiter: string) => Sample,
  fail: (diagnostic: Diagnostic) => never,
): string | undefined {
  const unquoted = header.replace(/"[^"]*"/g, '');
  const present = DELIMITERS.filter((delimiter) => unquoted.includes(delimiter));
  if (present.length <= 1)
    return present[0] ?? DELIMITERS.find((delimiter) => (sampleOf(delimiter)[0]?.length ?? 0) > 1);
  const [even, ...others] = present.filter(
    (delimiter) => new Set(sampleOf(delimiter).map((row) => row.length)).size === 1,
  );
  if (even !== undefined && others.length === 0) return even;
  return fail({
    code: 'ambiguous-delimiter',
    message: `The header could be separated by ${present.map((delimiter) => JSON.stringify(delimiter)).join(' or by ')}.`,
    hint: `Set delimiter. ${TITLE_HINT}`,
  });
}

function namesWithoutHeader({ reading }: Input, path: string): string[] {
  const names = declaredColumns(reading).map(({ name }) => name);
  if (names.length > 0) return names;
  throw new WhError({
    code: 'no-columns',
    message: 'This file has no header, so nothing names its columns.',
    hint: 'List them under columns, in the order of the fields.',
    location: locateIn(reading, path),
  });
}

/** A first line that is a title or a row would otherwise become the names of the columns. `header: true` trusts it. */
function doubtAboutHeader(reading: Reading, names: readonly string[], rows: Sample): Diagnostic | undefined {
  if (settingsOf(reading.node).header || guessesTypes(reading)) return undefined;
  const filled = (fields: readonly string[]): number => fields.filter((field) => field.trim() !== '').length;
  const [first = ''] = names;
  const widest = Math.max(0, ...rows.map(filled));
  if (first !== '' && names.length > 1 && filled(names) * 2 <= widest) {
    return {
      code: 'doubtful-header',
      message: `The first line, which starts with ${JSON.stringify(first)}, names too few of the columns to be the header.`,
      hint: `${TITLE_HINT} If it is the header, set header: true.`,
    };
  }
  if (!/^\s*-?\d[\d.:/ -]*$/.test(first)) return undefined;
  return {
    code: 'doubtful-header',
    message: `The first line starts with ${JSON.stringify(first)}, which looks like a value and not like the name of a column.`,
    hint: 'If the file has no header, set header: false and declare its columns. If this is the header, set header: true.',
  };
}

/** Under a title, a whole table would pass for one column. */
function doubtAboutOneColumn(names: readonly string[], rows: Sample): Diagnostic | undefined {
  const last = rows.slice(-2).map((fields) => fields.join(','));
  const hidden = DELIMITERS.find((delimiter) => last.length === 2 && last.every((line) => line.includes(delimiter)));
  const isQuotedComma = hidden === ',' && rows.every((fields) => fields.length === 1);
  if (names.length > 1 || hidden === undefined || isQuotedComma) return undefined;
  return {
    code: 'doubtful-header',
    message: `The first line, ${JSON.stringify(names[0])}, is one field, but the lines below are separated by ${JSON.stringify(hidden)}.`,
    hint: `${TITLE_HINT} If the file has one column, set delimiter to a character that it doesn't hold.`,
  };
}
