import type { QueryResult } from '../../engine/result.ts';
import type { Comparison } from '../../diff/compare.ts';
import type { Colors } from './printer.ts';
import { formatJsonRows, formatTable } from './table.ts';
import { count } from './text.ts';

export function formatComparison(
  { columns, key, rows, changedBy, samples }: Comparison,
  colors: Colors,
  width: number,
): string {
  const columnLines = [
    ...columns.added.map(({ name, type }) => colors.green(`+ column ${name} ${type}`)),
    ...columns.removed.map(({ name, type }) => colors.red(`- column ${name} ${type}`)),
    ...columns.retyped.map(({ name, type, was }) => colors.yellow(`~ column ${name} ${was} -> ${type}`)),
  ];
  if (columnLines.length + rows.added + rows.removed + rows.changed === 0)
    return `No differences in ${count(rows.before, 'row')}.`;

  const how =
    key.length > 0
      ? `, ${rows.changed} changed, by ${key.join(', ')}`
      : ', compared whole for want of a unique key (--key names one)';
  const section = (title: string, sample: QueryResult, marks: readonly string[]): string[] => {
    const marked = {
      columns: [{ name: '', type: '', family: 'text' as const }, ...sample.columns],
      rows: sample.rows.map((row, index) => [marks[index % marks.length] ?? '', ...row]),
    };
    return sample.rows.length === 0 ? [] : ['', colors.bold(title), formatTable(marked, colors, width)];
  };
  const changedColumns = Object.entries(changedBy).map(([name, times]) => `${name} in ${count(times, 'row')}`);
  return [
    ...columnLines,
    `${count(rows.before, 'row')} -> ${count(rows.after, 'row')}: ${rows.added} added, ${rows.removed} removed${how}.`,
    ...section('Added', samples.added, ['+']),
    ...section('Removed', samples.removed, ['-']),
    ...section(`Changed: ${changedColumns.join(', ')}`, samples.changed, ['-', '+']),
  ].join('\n');
}

export function comparisonToJson({
  columns,
  key,
  rows,
  changedBy,
  samples: { added, removed, changed },
}: Comparison): string {
  const half = (parity: number): QueryResult => ({
    ...changed,
    rows: changed.rows.filter((_, index) => index % 2 === parity),
  });
  const samples = Object.entries({ added, removed, changed_from: half(0), changed_to: half(1) }).map(
    ([name, sample]) => `"${name}": ${formatJsonRows(sample)}`,
  );
  // The samples are written apart, to keep every digit of their numbers.
  return `${JSON.stringify({ columns, key, rows, changed_by: changedBy }).slice(0, -1)}, "samples": {${samples.join(', ')}}}`;
}
