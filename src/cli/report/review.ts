import { labelOf } from '../../compile/node.ts';
import type { TableDiff } from '../../diff/environment.ts';
import { cellToText, type QueryResult } from '../../engine/result.ts';
import { columnLines, comparisonToJson, formatComparison, hasDifferences, sectionsOf } from './comparison.ts';
import type { Colors } from './printer.ts';
import { count, printable, shorten, spans } from './text.ts';

const WIDEST_CELL = 80;
const VERBS: Readonly<Record<string, string>> = { '+': 'Added', '-': 'Removed', '~': 'Retyped' };

function headline(name: string, diffs: readonly TableDiff[]): string {
  const differing = diffs.filter(({ comparison }) => hasDifferences(comparison)).length;
  return diffs.length === 0
    ? `The environment "${name}" has changed no table.`
    : `The environment "${name}" has built ${count(diffs.length, 'table')}, of which ${differing} ${differing === 1 ? 'differs' : 'differ'} from production.`;
}

function titleOf({ node, isNew, days }: TableDiff): string {
  return `${labelOf(node)}${isNew ? ' (new)' : ''}${days?.length ? `, on ${spans(days)}` : ''}`;
}

export function formatReview(name: string, diffs: readonly TableDiff[], colors: Colors, width: number): string {
  const tables = diffs.map(
    (diff) => `${colors.bold(titleOf(diff))}\n${formatComparison(diff.comparison, colors, width)}`,
  );
  return [...tables, headline(name, diffs)].join('\n\n');
}

export function reviewToJson(name: string, diffs: readonly TableDiff[]): string {
  const tables = diffs.map(({ node, isNew, days, comparison }) =>
    comparisonToJson(comparison, { node: node.id, name: labelOf(node), new: isNew, days: days ?? null }),
  );
  return `{"environment": ${JSON.stringify(name)}, "tables": [${tables.join(', ')}]}`;
}

/** A summary of all tables, and the details of each folded away, so that a long review still fits a comment's first screen. */
export function reviewToMarkdown(name: string, diffs: readonly TableDiff[]): string {
  const summary = diffs.map((diff) => {
    const { rows, columns, key } = diff.comparison;
    const reshaped = Object.entries(columns).filter(([, { length }]) => length > 0);
    const changed = key.length > 0 ? rows.changed : 'no key';
    const shape = reshaped.map(([how, { length }]) => `${length} ${how}`).join(', ');
    return [titleOf(diff), rows.before, rows.after, rows.added, rows.removed, changed, shape].map(String);
  });
  const details = diffs
    .filter(({ comparison }) => hasDifferences(comparison))
    .flatMap((diff) => [
      `<details><summary>${withoutMarkup(titleOf(diff))}</summary>`,
      columnLines(diff.comparison)
        .map((line) => `- ${VERBS[line[0] ?? '']}${withoutMarkup(line.slice(1))}`)
        .join('\n'),
      ...sectionsOf(diff.comparison).flatMap(({ title, table }) => [
        `**${withoutMarkup(title)}**`,
        resultToMarkdown(table),
      ]),
      '</details>',
    ]);
  const header = ['Table', 'Rows before', 'Rows after', 'Added', 'Removed', 'Changed', 'Columns'];
  return [withoutMarkup(headline(name, diffs)), diffs.length > 0 && markdownTable(header, summary), ...details]
    .filter(Boolean)
    .join('\n\n');
}

function resultToMarkdown({ columns, rows }: QueryResult): string {
  return markdownTable(
    columns.map(({ name }) => name),
    rows.map((row) => row.map((cell) => shorten(cellToText(cell), WIDEST_CELL))),
  );
}

function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(withoutMarkup).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** Entities are text in Markdown and HTML alike. An underscore inside a word is no markup, and stays readable. */
function withoutMarkup(text: string): string {
  const markup = /[\\`*[\]<>&|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
  return printable(text).replace(markup, (character) => `&#${character.charCodeAt(0)};`);
}
