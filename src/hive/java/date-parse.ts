import { refuse } from '../refusal.ts';
import { failure, orElse, quoteText, share, cast, when } from '../values/sql.ts';
import { fromJulian, plainDate, plainTimestamp, rolledDate, toUtc } from '../values/time.ts';
import { DEFAULT_PATTERN, parseDatePattern, PERCENT_CODES, type PatternPiece } from './date-pattern.ts';

const MONTHS =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const WORDS: Readonly<Record<string, string>> = {
  M: `(?i:${MONTHS})`,
  E: '(?i:(?:sun|mon|fri)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?)',
  a: '(?i:[ap]m)',
  z: String.raw`[-+]\d{4}|GMT[-+]\d\d?:\d\d|[A-Za-z]{3,5}`,
};
const ISO_OFFSETS = [String.raw`Z|[-+]\d\d`, String.raw`Z|[-+]\d{4}`, String.raw`Z|[-+]\d\d:\d\d`];

type Field = Exclude<PatternPiece, string>;

export function isNumeric(piece: PatternPiece | undefined): boolean {
  return (
    typeof piece === 'object' && ('yYDdHkKhmsS'.includes(piece.letter) || (piece.letter === 'M' && piece.count < 3))
  );
}

/**
 * SQL for the time in UTC that Java's `SimpleDateFormat` reads in a text, or NULL. It reads from the start, ignores
 * what is left over, and counts on where a field is out of range.
 */
export function parseTime(sql: string, pattern: string, zone: string): string {
  const pieces = parseDatePattern(pattern);
  return share([sql], (text) => {
    const plain = plainTime(text, pattern, pieces);
    const loose = looseTime(text, pattern, pieces, zone);
    return plain ? orElse(toUtc(plain, zone), text, loose) : loose;
  });
}

/** DuckDB's own reading, for a text that has exactly the pattern's shape. It is many times as fast. */
function plainTime(text: string, pattern: string, pieces: readonly PatternPiece[]): string | undefined {
  const codes = pieces.map((piece) =>
    typeof piece === 'string' ? piece : PERCENT_CODES[piece.letter.repeat(piece.count)],
  );
  if (codes.includes(undefined) || !/^yyyy[-/.: MdHms]*$/.test(pattern)) return undefined;
  const isRecent = `${text} between '1583' and ':'`;
  if (pattern === DEFAULT_PATTERN) return plainTimestamp(text);
  if (pattern === 'yyyy-MM-dd') return cast(plainDate(text), 'timestamp');
  return when(
    `${text} glob '${pattern.replaceAll(/\w/g, '[0-9]')}' and ${isRecent}`,
    `try_strptime(${text}, '${codes.join('')}')`,
  );
}

function looseTime(text: string, pattern: string, pieces: readonly PatternPiece[], zone: string): string {
  // Java never takes a digit back to let a later field match. Here every piece is optional, so RE2 has no reason to.
  const regex = pieces.reduceRight<string>(
    (rest, piece, at) => `(?:${pieceRegex(piece, pieces[at + 1], pattern)}${rest})?`,
    '',
  );
  const names = pieces.map((_, at) => `'p${at}'`);
  if (names.length === 0) return 'null::timestamp';
  return share([`regexp_extract(${text}, ${quoteText(`^${regex}`)}, [${names.join(', ')}])`], (parts) => {
    const find = (letters: string): (Field & { readonly text: string }) | undefined => {
      const at = pieces.findLastIndex((piece) => typeof piece === 'object' && letters.includes(piece.letter));
      return at < 0 ? undefined : { ...(pieces[at] as Field), text: `${parts}.p${at}` };
    };
    const local = `try(${fromJulian(dayOf(find))} + to_milliseconds(${millisecondsOf(find)}))`;
    const offset = find('zZX')?.text;
    return when(`${parts}.p${pieces.length - 1} <> ''`, offset ? `${local} - ${offsetOf(offset)}` : toUtc(local, zone));
  });
}

export function pieceRegex(piece: PatternPiece, next: PatternPiece | undefined, pattern: string): string {
  if (typeof piece === 'string') return `(${piece.replaceAll(/[^\w\u0080-\uffff]/g, '\\$&')})`;
  const { letter, count } = piece;
  if (isNumeric(piece)) {
    const digits = count === 1 ? String.raw`\d` : String.raw`\d{1,${count}}|-\d{1,${count - 1}}`;
    return String.raw`[ \t]*(${isNumeric(next) ? digits : String.raw`-?\d+`})`;
  }
  const words = letter === 'X' ? ISO_OFFSETS[count - 1] : WORDS[letter === 'Z' ? 'z' : letter];
  return `(${words ?? refuse(`wh can't read a date by the letter ${letter} of ${pattern}.`, 'Cut that part out of the text first.')})`;
}

type Finder = (letters: string) => (Field & { readonly text: string }) | undefined;

function dayOf(find: Finder): string {
  const [year, month, day] = [find('yY'), find('M'), find('dD')];
  let years = year ? `${year.text}::bigint` : '1970';
  if (year && year.count <= 2) {
    // Two digits name the year that is at most 80 years ago and 20 years ahead.
    const earliest = new Date().getFullYear() - 80;
    years = when(`${year.text} glob '[0-9][0-9]'`, `${earliest} + (${years} + ${100 - (earliest % 100)}) % 100`, years);
  }
  if (year?.letter === 'Y') {
    // With the year of a week, Java looks at no month or day, and gives the Sunday that starts week 1.
    return share([`make_date(${years}, 1, 1)`], (first) => `${first} - dayofweek(${first})::int`);
  }
  const named = `(instr('janfebmaraprmayjunjulaugsepoctnovdec', lower(${month?.text}[:3])) + 2) // 3`;
  const months = !month || day?.letter === 'D' ? '1' : month.count < 3 ? `${month.text}::bigint` : named;
  return rolledDate(years, months, day ? `${day.text}::bigint` : '1');
}

function millisecondsOf(find: Finder): string {
  const number = (letter: string): string => `${find(letter)?.text ?? '0'}::bigint`;
  const hour = find('HkKh')?.letter ?? 'H';
  const last = { h: 12, k: 24 }[hour];
  let hours = last ? `if(${number(hour)} = ${last}, 0, ${number(hour)})` : number(hour);
  const half = find('a');
  if (half && 'hK'.includes(hour)) hours = `(${hours} + if(lower(${half.text}) = 'pm', 12, 0))`;
  return `((${hours} * 60 + ${number('m')}) * 60 + ${number('s')}) * 1000 + ${number('S')}`;
}

function offsetOf(text: string): string {
  const part = (group: number): string =>
    String.raw`coalesce(try_cast(regexp_extract(${text}, '[-+](\d\d|\d):?(\d\d)?', ${group}) as int), 0)`;
  return when(
    `regexp_matches(${text}, '[-+]|^(?i:Z|UTC|GMT)$')`,
    `to_minutes((${part(1)} * 60 + ${part(2)}) * if(contains(${text}, '-'), -1, 1))`,
    failure("wh doesn't have Java's names for time zones. Replace the name with its offset.", text, 'interval'),
  );
}
