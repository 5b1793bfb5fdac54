import { refuse } from '../refusal.ts';
import { quoteText, share, when } from '../values/sql.ts';
import { isUtc, toUtc } from '../values/time.ts';
import { parseDatePattern, PERCENT_CODES } from './date-pattern.ts';

const FORMAT_CODES: Readonly<Record<string, string>> = {
  ...PERCENT_CODES,
  yy: '%y',
  M: '%-m',
  MMM: '%b',
  MMMM: '%B',
  d: '%-d',
  D: '%-j',
  H: '%-H',
  h: '%-I',
  hh: '%I',
  m: '%-M',
  s: '%-S',
  SSS: '%g',
  E: '%a',
  EE: '%a',
  EEE: '%a',
  EEEE: '%A',
  a: '%p',
  aa: '%p',
};

/** Weeks start on Sunday, and the first is the one with the 1st of January, as in Java's English locales. */
const saturday = (time: string): string => `(${time}::date + (6 - dayofweek(${time}))::int)`;

const NUMBERS: Readonly<Record<string, (time: string) => string>> = {
  y: (time) => `year(${time})`,
  Y: (time) => `year(${saturday(time)})`,
  M: (time) => `month(${time})`,
  w: (time) => `(dayofyear(${saturday(time)}) + 6) // 7`,
  W: (time) => `(day(${time}) + 12 - dayofweek(${time})) // 7`,
  D: (time) => `dayofyear(${time})`,
  d: (time) => `day(${time})`,
  F: (time) => `(day(${time}) + 6) // 7`,
  u: (time) => `isodow(${time})`,
  H: (time) => `hour(${time})`,
  k: (time) => `(hour(${time}) + 23) % 24 + 1`,
  K: (time) => `hour(${time}) % 12`,
  h: (time) => `(hour(${time}) + 11) % 12 + 1`,
  m: (time) => `minute(${time})`,
  s: (time) => `second(${time})`,
  S: (time) => `millisecond(${time}) % 1000`,
};

/** SQL that prints a timestamp on the clock of `zone` as Java's `SimpleDateFormat` does. */
export function formatTime(timestamp: string, pattern: string, zone: string): string {
  return share([timestamp], (time) => {
    const parts: string[] = [];
    let codes = '';
    const flush = (): void => {
      if (codes !== '') parts.push(`strftime(${time}, ${quoteText(codes)})`);
      codes = '';
    };
    for (const piece of parseDatePattern(pattern)) {
      if (typeof piece === 'string') {
        codes += piece.replaceAll('%', '%%');
        continue;
      }
      const letter = piece.letter === 'L' ? 'M' : piece.letter;
      const code =
        FORMAT_CODES[
          letter.repeat('MEa'.includes(letter) ? Math.min(piece.count, letter === 'a' ? 1 : 4) : piece.count)
        ];
      if (code) codes += code;
      else {
        flush();
        parts.push(formatField(time, letter, piece.count, zone));
      }
    }
    flush();
    return parts.length > 0 ? parts.join(' || ') : when(`${time} is not null`, "''");
  });
}

function formatField(time: string, letter: string, count: number, zone: string): string {
  const number = NUMBERS[letter]?.(time);
  if (number) return `printf('%0${count}d', ${letter === 'Y' && count === 2 ? `${number} % 100` : number})`;
  if (letter === 'G') return when(`${time} is not null`, "'AD'");
  if (letter === 'z') {
    if (isUtc(zone) && count < 4) return when(`${time} is not null`, quoteText(zone.slice(-3)));
    refuse("wh doesn't have Java's names for time zones.", 'Write Z or XXX in the pattern, for the offset.');
  }
  return share([`date_diff('minute', ${toUtc(time, zone)}, ${time})`], (minutes) => {
    const format = letter === 'Z' ? '%02d%02d' : (['%02d', '%02d%02d'][count - 1] ?? '%02d:%02d');
    const offset = `if(${minutes} < 0, '-', '+') || printf('${format}', abs(${minutes}) // 60, abs(${minutes}) % 60)`;
    return letter === 'Z' ? `(${offset})` : when(`${minutes} = 0`, "'Z'", offset);
  });
}
