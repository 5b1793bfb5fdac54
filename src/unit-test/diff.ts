import stringWidth from 'string-width';
import { cellToJson, cellToText, type Cell } from '../engine/result.ts';

type Row = readonly Cell[];

const MOST_LINES = 40;

/**
 * A table of the rows that are expected but missing (`-`) and given but unexpected (`+`), with like rows next to each
 * other. Order doesn't count and repeats do. Empty when there is no difference.
 */
export function diffRows(columns: readonly string[], expected: readonly Row[], actual: readonly Row[]): string[] {
  const changes = [
    ...without(expected, actual).map((row) => ['-', ...row.map(show)]),
    ...without(actual, expected).map((row) => ['+', ...row.map(show)]),
  ];
  if (changes.length === 0) return [];
  changes.sort(([, a = ''], [, b = '']) => a.localeCompare(b, 'en', { numeric: true }));
  const hidden = changes.length - MOST_LINES;
  return [
    ...align([[' ', ...columns], ...changes.slice(0, MOST_LINES)]),
    ...(hidden > 0 ? [`and ${hidden} more`] : []),
    '(- expected but missing, + given but not expected)',
  ];
}

function without(rows: readonly Row[], others: readonly Row[]): Row[] {
  const counts = new Map<string, number>();
  for (const key of others.map(cellToJson)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return rows.filter((row) => {
    const key = cellToJson(row);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

/** Text is quoted where it would otherwise look like another value. */
function show(cell: Cell): string {
  return typeof cell === 'string' && /^(|NULL|\s.*|.*\s)$|\n/.test(cell) ? JSON.stringify(cell) : cellToText(cell);
}

function align(lines: readonly (readonly string[])[]): string[] {
  const widthOf = (column: number): number => Math.max(...lines.map((line) => stringWidth(line[column] ?? '')));
  const padded = (text: string, column: number): string => text + ' '.repeat(widthOf(column) - stringWidth(text));
  return lines.map((line) => line.map(padded).join('  ').trimEnd());
}
