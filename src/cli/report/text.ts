import { createRequire } from 'node:module';
import type stringWidth from 'string-width';
import type { DaySet } from '../../calendar/day-set.ts';

let unicodeWidth: typeof stringWidth | undefined;

/** Control characters as escapes, so that a user's data can't steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) =>
    character > '\u001F' ? '\uFFFD' : JSON.stringify(character).slice(1, -1),
  );
}

/** In terminal cells, of which a Chinese character takes two. */
export function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  // Its Unicode tables take as long to load as all the rest of `wh --help`.
  unicodeWidth ??= (createRequire(import.meta.url)('string-width') as { default: typeof stringWidth }).default;
  return unicodeWidth(text);
}

export function pad(text: string, width: number, side: 'left' | 'right' = 'right'): string {
  const spaces = ' '.repeat(Math.max(0, width - widthOf(text)));
  return side === 'left' ? spaces + text : text + spaces;
}

export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = '';
  for (const character of text) {
    if (widthOf(kept + character) >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

/** `1 row`, `1,200 rows`. */
export function count(number: number, noun: string): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${number === 1 ? '' : 's'}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${seconds.toFixed(1)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const NAMES_LISTED = 4;

/** `a, b, c, d and 2 more` */
export function listed(names: readonly string[]): string {
  const more = names.length > NAMES_LISTED ? ` and ${names.length - NAMES_LISTED} more` : '';
  return printable(names.slice(0, NAMES_LISTED).join(', ')) + more;
}

/** `2024-01-01 to 2024-01-03, 2024-01-05` */
export function spans(days: DaySet): string {
  return days.map(({ from, to }) => (from === to ? from : `${from} to ${to}`)).join(', ');
}
