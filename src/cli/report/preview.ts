import { labelOf } from '../../compile/node.ts';
import { type Column, findColumn } from '../../engine/relation.ts';
import { cellToText, type QueryResult } from '../../engine/result.ts';
import { compareColumns } from '../../diff/columns.ts';
import type { Preview } from '../../watch/preview.ts';
import type { Printer } from './printer.ts';
import { formatTable, rowsAsText } from './table.ts';
import { count, printable, widthOf } from './text.ts';

/** A longer cell may be cut to make room for more columns. */
const ROOM_FOR_CELL = 24;
const GAP = 3;

export function printPreview(out: Printer, { node, day, before, after, sample }: Preview): void {
  const { colors } = out;
  const { added, removed, retyped } = compareColumns(before?.columns ?? after.columns, after.columns);
  const gain = after.rows - (before?.rows ?? 0);
  const change = !before ? 'new' : gain === 0 ? 'as many as before' : `${gain > 0 ? '+' : ''}${gain}`;
  const shown = narrowed(sample, [...added, ...retyped], out.width);
  const lines = [
    `${colors.bold(printable(labelOf(node)))}: ${count(after.rows, 'row')}${day ? ` for ${day}` : ''} (${change}), ${count(after.columns.length, 'column')}` +
      (shown.columns.length < sample.columns.length ? colors.dim(` (${shown.columns.length} shown)`) : ''),
    ...added.map(({ name, type }) => colors.green(printable(`  + ${name} ${type}`))),
    ...removed.map(({ name }) => colors.red(printable(`  - ${name}`))),
    ...retyped.map(({ name, was, type }) => colors.yellow(printable(`  ~ ${name} ${was} → ${type}`))),
  ];
  if (sample.rows.length > 0) lines.push(formatTable(shown, colors, out.width));
  if (before && node.storage.kind === 'batches' && node.config.full_refresh !== true) {
    lines.push(
      colors.dim(`Earlier batches stay as they are. To rebuild them: wh run --select ${labelOf(node)} --full-refresh`),
    );
  }
  out.info(out.json ? '' : `\n${lines.join('\n')}`, 'preview', {
    node: node.id,
    day,
    rows: after.rows,
    rows_before: before?.rows,
    added,
    removed,
    retyped,
    sample: rowsAsText(sample),
  });
}

/** As many columns as fit in `width`: those that changed, and then from the left. */
function narrowed({ columns, rows }: QueryResult, changed: readonly Column[], width: number): QueryResult {
  const candidates = columns.map(({ name }, index) => ({
    index,
    hasChanged: findColumn(changed, name) !== undefined,
    room:
      GAP +
      Math.min(ROOM_FOR_CELL, Math.max(widthOf(name), ...rows.map((row) => widthOf(cellToText(row[index] ?? null))))),
  }));
  const kept = new Set<number>();
  let used = -GAP;
  for (const { index, room } of candidates.sort((a, b) => Number(b.hasChanged) - Number(a.hasChanged))) {
    used += room;
    if (used <= width || kept.size === 0) kept.add(index);
  }
  const isKept = (_: unknown, index: number): boolean => kept.has(index);
  return { columns: columns.filter(isKept), rows: rows.map((row) => row.filter(isKept)) };
}
