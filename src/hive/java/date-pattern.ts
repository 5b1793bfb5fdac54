import { refuse } from '../refusal.ts';

/** A run of one letter of a `SimpleDateFormat`, such as `yyyy`, or the text between two. */
export type PatternPiece = { readonly letter: string; readonly count: number } | string;

export function parseDatePattern(pattern: string): PatternPiece[] {
  const pieces: PatternPiece[] = [];
  for (const [all, letter, quoted] of pattern.matchAll(/([a-zA-Z])\1*|''|'((?:[^']|'')*)'|[^]/g)) {
    if (all === "'") refuse(`The date pattern ${pattern} has a quote that is never closed.`);
    if (letter && !'GyYMLwWDdFEuaHkKhmsSzZX'.includes(letter)) {
      refuse(
        `The letter ${letter} means nothing in the date pattern ${pattern}.`,
        `Put text in quotes, as in "yyyy-MM-dd'T'HH".`,
      );
    }
    const text = (quoted ?? all).replaceAll("''", "'");
    const previous = pieces.at(-1);
    if (letter) pieces.push({ letter, count: all.length });
    else if (typeof previous === 'string') pieces[pieces.length - 1] = previous + text;
    else pieces.push(text);
  }
  return pieces;
}

/** The pieces that `strftime` and `strptime` have too. */
export const PERCENT_CODES: Readonly<Record<string, string>> = {
  yyyy: '%Y',
  MM: '%m',
  dd: '%d',
  HH: '%H',
  mm: '%M',
  ss: '%S',
};

export const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';
