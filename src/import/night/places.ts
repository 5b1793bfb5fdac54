// Where in a shell script a statement was written. By the time Hive gets it, it has been through variables.
import type { Location } from '../../diagnostics/location.ts';
import type { ProgramCall } from '../shell/context.ts';
import { escapeRegex } from '../shell/patterns.ts';

const EXPANSION = /\$\{[^}]*\}|\$\([^)]*\)|\$\w+/;
/** A line with less text of its own than this would match anything. */
const LEAST_TEXT = 4;
/** Matching takes too long with more. */
const MOST_EXPANSIONS = 8;
/** What a line has before the string that a statement starts in. */
const OPENING = /^[^"']*["'](?=\s*(?:insert|with|from|create|drop|alter|load|msck|truncate|update|delete|select)\s)/i;

function fits(line: string, statementLine: string): boolean {
  const plain = (text: string): string => text.replaceAll(/[\\"]/g, '').trim();
  return line.split(';').some((piece) => {
    const parts = plain(piece.replace(OPENING, '')).split(EXPANSION);
    if (parts.join('').length < LEAST_TEXT || parts.length > MOST_EXPANSIONS) return false;
    return new RegExp(`^${parts.map(escapeRegex).join('.*')}$`).test(plain(statementLine));
  });
}

/** The line that the statement starts on, or else that of the call. */
export function placeInScript(statement: string, { script, location }: ProgramCall): Location {
  const [first = '', second = ''] = statement.split('\n');
  const lines = script.text.split('\n');
  const found = lines.flatMap((line, at) => (fits(line, first) ? [at] : []));
  const best = found.find((at) => fits(lines[at + 1] ?? '', second)) ?? found[0];
  return best === undefined ? location : { file: script.path, line: best + 1 };
}

/** The shell's comments above the string or the call that a statement is the first of, as SQL's. */
export function shellComments({ line = 1 }: Location, { script }: ProgramCall): string[] {
  const above = script.text.split('\n').slice(0, line - 1);
  const isLeadIn = (text: string): boolean => /^\s*(?:(?:set|use)\s.*;|\w+=(?:"|\$\(cat.*)|[^#]*\s")\s*$/i.test(text);
  const end = above.findLastIndex((text) => !isLeadIn(text)) + 1;
  const start = above.slice(0, end).findLastIndex((text) => !/^\s*#/.test(text)) + 1;
  // The comments at the top are about the whole script.
  return start === 0 ? [] : above.slice(start, end).map((text) => text.replace(/^\s*#+/, '--'));
}
