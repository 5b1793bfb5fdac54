import { randomUUID } from 'node:crypto';
import { createWriteStream, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { DelimitedScan, LinesScan, Work } from '../../loader.ts';
import { isBlankRecord, quoteField, readBytes, readRecords, readText, splitLines } from '../../text-file.ts';

// DuckDB reads UTF-8 with one kind of line end. Its lenient mode would take more, but drops text without a word.

type TextScan = DelimitedScan | LinesScan;

const CR = 0x0d;
const LF = 0x0a;
const BATCH_CHARACTERS = 1 << 16;

/** Whether DuckDB can read the file as it is. This pass is about as fast as the disk. */
export async function isPlain(path: string, scan: TextScan, signal: AbortSignal): Promise<boolean> {
  if (scan.encoding !== 'utf-8') return false;
  let endsInCrLf: boolean | undefined;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of readBytes(path, signal)) {
    const bytes = Buffer.concat([rest, chunk]);
    const lines = bytes.subarray(0, bytes.lastIndexOf(LF) + 1);
    rest = bytes.subarray(lines.length);
    if (rest.subarray(0, -1).includes(CR)) return false;
    if (lines.length === 0) continue;
    endsInCrLf ??= lines.includes(CR);
    if (endsInCrLf ? !hasOnlyCrLf(lines) : lines.includes(CR)) return false;
    if (scan.format === 'delimited' && hasLineOfSpaces(lines)) return false;
  }
  return !rest.includes(CR) && !(scan.format === 'delimited' && hasLineOfSpaces(rest));
}

function hasOnlyCrLf(lines: Buffer): boolean {
  return !/\r(?!\n)|(?<!\r)\n/.test(lines.toString('latin1'));
}

function hasLineOfSpaces(lines: Buffer): boolean {
  return /(?:^|\n)[ \t]+\r?(?:\n|$)/.test(lines.toString('latin1'));
}

/** Writes the file again as UTF-8 with LF, without the lines to skip, and gives the path of the copy. */
export async function writePlainCopy(path: string, scan: TextScan, { folder, signal }: Work): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const copy = join(folder, `${randomUUID()}.txt`);
  const text = readText(path, scan.encoding, signal);
  const isQuoted = scan.format === 'delimited' && scan.quote !== '';
  await pipeline(isQuoted ? plainRecords(text, scan) : plainLines(text, scan), createWriteStream(copy), { signal });
  return copy;
}

async function* plainLines(text: AsyncIterable<string>, scan: TextScan): AsyncGenerator<string> {
  let toSkip = scan.format === 'delimited' ? scan.skipLines : 0;
  for await (const lines of splitLines(text)) {
    const kept = lines
      .slice(toSkip)
      .filter((line) => scan.format === 'lines' || scan.width === 1 || line.trim() !== '');
    toSkip = Math.max(0, toSkip - lines.length);
    if (kept.length > 0) yield `${kept.join('\n')}\n`;
  }
}

/** A line end inside quotes is data, so these are rewritten record by record. */
async function* plainRecords(text: AsyncIterable<string>, scan: DelimitedScan): AsyncGenerator<string> {
  let batch = '';
  for await (const { fields } of readRecords(text, scan)) {
    if (fields.length !== scan.width && isBlankRecord(fields)) continue;
    batch += `${fields.map((field) => quoteField(field, scan)).join(scan.delimiter)}\n`;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
