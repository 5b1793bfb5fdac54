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
  const rowBytes = Math.max(USUAL_ROW_BYTES, longestRow * 3);
  const names = Array.from({ length: width }, (_, index) => `c${index}`);
  const types = ['start', ...names].map((name) => `${name}: 'varchar'`);
  // A thread that starts in the middle of the file has to guess where a row begins, and loses one that is longer than its share.
  const isDivisible = !spansLines && longestRow * 6 < USUAL_ROW_BYTES;
  return String.raw`select ${names.join(', ')}
    from read_csv(${pathList([path])}, auto_detect = false, hive_partitioning = false, header = false,
      delim = ',', quote = '"', escape = '"', new_line = '\n', allow_quoted_nulls = false, parallel = ${isDivisible},
      max_line_size = ${rowBytes}, buffer_size = ${rowBytes * 2}, columns = {${types.join(', ')}})`;
}
