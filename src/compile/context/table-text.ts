// How agate prints a table.
import { str, type Value } from '../../template/index.ts';

export interface Heading {
  readonly name: string;
  /** agate's name for the type. */
  readonly type: string;
}

type Rows = readonly (readonly Value[])[];

const NO_LIMITS = { rows: Infinity, columns: Infinity, width: Infinity };
const MORE = '...';

/** Text is aligned to the left and all else to the right. What the limits leave out is marked with dots. */
export function gridText(headings: readonly Heading[], rows: Rows, limits = NO_LIMITS): string {
  const clipped = (text: string): string =>
    text.length > limits.width ? text.slice(0, limits.width - MORE.length) + MORE : text;
  const lines = [headings.map(({ name }) => name), ...rows.slice(0, limits.rows)].map((row) => [
    ...row.slice(0, limits.columns).map((cell) => clipped(str(cell ?? ''))),
    ...(headings.length > limits.columns ? [MORE] : []),
  ]);
  const [head = [], ...body] = lines;
  const widths = head.map((_, index) => lines.reduce((most, line) => Math.max(most, line[index]?.length ?? 0), 0));
  const aligned = (text: string, index: number): string =>
    headings[index]?.type === 'Text' ? text.padEnd(widths[index] ?? 0) : text.padStart(widths[index] ?? 0);
  const rest = rows.length > limits.rows ? [head.map(() => MORE)] : [];
  const grid = [head, widths.map((width) => '-'.repeat(width)), ...body, ...rest];
  return grid.map((line) => `| ${line.map(aligned).join(' | ')} |`).join('\n');
}

export function csvText(rows: Rows): string {
  const field = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map((cell) => field(str(cell ?? ''))).join(',')).join('\n');
}
