import type { Comparison } from '../../diff/compare.ts';
import type { QueryResult } from '../../engine/result.ts';
import type { Colors } from './printer.ts';
import { formatJsonRows, formatTable } from './table.ts';
import { count } from './text.ts';

interface Section {
  readonly title: string;
  readonly table: QueryResult;
}

export function hasDifferences(found: Comparison): boolean {
  const { rows } = found;
  return columnLines(found).length + rows.added + rows.removed + rows.changed > 0;
}

/** Each starts with `+`, `-` or `~`. */
export function columnLines({ columns }: Comparison): string[] {
  return [
    ...columns.added.map(({ name, type }) => `+ column ${name} ${type}`),
    ...columns.removed.map(({ name, type }) => `- column ${name} ${type}`),
    ...columns.retyped.map(({ name, type, was }) => `~ column ${name} ${was} -> ${type}`),
  ];
}

/** The sums and the samples, of which those without rows are left out. */
export function sectionsOf(found: Comparison): Section[] {
  const { samples, changedBy } = found;
  const marked = (sample: QueryResult, marks: readonly string[]): QueryResult => ({
    columns: [{ name: '', type: '', family: 'text' }, ...sample.columns],
    rows: sample.rows.map((row, index) => [marks[index % marks.length] ?? '', ...row]),
  });
  const changedColumns = Object.entries(changedBy).map(([name, times]) => `${name} in ${count(times, 'row')}`);
  return [
    { title: 'Sums', table: sumsOf(found) },
    { title: 'Added', table: marked(samples.added, ['+']) },
    { title: 'Removed', table: marked(samples.removed, ['-']) },
    { title: `Changed: ${changedColumns.join(', ')}`, table: marked(samples.changed, ['-', '+']) },
  ].filter(({ table }) => table.rows.length > 0);
}

function sumsOf({ sums = [] }: Comparison): QueryResult {
  return {
    columns: ['column', 'before', 'after'].map((name, index) => ({
      name,
      type: '',
      family: index === 0 ? 'text' : 'decimal',
    })),
    rows: sums.map(({ column, before, after }) => [column, before, after]),
  };
}

export function formatComparison(found: Comparison, colors: Colors, width: number): string {
  const { key, rows } = found;
  if (!hasDifferences(found)) return `No differences in ${count(rows.before, 'row')}.`;
  const paint = (line: string): string =>
    (line[0] === '+' ? colors.green : line[0] === '-' ? colors.red : colors.yellow)(line);
  const how =
    key.length > 0
      ? `, ${rows.changed} changed, by ${key.join(', ')}`
      : ', compared whole for want of a unique key (--key names one)';
  return [
    ...columnLines(found).map(paint),
    `${count(rows.before, 'row')} -> ${count(rows.after, 'row')}: ${rows.added} added, ${rows.removed} removed${how}.`,
    ...sectionsOf(found).flatMap(({ title, table }) => ['', colors.bold(title), formatTable(table, colors, width)]),
  ].join('\n');
}

/** `about` comes first in the object. */
export function comparisonToJson(found: Comparison, about: object = {}): string {
  const { columns, key, rows, changedBy } = found;
  const { added, removed, changed } = found.samples;
  const half = (parity: number): QueryResult => ({
    ...changed,
    rows: changed.rows.filter((_, index) => index % 2 === parity),
  });
  const samples = Object.entries({ added, removed, changed_from: half(0), changed_to: half(1) }).map(
    ([name, sample]) => `"${name}": ${formatJsonRows(sample)}`,
  );
  // The sums and samples are written apart, to keep every digit of their numbers.
  const plain = JSON.stringify({ ...about, columns, key, rows, changed_by: changedBy }).slice(0, -1);
  const sums = found.sums ? `, "sums": ${formatJsonRows(sumsOf(found))}` : '';
  return `${plain}${sums}, "samples": {${samples.join(', ')}}}`;
}
