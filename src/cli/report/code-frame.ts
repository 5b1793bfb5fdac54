import type picocolors from 'picocolors';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { formatLocation, type Location } from '../../diagnostics/location.ts';
import { printable, widthOf } from './text.ts';

type Colors = ReturnType<typeof picocolors.createColors>;

/** How much of a long line is shown on each side of the fault. */
const REACH = 80;

export function formatDiagnostic(
  { code, message, hint, location, notes = [], severity = 'error' }: Diagnostic,
  colors: Colors,
): string {
  const label = colors.bold((severity === 'error' ? colors.red : colors.yellow)(severity));
  const place = location ? `${colors.bold(formatLocation(location))}: ` : '';
  const [headline = '', ...rest] = message.trimEnd().replaceAll('\n\t', '\n  ').split('\n').map(printable);
  return [
    `${place}${label}: ${headline} ${colors.dim(`[${code}]`)}`,
    ...rest.map((line) => `  ${line}`),
    ...(location ? codeFrame(location, colors) : []),
    ...notes.map((note) => `  ${printable(note)}`),
    ...(hint === undefined ? [] : [`  ${colors.cyan('hint')}: ${hint}`]),
  ].join('\n');
}

function codeFrame({ line, column, excerpt = [] }: Location, colors: Colors): string[] {
  if (line === undefined || excerpt.length === 0) return [];
  const at = (column ?? 1) - 1;
  const start = Math.max(0, at - REACH);
  const gutter = (label: string): string => colors.dim(`  ${label.padStart(String(line).length)} |`);
  const visible = (text: string, end: number): string => printable(text.slice(start, end).replaceAll('\t', '    '));
  const lines = excerpt.map(
    (text, index) =>
      `${gutter(String(line - excerpt.length + 1 + index))} ${visible(text, Math.max(at, REACH) + REACH)}`,
  );
  if (column === undefined) return lines;
  return [...lines, `${gutter('')} ${' '.repeat(widthOf(visible(excerpt.at(-1) ?? '', at)))}${colors.red('^')}`];
}
