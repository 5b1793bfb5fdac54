import type { Session } from '../../engine/engine.ts';

/** Which of the first two numbers of `01/02/2024` is the day. */
export type DayOrder = 'day first' | 'month first';

const MONTHS =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th|\.)?`;
const YEAR_LAST = String.raw`(\d\d?)[-/.](\d\d?)[-/.](\d{4})`;

interface Spelling {
  readonly pattern: string;
  /** The groups of the year, the month and the day. */
  readonly groups: readonly [number, number, number];
  readonly namesMonth?: true;
}

/** Those that can be read in only one way. Between points a month has two digits, unlike a part of a version. */
const CERTAIN: readonly Spelling[] = [
  { pattern: String.raw`(\d{4})[-/年](\d\d?)[-/月](\d\d?)日?`, groups: [1, 2, 3] },
  { pattern: String.raw`(\d{4})\.(\d\d)\.(\d\d)`, groups: [1, 2, 3] },
  { pattern: String.raw`${DAY}[ /-]?(${MONTHS})\.?,?[ /-]?(\d{4})`, groups: [3, 2, 1], namesMonth: true },
  { pattern: String.raw`(${MONTHS})\.?[ -]${DAY},?[ -](\d{4})`, groups: [3, 1, 2], namesMonth: true },
];
const BY_ORDER: Readonly<Record<DayOrder, Spelling>> = {
  'day first': { pattern: YEAR_LAST, groups: [3, 2, 1] },
  'month first': { pattern: YEAR_LAST, groups: [3, 1, 2] },
};

/** Leaves out the ISO dates and times that most files have, so that only other files pay for the SQL that reads these. */
const ANY_SPELLING = new RegExp(
  String.raw`\d{4}(?:[/.年]\d\d?[/.月]\d|-\d-\d|-\d\d-\d\b|-\d\d-\d\d[ T](?:\d:|\d\d:\d\d(?![:\d])))|\d[-/.]\d\d?[-/.]\d{4}|(?:${MONTHS})\W{0,3}\d`,
  'i',
);

export function mayHoldSpelledDates(text: string): boolean {
  return ANY_SPELLING.test(text);
}

/** The text with its date written as `2024-1-31`, and any time after it as it was. NULL if it starts with no date. */
export function yearFirst({ dialect, loader }: Session, text: string, order: DayOrder | undefined): string {
  const branches = [...CERTAIN, ...(order ? [BY_ORDER[order]] : [])].map(({ pattern, groups, namesMonth }) => {
    const whole = `(?i)${pattern}(?:,?([ T].*))?`;
    const [year, month, day, time] = [...groups, 4].map(
      (group) => `regexp_extract(${text}, ${dialect.quoteText(`^${whole}$`)}, ${group})`,
    );
    const place = `instr('janfebmaraprmayjunjulaugsepoctnovdec', lower(substr(${month}, 1, 3)))`;
    const number = namesMonth ? `substr('01 02 03 04 05 06 07 08 09 10 11 12', ${place}, 2)` : month;
    return `when ${loader.sql.matches(text, whole)} then ${year} || '-' || ${number} || '-' || ${day} || ${time}`;
  });
  return `case ${branches.join(' ')} end`;
}

/** For each text, the order that its values prove, by a day above 12 that stands always in the same place. */
export async function provenOrders(
  session: Session,
  from: string,
  texts: readonly string[],
): Promise<(DayOrder | undefined)[]> {
  if (texts.length === 0) return [];
  const pattern = session.dialect.quoteText(String.raw`^\s*${YEAR_LAST}`);
  const proofs = texts.flatMap((text) =>
    [1, 2].map((group) => `max(try_cast(regexp_extract(${text}, ${pattern}, ${group}) as int)) > 12`),
  );
  const [found = []] = (await session.query(`select ${proofs.join(', ')} from ${from}`)).rows;
  return texts.map((_, index) => {
    const [first, second] = [found[2 * index] === true, found[2 * index + 1] === true];
    return first === second ? undefined : first ? 'day first' : 'month first';
  });
}
