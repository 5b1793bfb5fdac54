import { randomUUID } from 'node:crypto';
import { createWriteStream, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { DelimitedScan, Work } from '../../loader.ts';
import { isBlankRecord, quoteField, readRecords, splitLines } from '../../text-file.ts';
import type { TextScan } from './regular.ts';

const BATCH_CHARACTERS = 1 << 16;

/** Writes the text to a work file as UTF-8, and gives its path. */
export async function writeCopy(text: AsyncIterable<string>, { folder, signal }: Work): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const copy = join(folder, `${randomUUID()}.txt`);
  await pipeline(text, createWriteStream(copy), { signal });
  return copy;
}

/** The same rows as regular text, and how to scan that. A ragged row fails it. */
export function regularized(
  text: AsyncIterable<string>,
  scan: TextScan,
): { text: AsyncIterable<string>; scan: TextScan } {
  if (scan.format === 'lines') return { text: plainLines(text), scan };
  const quoted = { ...scan, quote: '"', escape: '"', delimiter: ',', skipLines: 0, header: false };
  return { text: plainRecords(text, scan, quoted), scan: quoted };
}

async function* plainLines(text: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const lines of splitLines(text)) if (lines.length > 0) yield `${lines.join('\n')}\n`;
}

/** A line end inside quotes is data, so these are rewritten record by record. */
async function* plainRecords(
  text: AsyncIterable<string>,
  from: DelimitedScan,
  to: DelimitedScan,
): AsyncGenerator<string> {
  let isHeader = from.header;
  let batch = '';
  for await (const { fields, line } of readRecords(text, from)) {
    if (fields.length !== from.width) {
      if (isBlankRecord(fields)) continue;
      throw new Error(`The row at line ${line} has ${fields.length} fields.`);
    }
    if (!isHeader) batch += `${fields.map((field) => quoteField(field, to)).join(to.delimiter)}\n`;
    isHeader = false;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
