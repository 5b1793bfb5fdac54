// Small pieces of HiveQL, and edits to the author's.
import { typeName, type HiveType } from '../hive/index.ts';
import type { Expression, Range } from '../sql/index.ts';
import { escapedString, inBackticks } from '../sql/quote.ts';

/** Those of Hive's reserved words that people name columns after. */
const RESERVED = new Set(
  `all and array as between both by case cast column cross cube current date day default distinct else end exists false
  fetch floor for from full function grant group grouping having if import in inner insert interval into is join lateral
  left like limit local map more none not null of on only or order out outer over partition percent range reduce right
  rollup row rows select set start table then time timestamp to true union update user using values when where window with`.split(
    /\s+/,
  ),
);

export function quoteName(name: string): string {
  return /^[a-z]\w*$/.test(name) && !RESERVED.has(name) ? name : inBackticks(name);
}

export const quoteText = escapedString;

export function cast(sql: string, type: HiveType): string {
  return `cast(${sql} as ${typeName(type, quoteName)})`;
}

export interface Edit extends Range {
  readonly text: string;
}

export function withEdits(text: string, edits: readonly Edit[]): string {
  // Of two edits that start at one place, an insertion goes first.
  return edits
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .reduceRight((edited, edit) => edited.slice(0, edit.start) + edit.text + edited.slice(edit.end), text);
}

/** Lines inside a string keep their place, since the spaces would be data. */
export function indented(sql: string): string {
  const token = /--.*|\/\*[^]*?\*\/|'(?:\\[^]|[^'\\])*'|"(?:\\[^]|[^"\\])*"|\n(?!\n)/g;
  return `    ${sql.replaceAll(token, (found) => (found === '\n' ? '\n    ' : found))}`;
}

export function conjunctsOf(condition: Expression | undefined): Expression[] {
  if (!condition) return [];
  return condition.kind === 'logical' && condition.operator === 'and'
    ? condition.operands.flatMap(conjunctsOf)
    : [condition];
}

/** The text of a string or a number, with its symbols. A string with escapes is not worth the trouble. */
export function literalText(node: Expression | undefined, text: string): string | undefined {
  if (node?.kind !== 'literal') return undefined;
  const written = text.slice(node.start, node.end);
  if (node.type === 'string') return written.length === node.value.length + 2 ? written.slice(1, -1) : undefined;
  return node.type === 'number' && /^\d+$/.test(node.value) ? written : undefined;
}

/** With the comments on the lines above it and at its end. */
export function queryText(text: string, query: Range): string {
  const lead = /(?:^[ \t]*--.*\n\s*)*[(\s]*$(?![^])/m.exec(text.slice(0, query.start))?.[0] ?? '';
  return dedented(lead + text.slice(query.start));
}

export function dedented(whole: string): string {
  const lines = whole.trim().split('\n');
  const margin = Math.min(
    ...whole
      .split('\n')
      .filter((line, at) => line.trim() !== '' && at > 0)
      .map((line) => line.search(/\S/)),
  );
  const hasLongString = /^[^'\n]*(?:'[^'\n]*'[^'\n]*)*'[^'\n]*$/m.test(whole.replaceAll(/--.*/g, ''));
  return hasLongString
    ? whole.trim()
    : lines.map((line, at) => (at === 0 ? line : line.slice(margin)).trimEnd()).join('\n');
}

export function withCtes(ctes: string, body: string): string {
  if (ctes === '') return body;
  return /^with\s/i.test(body) ? `${ctes},${body.slice('with'.length)}` : `${ctes}\n${body}`;
}
