import type { DelimitedScan, FileScan, LinesScan, Work } from '../../loader.ts';
import { quoteText } from '../dialect.ts';
import { pathList } from './paths.ts';
import { isPlain, writePlainCopy } from './plain-copy.ts';

/** The sniffer misreads values, and folder names would become columns. */
const AS_WRITTEN = 'auto_detect = false, hive_partitioning = false, max_line_size = 16000000, buffer_size = 16777216';

/** DuckDB lets a row have extra fields as long as they are NULL, so none may be until the row has been counted. */
const NO_NULLS = "nullstr = e'\\n', allow_quoted_nulls = false";

export async function scanFiles(scan: FileScan, work: Work): Promise<string> {
  if (scan.format === 'parquet') {
    return `select * from read_parquet(${pathList(scan.paths)}, union_by_name = true, hive_partitioning = false)`;
  }
  const plain: string[] = [];
  const copies: string[] = [];
  for (const path of scan.paths) {
    if (await isPlain(path, scan, work.signal)) plain.push(path);
    else copies.push(await writePlainCopy(path, scan, work));
  }
  const scans = [
    { ...scan, paths: plain },
    { ...scan, paths: copies, skipLines: 0 },
  ];
  return scans
    .filter(({ paths }) => paths.length > 0)
    .map((part) => (part.format === 'lines' ? selectLines(part) : selectFields(part)))
    .join(' union all ');
}

function selectLines({ paths }: LinesScan): string {
  const layout = `header = false, delim = e'\\n', quote = '', escape = ''`;
  return `select line from read_csv(${pathList(paths)}, ${AS_WRITTEN}, ${layout},
    columns = {line: 'varchar'}, force_not_null = ['line'])`;
}

function selectFields(scan: DelimitedScan): string {
  const names = Array.from({ length: scan.width }, (_, index) => `c${index}`);
  // A blank line is a row of a single column only while the empty text stands for NULL.
  const nulls = scan.width === 1 ? "force_not_null = ['c0']" : NO_NULLS;
  return `select ${names.map((name) => `nullif(${name}, '') as ${name}`).join(', ')}
    from read_csv(${pathList(scan.paths)}, ${AS_WRITTEN}, ${nulls}, skip = ${scan.skipLines},
      header = ${scan.header}, delim = ${quoteText(scan.delimiter)}, quote = ${quoteText(scan.quote)}, escape = ${quoteText(scan.escape)},
      columns = {${names.map((name) => `${name}: 'varchar'`).join(', ')}})`;
}
