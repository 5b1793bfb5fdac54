import { labelOf, type Node } from '../../compile/node.ts';
import { type Cell, cellToJson, cellToText, type QueryResult } from '../../engine/result.ts';
import type { Colors } from './printer.ts';
import { pad, printable, shorten, widthOf } from './text.ts';

const WIDEST_CELL = 60;
const NARROWEST_CELL = 8;
const GAP = ' │ ';
const NUMBERS = new Set(['integer', 'decimal', 'float']);

/** Long cells are cut only to fit a terminal of that `width`. */
export function formatTable({ columns, rows }: QueryResult, colors: Colors, width = Infinity): string {
  const header = columns.map(({ name }) => printable(name));
  const body = rows.map((row) => row.map((cell) => printable(cellToText(cell))));
  const natural = header.map((name, index) =>
    body.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), widthOf(name)),
  );
  const widths = fit(natural, width);
  const line = (texts: readonly string[], paint: (text: string, index: number) => string): string => {
    const cells = texts.map((text, index) => {
      const room = widths[index] ?? 0;
      const isNumber = NUMBERS.has(columns[index]?.family ?? 'text');
      return paint(pad(shorten(text, room), room, isNumber ? 'left' : 'right'), index);
    });
    return cells.join(colors.dim(GAP)).trimEnd();
  };
  return [
    line(header, (text) => colors.bold(text)),
    colors.dim(widths.map((room) => '─'.repeat(room)).join('─┼─')),
    ...body.map((texts, row) => line(texts, (text, index) => (rows[row]?.[index] === null ? colors.dim(text) : text))),
  ].join('\n');
}

function fit(natural: readonly number[], width: number): readonly number[] {
  const capped = (cap: number): number[] => natural.map((each) => Math.min(each, cap));
  const fits = (widths: readonly number[]): boolean =>
    widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length) <= width;
  if (fits(natural)) return natural;
  let cap = WIDEST_CELL;
  while (cap > NARROWEST_CELL && !fits(capped(cap))) cap--;
  return capped(cap);
}

/** A JSON array of objects, one on each line. A name that occurs again gets a number, since keys can't repeat. */
export function formatJsonRows({ columns, rows }: QueryResult): string {
  const taken = new Set<string>();
  for (const { name } of columns) {
    let key = name;
    for (let number = 1; taken.has(key); number++) key = `${name}_${number}`;
    taken.add(key);
  }
  const keys = [...taken];
  const objects = rows.map((row) => cellToJson(new Map(keys.map((key, index) => [key, row[index] ?? null]))));
  return objects.length === 0 ? '[]' : `[\n${objects.map((object) => `  ${object}`).join(',\n')}\n]`;
}

/** For an event of `--log-format json`. */
export function rowsAsText({ columns, rows }: QueryResult): Record<string, string | null>[] {
  const textOf = (cell: Cell = null): string | null => (cell === null ? null : cellToText(cell));
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, textOf(row[index])])));
}

/** The width of a column of these nodes' names. */
export function widestLabel(lines: readonly { readonly node: Node }[]): number {
  return lines.reduce((widest, { node }) => Math.max(widest, widthOf(labelOf(node))), 0);
}
