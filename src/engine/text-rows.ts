import { isBlankRecord, readRecords } from './csv-records.ts';
import type { Loader, TextRow, TextScan, Work } from './loader.ts';
import { readText, splitLines } from './text-file.ts';

/** Small enough for its rows to be collected while they are young. */
const BATCH_CHARACTERS = 200_000;

export async function* inBatches(rows: AsyncIterable<TextRow>): AsyncGenerator<TextRow[]> {
  let [batch, size] = [[] as TextRow[], 0];
  for await (const row of rows) {
    batch.push(row);
    for (const value of row) size += (value?.length ?? 0) + 4;
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

/** Does the work of `scanFiles` in this process, for files that the engine would misread or can't reach. */
export async function scanHere(scanRows: Loader['scanRows'], scan: TextScan, work: Work): Promise<string> {
  if (scan.format === 'delimited') return scanRows(inBatches(fieldsOf(scan, work)), scan.width, work);
  return `select c0 as line from (${await scanRows(linesOf(scan, work), 1, work)}) as lines`;
}

async function* linesOf({ paths, encoding }: TextScan, { signal }: Work): AsyncGenerator<TextRow[]> {
  for (const path of paths)
    for await (const lines of splitLines(readText(path, encoding, signal))) yield lines.map((line) => [line]);
}

async function* fieldsOf(scan: TextScan & { format: 'delimited' }, { signal }: Work): AsyncGenerator<TextRow> {
  for (const path of scan.paths) {
    let isHeader = scan.header;
    for await (const { fields, line } of readRecords(readText(path, scan.encoding, signal), scan)) {
      const fits = fields.length === scan.width;
      if (!fits && !isBlankRecord(fields))
        throw new Error(`The row on line ${line} of ${path} has ${fields.length} fields.`);
      if (fits && !isHeader) yield fields.map((field) => field || null);
      isHeader = false;
    }
  }
}
