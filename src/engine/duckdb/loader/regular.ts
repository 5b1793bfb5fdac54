import type { DelimitedScan, LinesScan } from '../../loader.ts';

export type TextScan = DelimitedScan | LinesScan;

export const MAX_ROW_LENGTH = 16_000_000;

/**
 * Whether DuckDB would read the text as it is written. It takes only one kind of line end and no blank row of another
 * width, and it lets a row have too many fields if the last are empty. Its lenient mode drops text without a word.
 */
export async function isRegular(chunks: AsyncIterable<string>, scan: TextScan): Promise<boolean> {
  let row: RegExp | undefined;
  let end = '\n';
  let rest = '';
  for await (const chunk of chunks) {
    let text = rest + chunk;
    if (!row) {
      end = /^[^\r\n]*\r\n/.test(text) ? '\r\n' : '\n';
      const skipped = new RegExp(`^(?:[^"\\r\\n]*${end}){${scan.format === 'lines' ? 0 : scan.skipLines}}`).exec(text);
      if (!skipped) return false;
      text = text.slice(skipped[0].length);
      row = new RegExp(`(?:${scan.format === 'lines' ? '[^\\r\\n]*' : fieldsPattern(scan)})?${end}`, 'y');
    }
    rest = afterRows(text, row);
    if (rest.length > MAX_ROW_LENGTH) return false;
  }
  return !row || afterRows(rest + end, row) === '';
}

function afterRows(text: string, row: RegExp): string {
  let position = 0;
  while (row.test(text)) position = row.lastIndex;
  return text.slice(position);
}

function fieldsPattern({ delimiter, quote, escape, width }: DelimitedScan): string {
  const [d, q, e] = [delimiter, quote, escape].map((character) => character.replace(/[\\^$.*+?()[\]{}|-]/, '\\$&'));
  const bare = `[^${d}\\r\\n]*`;
  const quoted = `${q}[^${q}${e}]*(?:${e}[${q}${e}][^${q}${e}]*)*${q}`;
  // DuckDB overlooks a space before the quote, as in: 1, "a"
  const space = delimiter === ' ' ? '' : ' ?';
  const field = quote === '' ? bare : `(?:${space}${quoted}|(?!${space}${q})${bare})`;
  return `${field}(?:${d}${field}){${width - 1}}`;
}
