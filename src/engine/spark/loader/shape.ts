import escapeRegExp from 'escape-string-regexp';
import { isNamedAsPacked } from '../../file-kind.ts';
import type { DelimitedScan, TextScan } from '../../loader.ts';
import { encodingOfFile, readText } from '../../text-file.ts';

/** Spark would misread an `irregular` file. It can divide one with `a row to a line` among its tasks. */
export type Shape = 'a row to a line' | 'rows span lines' | 'irregular';

/** Those that Java and TextDecoder read alike, and in which a line ends as in ASCII. */
const ENCODINGS = ['utf-8', 'gbk', 'gb18030'];
/** What Java's table of GB18030 has otherwise than today's: the euro sign as one byte, and what was for private use. */
const MOVED_IN_GB18030 = /[\u1E3F\u20AC\u9FB4-\u9FBB\uE000-\uF8FF\uFE10-\uFE19]/;
const MAX_ROW_LENGTH = 1 << 22;

/** Spark drops a row of control characters as blank, and takes a NUL for a quote where there is to be none. */
// oxlint-disable-next-line no-control-regex
const MISREAD = /\0|^[ \t]*[\x01-\x08][\x01-\x09 ]*[\r\n]$/;

const BLANK_LINE = /(?:\n|\r(?!\n))(?:[ \t]*[\r\n]|[ \t]+$)/;

/** Reads the whole file, and throws on bytes that aren't in its encoding, which Spark would replace without a word. */
export async function shapeOf(path: string, scan: TextScan, signal: AbortSignal): Promise<Shape> {
  if (!isNamedAsPacked(path) || (await encodingOfFile(path, scan.encoding, signal)) !== scan.encoding)
    return 'irregular';
  const text = readText(path, scan.encoding, signal);
  if (scan.format === 'delimited') {
    return ENCODINGS.includes(scan.encoding) && scan.skipLines === 0 ? shapeOfRows(text, scan) : 'irregular';
  }
  if (scan.encoding !== 'utf-8') return 'irregular';
  while (!(await text.next()).done);
  return 'a row to a line';
}

async function shapeOfRows(chunks: AsyncIterable<string>, scan: DelimitedScan): Promise<Shape> {
  const rowPattern = strictRow(scan);
  let [spansLines, isUntidy] = [false, false];
  /** Gives what is left after the rows that the text begins with, or undefined if Spark would misread one. */
  const take = (text: string): string | undefined => {
    let length = 0;
    for (const [row] of text.matchAll(rowPattern)) {
      if (MISREAD.test(row)) return undefined;
      spansLines ||= /[\r\n][^]/.test(row);
      isUntidy ||= /\r|^[ \t]+\n/.test(row);
      length += row.length;
    }
    return text.slice(length);
  };
  let rest: string | undefined = '';
  let lastCharacter = '\n';
  for await (const chunk of chunks) {
    if (scan.encoding !== 'utf-8' && MOVED_IN_GB18030.test(chunk)) return 'irregular';
    // Spark leaves out a blank line, though in a file of one column it is a row.
    if (scan.width === 1 && BLANK_LINE.test(lastCharacter + rest + chunk)) return 'irregular';
    rest = take(rest + chunk);
    lastCharacter = rest === '' ? chunk.slice(-1) || lastCharacter : '\n';
    if (rest === undefined || rest.length > MAX_ROW_LENGTH) return 'irregular';
  }
  if (take(`${rest}\n`) !== '') return 'irregular';
  if (!spansLines) return 'a row to a line';
  // The reader for such rows changes line ends inside quotes, keeps lines of spaces, and takes a byte-order mark for data.
  return isUntidy || !scan.header ? 'irregular' : 'rows span lines';
}

/** A row and one character of its line end, in which a quote is either around a whole field or escaped inside one. */
function strictRow({ delimiter, quote, escape }: DelimitedScan): RegExp {
  if (quote === '') return /[^\r\n]*[\r\n]/gy;
  const [d, q, e] = [delimiter, quote, escape].map(escapeRegExp);
  const field = `(?:${q}[^${q}${e}]*(?:${e}[${q}${e}][^${q}${e}]*)*${q}|[^${q}${d}\\r\\n]*)`;
  return new RegExp(`${field}(?:${d}${field})*[\\r\\n]`, 'gy');
}
