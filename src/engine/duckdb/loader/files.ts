import type { DelimitedScan, FileScan, LinesScan, Work } from '../../loader.ts';
import { readBytes, readText } from '../../text-file.ts';
import { quoteText } from '../dialect.ts';
import { pathList } from './paths.ts';
import { regularized, writeCopy } from './plain-copy.ts';
import { MAX_ROW_LENGTH, shapeOf, type TextScan } from './regular.ts';

/** The sniffer misreads values, and folder names would become columns. */
const AS_WRITTEN = `auto_detect = false, hive_partitioning = false, max_line_size = ${MAX_ROW_LENGTH}, buffer_size = 16777216`;

export async function scanFiles(scan: FileScan, work: Work): Promise<string> {
  if (scan.format === 'parquet') {
    return `select * from read_parquet(${pathList(scan.paths)}, union_by_name = true, hive_partitioning = false)`;
  }
  const regular: string[] = [];
  const rewritten: string[] = [];
  let rewrittenScan = scan;
  // A thread that starts in the middle of a file has to guess where a row begins, and fails if it guesses wrong.
  let isDivisible = true;
  for (const path of scan.paths) {
    const text = (): AsyncIterable<string> => readText(path, scan.encoding, work.signal);
    const shape = (await hasPlainLines(path, scan, work)) ? 'a row to a line' : await shapeOf(text(), scan);
    if (shape !== 'irregular') {
      isDivisible &&= shape === 'a row to a line';
      regular.push(scan.encoding === 'utf-8' ? path : await writeCopy(text(), work));
    } else {
      const copy = regularized(text(), scan);
      rewritten.push(await writeCopy(copy.text, work));
      rewrittenScan = copy.scan;
    }
  }
  const selects = [];
  if (regular.length > 0) selects.push(select({ ...scan, paths: regular }, `${AS_WRITTEN}, parallel = ${isDivisible}`));
  // DuckDB would go by the first line end that it meets, which may be inside a value.
  if (rewritten.length > 0)
    selects.push(
      select({ ...rewrittenScan, paths: rewritten }, String.raw`${AS_WRITTEN}, parallel = false, new_line = '\n'`),
    );
  return selects.join(' union all ');
}

/** Spares the usual log a decoding. DuckDB refuses bytes that aren't UTF-8 by itself. */
async function hasPlainLines(path: string, { format, encoding }: TextScan, { signal }: Work): Promise<boolean> {
  if (format !== 'lines' || encoding !== 'utf-8') return false;
  for await (const bytes of readBytes(path, signal)) if (bytes.includes('\r')) return false;
  return true;
}

function select(scan: TextScan, options: string): string {
  return scan.format === 'lines' ? selectLines(scan, options) : selectFields(scan, options);
}

function selectLines({ paths }: LinesScan, options: string): string {
  const layout = `header = false, delim = e'\\n', quote = '', escape = ''`;
  return `select line from read_csv(${pathList(paths)}, ${options}, ${layout},
    columns = {line: 'varchar'}, force_not_null = ['line'])`;
}

function selectFields(scan: DelimitedScan, options: string): string {
  const columns = Array.from({ length: scan.width }, (_, index) => `c${index}: 'varchar'`);
  return `select * from read_csv(${pathList(scan.paths)}, ${options}, skip = ${scan.skipLines}, header = ${scan.header},
    delim = ${quoteText(scan.delimiter)}, quote = ${quoteText(scan.quote)}, escape = ${quoteText(scan.escape)},
    columns = {${columns.join(', ')}})`;
}
