import { isBlankRecord, readRecords, readText, splitLines } from '../../text-file.ts';
import { quoteText } from '../dialect.ts';
import type { Reader } from './reader.ts';
import type { TextScan } from './shape.ts';

const STATEMENT_CHARACTERS = 1 << 22;

/** Reads the files here, and sends their rows inside statements: as one text each, which is far quicker to parse. */
export async function sendFiles(reader: Reader, scan: TextScan, signal: AbortSignal): Promise<string> {
  const columns =
    scan.format === 'lines'
      ? ['fields[0] as line']
      : Array.from({ length: scan.width }, (_, index) => `nullif(fields[${index}], '') as c${index}`);
  const selectOf = (rows: readonly string[]): string => {
    const all = `from_json(${quoteText(`[${rows.join(',')}]`)}, 'array<array<string>>')`;
    return `select ${columns.join(', ')} from explode(${all}) as sent (fields)`;
  };
  const selects: string[] = [];
  let [batch, length] = [[] as string[], 0];
  for await (const fields of rowsOf(scan, signal)) {
    const row = JSON.stringify(fields);
    batch.push(row);
    length += row.length;
    if (length < STATEMENT_CHARACTERS) continue;
    selects.push(`select * from ${await reader.stage(selectOf(batch))}`);
    [batch, length] = [[], 0];
  }
  return [...selects, `select * from ${await reader.stage(selectOf(batch))}`].join(' union all ');
}

async function* rowsOf(scan: TextScan, signal: AbortSignal): AsyncGenerator<readonly string[]> {
  for (const path of scan.paths) {
    const text = readText(path, scan.encoding, signal);
    if (scan.format === 'lines') {
      for await (const lines of splitLines(text)) yield* lines.map((line) => [line]);
      continue;
    }
    let isHeader = scan.header;
    for await (const { fields, line } of readRecords(text, scan)) {
      const fits = fields.length === scan.width;
      if (!fits && !isBlankRecord(fields))
        throw new Error(`The row on line ${line} of ${path} has ${fields.length} fields.`);
      if (fits && !isHeader) yield fields;
      isHeader = false;
    }
  }
}
