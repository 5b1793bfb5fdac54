import { groupParquet } from '../../local.ts';
import type { Loader } from '../../loader.ts';
import { quoteText } from '../dialect.ts';
import { scanFiles } from './files.ts';
import { fromJson, isJsonObject, jsonFields, jsonKeys } from './json.ts';
import { extractRows } from './extract.ts';
import type { Reader } from './reader.ts';
import { sendRows } from './send.ts';

export function createLoader(reader: Reader): Loader {
  return {
    sql: { matches, parseTime, isJsonObject, fromJson },
    scanFiles: (scan, work) => scanFiles(reader, scan, work),
    scanRows: (batches, width) => sendRows(reader, batches, width),
    // Spark would take a statement for each file, so the DuckDB in this process reads their footers.
    groupParquet,
    jsonKeys: ({ lines, checked }) => jsonKeys(reader.statements, checked(lines)),
    jsonFields,
    extractRows: (extract) => extractRows(reader, extract),
  };
}

function matches(text: string, pattern: string): string {
  return `regexp_like(${text}, ${quoteText(`^(?:${pattern})\\z`)})`;
}

/** Java reads every other letter, and brackets, as part of the pattern unless they are quoted. */
function parseTime(text: string, format: string): string {
  const pattern = format.replace(/[^yMdHhmsSa]+/g, (literal) => `'${literal.replaceAll("'", "''")}'`);
  return `try_to_timestamp(${text}, ${quoteText(pattern)})`;
}
