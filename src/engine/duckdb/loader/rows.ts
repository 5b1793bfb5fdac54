import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TextRow, Work } from '../../loader.ts';
import { pathList } from './paths.ts';

const USUAL_ROW_BYTES = 2_000_000;

/** The path of a new work file. */
export function workFile({ folder }: Work): string {
  mkdirSync(folder, { recursive: true });
  const path = join(folder, `${randomUUID()}.txt`);
  writeFileSync(path, '');
  return path;
}

/**
 * Writes the rows to a work file: a temporary table would keep them in memory, and the appender is several times
 * slower. It is CSV in which only NULL is unquoted. Every line starts with an empty field, so that none is blank.
 */
export async function scanRows(batches: AsyncIterable<readonly TextRow[]>, width: number, work: Work): Promise<string> {
  const path = workFile(work);
  let [longestRow, spansLines] = [0, false];
  const escape = (value: string): string => {
    spansLines ||= /[\r\n]/.test(value);
    return value.replaceAll('"', '""');
  };
  for await (const rows of batches) {
    let text = '';
    for (const row of rows) {
      const start = text.length;
      for (const value of row) text += value === null ? ',' : `,"${/["\r\n]/.test(value) ? escape(value) : value}"`;
      text += '\n';
      longestRow = Math.max(longestRow, text.length - start);
    }
    appendFileSync(path, text);
  }
  // A UTF-16 unit takes up to three bytes.
  return selectRows(path, width, longestRow * 3, spansLines);
}

const QUOTE = 0x22;
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;

/** Like `scanRows`, for rows that come as that CSV already. Not decoding them halves the time of an extraction. */
export async function scanCsv(chunks: AsyncIterable<Buffer>, width: number, work: Work): Promise<string> {
  const path = workFile(work);
  const seen = { longestRow: 0, openRow: 0, spansLines: false, isQuoted: false };
  for await (const bytes of chunks) {
    let { openRow, isQuoted } = seen;
    for (let index = 0; index < bytes.length; index++, openRow++) {
      const byte = bytes[index] ?? 0;
      if (byte > QUOTE) continue;
      if (byte === QUOTE) isQuoted = !isQuoted;
      else if (isQuoted) seen.spansLines ||= byte === LINE_FEED || byte === CARRIAGE_RETURN;
      else [seen.longestRow, openRow] = [Math.max(seen.longestRow, openRow), 0];
    }
    Object.assign(seen, { openRow, isQuoted });
    appendFileSync(path, bytes);
  }
  return selectRows(path, width, seen.longestRow + 1, seen.spansLines);
}

function selectRows(path: string, width: number, longestRowBytes: number, spansLines: boolean): string {
  const rowBytes = Math.max(USUAL_ROW_BYTES, longestRowBytes);
  const names = Array.from({ length: width }, (_, index) => `c${index}`);
  const types = ['start', ...names].map((name) => `${name}: 'varchar'`);
  // A thread that starts in the middle of the file has to guess where a row begins, and loses one that is longer than its share.
  const isDivisible = !spansLines && longestRowBytes * 2 < USUAL_ROW_BYTES;
  return String.raw`select ${names.join(', ')}
    from read_csv(${pathList([path])}, auto_detect = false, hive_partitioning = false, header = false,
      delim = ',', quote = '"', escape = '"', new_line = '\n', allow_quoted_nulls = false, parallel = ${isDivisible},
      max_line_size = ${rowBytes}, buffer_size = ${rowBytes * 2}, columns = {${types.join(', ')}})`;
}
