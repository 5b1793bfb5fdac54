import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { locate, type SourceFile } from '../../diagnostics/location.ts';

const TAG = String.raw`\{\{[^]*?\}\}|\{%[^]*?%\}`;
const PIECE = new RegExp(
  String.raw`(\{#[^]*?#\}|--[^\n]*|/\*[^]*?\*/)|${TAG}|'(?:${TAG}|[^'{]|\{(?![{%]))*'|\$\{[\w:]+\}`,
  'g',
);
const SHELL_VARIABLE = /\$\{[a-z_][\w:]*\}|(?<=^')\$[a-z_]\w*(?='$)/i;
const DAY = /^\{\{-?\s*run_date\s*(?:[-+]\s*\d+\s*)?-?\}\}$/;
const BEFORE_A_VALUE = /(?:[=<>(,]|\b(?:select|between|and|then|else))\s*$/i;

/** Two ways to write the day that are often valid SQL, and then give wrong rows without an error. */
export function findDaySlips(file: SourceFile): Diagnostic[] {
  if (!/\$|[^']\{\{-?\s*run_date/.test(file.text)) return [];
  return [...file.text.matchAll(PIECE)].flatMap(({ 0: piece, 1: comment, index }): Diagnostic[] => {
    const warn = (code: string, message: string, hint: string): Diagnostic[] => [
      { code, severity: 'warning', message, hint, location: locate(file, index) },
    ];
    if (DAY.test(piece) && BEFORE_A_VALUE.test(file.text.slice(Math.max(0, index - 80), index))) {
      return warn('unquoted-day', 'Without quotes, SQL reads this day as a subtraction.', `Write '${piece}'.`);
    }
    const variable = comment === undefined && !piece.startsWith('{') ? SHELL_VARIABLE.exec(piece)?.[0] : undefined;
    if (variable === undefined) return [];
    const hint = "The day is {{ run_date }}, and any other value {{ var('name') }}.";
    return warn('shell-variable', `${variable} looks like a shell variable, and wh leaves it as it is.`, hint);
  });
}
