import { pipeline } from 'node:stream';
import { parse, type CsvError, type Options } from 'csv-parse';
import type { DelimitedScan, TextRow } from './loader.ts';
import { LINE_END, MAX_ROW_BYTES, OverlongRow } from './text-file.ts';

export interface CsvStyle extends Pick<DelimitedScan, 'delimiter' | 'quote' | 'escape'> {
  /** Where fields have spaces that belong to the separator. */
  readonly padding?: 'before' | 'around' | undefined;
}

/** Every line gives a record, whatever its width, and a quote inside an unquoted field is data. */
export function csvOptions({ delimiter, quote, escape, padding }: CsvStyle): Options {
  return {
    delimiter,
    quote: quote || false,
    escape: escape || false,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: padding !== undefined,
    rtrim: padding === 'around',
  };
}

export function isBlankRecord(fields: TextRow): boolean {
  return fields.every((field) => !field?.trim());
}

export interface CsvRecord {
  readonly fields: readonly string[];
  /** The line on which the record starts. */
  readonly line: number;
  /** Whether not even a separator or a quote is written there. */
  readonly isBlankLine: boolean;
}

/** In the record at `line`, a quote is never closed, or is closed in the middle of its field. */
export class MisplacedQuote extends Error {
  readonly line: number;

  constructor(line: number, fault: string) {
    super(`A quote that opens in this row ${fault}.`);
    this.line = line;
  }
}

function quoteField(field: string, { quote, escape }: CsvStyle): string {
  const escaped = escape === quote ? field : field.replaceAll(escape, escape + escape);
  return quote + escaped.replaceAll(quote, escape + quote) + quote;
}

/** The records after the skipped lines, header included. */
export async function* readRecords(
  text: AsyncIterable<string>,
  layout: CsvStyle & { readonly skipLines: number },
): AsyncGenerator<CsvRecord> {
  let line = layout.skipLines + 1;
  let count = 0;
  let fault: CsvError | undefined;
  // Left to fail by itself, the parser would drop the records that it has read but not yet handed over.
  const parser = parse({
    ...csvOptions(layout),
    raw: true,
    skip_records_with_error: true,
    max_record_size: MAX_ROW_BYTES,
    on_skip: (error) => void (fault ??= error),
  });
  async function* untilFault(): AsyncGenerator<string> {
    for await (const chunk of afterLines(text, layout.skipLines)) {
      if (fault) return;
      yield chunk;
    }
  }
  const records: AsyncIterable<{ record: string[]; raw: string }> = pipeline(untilFault(), parser, () => {});
  for await (const { record: fields, raw } of records) {
    count += 1;
    if (fault && count > Number(fault['records'])) break;
    // The parser takes a field such as "a"b for text that begins with a quote.
    const isMisread = (field: string): boolean => field[0] === layout.quote && !raw.includes(quoteField(field, layout));
    if (fields.some(isMisread)) throw new MisplacedQuote(line, 'is closed before its field ends');
    yield { fields, line, isBlankLine: fields.length === 1 && raw.trim() === '' };
    line += fields.join(' ').split(LINE_END).length;
  }
  if (!fault) return;
  if (fault.code === 'CSV_MAX_RECORD_SIZE') throw new OverlongRow(line);
  throw new MisplacedQuote(
    line,
    fault.code === 'CSV_QUOTE_NOT_CLOSED' ? 'is never closed' : 'is closed before its field ends',
  );
}

/** Skips lines as plain text, because a title may have a stray quote. They lie within the first chunk. */
async function* afterLines(text: AsyncIterable<string>, count: number): AsyncGenerator<string> {
  let skipped: RegExp | undefined = new RegExp(`^(?:[^\\r\\n]*(?:${LINE_END.source})){${count}}`);
  for await (const chunk of text) {
    yield skipped ? chunk.replace(skipped, '') : chunk;
    skipped = undefined;
  }
}
