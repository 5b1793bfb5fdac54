import { labelOf } from '../../compile/node.ts';
import { isFailure, type Outcome } from '../../run/outcome.ts';
import type { Printer } from './printer.ts';
import { formatTable, rowsAsText } from './table.ts';
import { count, duration, pad } from './text.ts';

const WORDS = { success: 'ok', pass: 'pass', warn: 'WARN', fail: 'FAIL', error: 'ERROR', skipped: 'skip' } as const;
const TINTS = { success: 'green', pass: 'green', warn: 'yellow', fail: 'red', error: 'red', skipped: 'dim' } as const;
/** Where what belongs to a line begins, past its status. */
const INDENT = ' '.repeat(7);

/** Of the columns that a run's lines share. A run without days has no column for them. */
export interface Widths {
  readonly name: number;
  readonly day: number;
}

export function printOutcome(out: Printer, outcome: Outcome, widths: Widths, testsPassed: number): void {
  const { node, day, status, rows, failures, seconds, message = '', sample, rowsFile, details } = outcome;
  const text = out.json
    ? message
    : [headline(out, outcome, widths, testsPassed), ...linesBelow(out, outcome)].join('\n');
  const event = {
    node: node.id,
    name: labelOf(node),
    day,
    status,
    rows,
    failures,
    seconds,
    sample: sample && rowsAsText(sample),
    rows_file: rowsFile,
    details,
  };
  if (isFailure(outcome)) out.failure(text, 'result', event);
  else if (status === 'warn') out.warning(text, 'result', event);
  else out.info(text, 'result', event);
}

function headline({ colors }: Printer, outcome: Outcome, widths: Widths, testsPassed: number): string {
  const { node, day = '', status, rows, failures, seconds, message } = outcome;
  const facts = [
    message,
    rows === undefined ? undefined : count(rows, 'row'),
    failures && node.kind === 'test' ? count(failures, 'failure') : undefined,
    status === 'success' && testsPassed > 0 ? `${count(testsPassed, 'test')} passed` : undefined,
    status === 'skipped' ? undefined : duration(seconds),
  ];
  return [
    colors[TINTS[status]](pad(WORDS[status], 5)),
    ...(widths.day > 0 ? [pad(day, widths.day)] : []),
    pad(labelOf(node), widths.name),
    colors.dim(facts.filter(Boolean).join(', ')),
  ].join('  ');
}

function linesBelow({ colors, width }: Printer, { details = [], sample, rowsFile }: Outcome): string[] {
  const lines = [...details];
  if (sample && sample.rows.length > 0) {
    lines.push(...formatTable(sample, colors, width - INDENT.length).split('\n'));
    if (rowsFile) lines.push(colors.dim(`The failing rows are in ${rowsFile}`));
  }
  return lines.map((line) => INDENT + line);
}
