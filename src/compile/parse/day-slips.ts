import type { DiagnosticCode } from '../../diagnostics/codes.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { locate, type SourceFile } from '../../diagnostics/location.ts';
import { tokenize, type SqlDialect } from '../../sql/index.ts';

const JINJA = /\{#[^]*?#\}|\{\{[^]*?\}\}|\{%[^]*?%\}/g;
const SHELL_VARIABLE = /\$\{[a-z_][\w:]*\}|(?<=^')\$[a-z_]\w*(?='$)/i;
const SHELL_VARIABLE_HERE = /\$\{[a-z_][\w:]*\}/iy;
const DAY_HERE = /\{\{-?\s*run_date\s*(?:[-+]\s*\d+\s*)?-?\}\}/y;
const BEFORE_A_VALUE = /[=<>(,]$|^(?:select|between|and|then|else)$/;

/** Two ways to write the day that are often valid SQL, and then give wrong rows without an error. */
export function findDaySlips(file: SourceFile, dialect: SqlDialect): Diagnostic[] {
  if (!/\$|[^']\{\{-?\s*run_date/.test(file.text)) return [];
  // Each tag becomes a number of its own length, so that the quotes inside it don't confuse the lexer.
  const sql = file.text.replace(JINJA, (tag) => (tag.startsWith('{#') ? ' ' : '0').repeat(tag.length));
  const tokens = tokenize(sql, dialect);
  return tokens.flatMap(({ kind, text, start, end }, index): Diagnostic[] => {
    const warn = (code: DiagnosticCode, message: string, hint: string): Diagnostic[] => [
      { code, severity: 'warning', message, hint, location: locate(file, start) },
    ];
    const day = matchAt(DAY_HERE, file.text, start);
    if (day !== undefined && BEFORE_A_VALUE.test(tokens[index - 1]?.key ?? '')) {
      return warn('unquoted-day', 'Without quotes, SQL reads this day as a subtraction.', `Write '${day}'.`);
    }
    const isQuoted = kind === 'string' || kind === 'quoted-name';
    const variable = isQuoted ? SHELL_VARIABLE.exec(text)?.[0] : matchAt(SHELL_VARIABLE_HERE, sql, end - 1);
    if (variable === undefined) return [];
    const hint = "The day is {{ run_date }}, and any other value {{ var('name') }}.";
    return warn('shell-variable', `${variable} looks like a shell variable, and wh leaves it as it is.`, hint);
  });
}

function matchAt(sticky: RegExp, text: string, offset: number): string | undefined {
  sticky.lastIndex = offset;
  return sticky.exec(text)?.[0];
}
