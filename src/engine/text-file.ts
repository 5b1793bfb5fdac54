import { createReadStream, readFileSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { parse, type Options } from 'csv-parse';
import type { DelimitedScan } from './loader.ts';

const CHUNK_BYTES = 1 << 20;

/** The content of a file in chunks, unpacked if it is gzip. */
export async function* readBytes(path: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  const isPacked = path.endsWith('.gz');
  if (!isPacked && statSync(path).size <= CHUNK_BYTES) {
    // A stream waits for the threads that running queries occupy, which costs more than a small file does.
    yield readFileSync(path);
    return;
  }
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES, signal });
  // A failure of the pipeline surfaces in whoever iterates its last stream.
  yield* isPacked ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file;
}

/** Without a byte-order mark. Bytes that aren't in the encoding throw. */
export async function* readText(path: string, encoding: string, signal: AbortSignal): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  for await (const chunk of readBytes(path, signal)) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

export const LINE_END = /\r\n|\n|\r/;

/** Batches of whole lines, without their ends. */
export async function* splitLines(text: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of text) {
    const all = rest + chunk;
    // A final CR may be the first half of a CRLF.
    const held = all.endsWith('\r') ? '\r' : '';
    const lines = all.slice(0, all.length - held.length).split(LINE_END);
    rest = lines.pop() + held;
    yield lines;
  }
  if (rest !== '') yield [rest.replace(/\r$/, '')];
}

export type CsvStyle = Pick<DelimitedScan, 'delimiter' | 'quote' | 'escape'>;

/** Every line gives a record, whatever its width, and a quote inside an unquoted field is data. */
export function csvOptions({ delimiter, quote, escape }: CsvStyle): Options {
  return {
    delimiter,
    quote: quote || false,
    escape: escape || false,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
  };
}

export function isBlankRecord(fields: readonly string[]): boolean {
  return fields.every((field) => field.trim() === '');
}

export interface CsvRecord {
  readonly fields: readonly string[];
  /** Where it starts. */
  readonly line: number;
}

/** In the record at `line`, a quote is never closed, or is closed in the middle of its field. */
export class MisplacedQuote extends Error {
  readonly line: number;

  constructor(line: number, fault: string) {
    super(`A quote that opens in this row ${fault}.`);
    this.line = line;
  }
}

export function quoteField(field: string, { quote, escape }: CsvStyle): string {
  const escaped = escape === quote ? field : field.replaceAll(escape, escape + escape);
  return quote + escaped.replaceAll(quote, escape + quote) + quote;
}

/** The records after the skipped lines, header included. */
export async function* readRecords(
  text: AsyncIterable<string>,
  layout: CsvStyle & { readonly skipLines: number },
): AsyncGenerator<CsvRecord> {
  let line = layout.skipLines + 1;
  let isUnclosed = false;
  // Left to fail by itself, the parser would drop the records that it has read but not yet handed over.
  const parser = parse({
    ...csvOptions(layout),
    raw: true,
    skip_records_with_error: true,
    on_skip: () => void (isUnclosed = true),
  });
  const records: AsyncIterable<{ record: string[]; raw: string }> = pipeline(
    afterLines(text, layout.skipLines),
    parser,
    () => {},
  );
  for await (const { record: fields, raw } of records) {
    // The parser takes a field such as "a"b for text that begins with a quote.
    const isMisread = (field: string): boolean => field[0] === layout.quote && !raw.includes(quoteField(field, layout));
    if (fields.some(isMisread)) throw new MisplacedQuote(line, 'is closed before its field ends');
    yield { fields, line };
    line += fields.join(' ').split(LINE_END).length;
  }
  if (isUnclosed) throw new MisplacedQuote(line, 'is never closed');
}

/** Skips lines as plain text, because a title may have a stray quote. They lie within the first chunk. */
async function* afterLines(text: AsyncIterable<string>, count: number): AsyncGenerator<string> {
  let skipped: RegExp | undefined = new RegExp(`^(?:[^\\r\\n]*(?:${LINE_END.source})){${count}}`);
  for await (const chunk of text) {
    yield skipped ? chunk.replace(skipped, '') : chunk;
    skipped = undefined;
  }
}
