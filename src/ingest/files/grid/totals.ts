import { WhError } from '../../../diagnostics/diagnostic.ts';
import type { TextRow } from '../../../engine/loader.ts';
import { settingsOf, type Reading } from '../../reading.ts';
import { locateIn } from '../input.ts';
import type { Grid, Row } from './grid.ts';

const WORD = '(?:grand[ -]?|sub[ -]?)?tota(?:l[es]?|al)|sum|summe|gesamt(?:summe)?|итого|всего|[合总總小][计計]';
const STARTS_WITH_WORD = new RegExp(`^(?:${WORD})(?!\\p{L})`, 'iu');
const IS_WORD = new RegExp(`^(?:${WORD})\\s*[:：]?$`, 'iu');
const LINE_WITH_WORD = new RegExp(`^[ \\t,;|"]*(?:${WORD})(?!\\p{L})`, 'imu');

/** The first field that has anything. */
function labelOf(fields: TextRow): string {
  return fields.find((field) => field?.trim())?.trim() ?? '';
}

/** A cheap test, on `text` from the start of a file, its first rows and its last. */
export function mayHaveTotals(text: string, sample: readonly TextRow[], last: TextRow): boolean {
  const lacksKey = !last[0]?.trim() && sample.slice(0, 2).every(([key]) => key?.trim());
  return last.length > 1 && (lacksKey || STARTS_WITH_WORD.test(labelOf(last)) || LINE_WITH_WORD.test(text));
}

/** What the rows of data have added up to in one column. */
interface Tally {
  sum: number;
  count: number;
}

/** A row that may hold totals, with the tallies of the rows since the last such row. */
interface Suspect extends Row {
  readonly group: readonly Tally[];
}

/**
 * The lines of the rows that hold totals, which would double every sum. A last row that is labelled as a total and
 * holds one is left out. Any other that seems to be one fails the load, until the user has said what it is.
 */
export async function totalLines(reading: Reading, grid: Grid): Promise<number[]> {
  const { total_rows } = settingsOf(reading.node);
  if (total_rows === 'keep' || (!grid.mayHaveTotals && total_rows !== 'skip')) return [];
  const { suspects, all, last, isEverBlank, hasWords } = await survey(reading, grid);
  const addsUp = ({ fields, group }: Suspect): boolean => {
    const fewest = IS_WORD.test(labelOf(fields)) ? 1 : 2;
    return fields.some((field, index) =>
      [all[index], group[index]].some((tally) => isSum(reading, field, tally, fewest)),
    );
  };
  const isOutOfPlace = ({ fields, line }: Suspect): boolean =>
    line === last &&
    IS_WORD.test(labelOf(fields)) &&
    all.some(({ count }) => count > 0) &&
    fields.some((field, index) =>
      field?.trim() ? IS_WORD.test(field.trim()) && !hasWords[index] : !isEverBlank[index],
    );
  const isTotal = (row: Suspect): boolean =>
    addsUp(row) || isOutOfPlace(row) || (total_rows === 'skip' && IS_WORD.test(labelOf(row.fields)));
  const totals = suspects.filter(isTotal);
  const [first] = totals;
  if (!first || total_rows === 'skip') return totals.map(({ line }) => line);

  const location = locateIn(reading, grid.path, first.line);
  if (first.line === last && IS_WORD.test(labelOf(first.fields)) && addsUp(first)) {
    const message = `The last row, "${labelOf(first.fields)}", holds the totals of the rows above it, and was left out.`;
    const hint = 'To say so and end this warning, set total_rows: skip. If the row is data, set total_rows: keep.';
    reading.warn({ code: 'total-row', severity: 'warning', message, hint, location });
    return [first.line];
  }
  throw new WhError({
    code: 'total-row',
    message: 'This row seems to hold the totals of other rows, which would then count twice.',
    hint: 'Set total_rows: skip to leave such rows out, or total_rows: keep if they are data.',
    location,
  });
}

interface Survey {
  readonly suspects: readonly Suspect[];
  readonly all: readonly Tally[];
  /** The line of the last row. */
  readonly last: number | undefined;
  /** For each column, in the rows of data. */
  readonly isEverBlank: readonly boolean[];
  readonly hasWords: readonly boolean[];
}

async function survey(reading: Reading, grid: Grid): Promise<Survey> {
  const tallies = (): Tally[] => grid.names.map(() => ({ sum: 0, count: 0 }));
  const [all, suspects] = [tallies(), [] as Suspect[]];
  const [isEverBlank, hasWords] = [grid.names.map(() => false), grid.names.map(() => false)];
  let group = tallies();
  const take = (row: Row, isLast: boolean): void => {
    if (STARTS_WITH_WORD.test(labelOf(row.fields)) || (isLast && !row.fields[0]?.trim() && !isEverBlank[0])) {
      suspects.push({ ...row, group });
      group = tallies();
      return;
    }
    row.fields.forEach((field, index) => {
      isEverBlank[index] ||= !field?.trim();
      hasWords[index] ||= /\p{L}/u.test(field ?? '');
      const value = Number(plainNumber(reading, field));
      for (const tally of Number.isNaN(value) ? [] : [all[index], group[index]])
        if (tally) Object.assign(tally, { sum: tally.sum + value, count: tally.count + 1 });
    });
  };
  let previous: Row | undefined;
  for await (const row of grid.rows()) {
    if (previous) take(previous, false);
    previous = row;
  }
  if (previous) take(previous, true);
  return { suspects, all, last: previous?.line, isEverBlank, hasWords };
}

/** A spreadsheet rounds each figure that it shows, so a fraction may be off by a little for each row. */
function isSum(reading: Reading, field: string | null, tally: Tally | undefined, fewest: number): boolean {
  const written = plainNumber(reading, field);
  if (written === undefined || !tally || tally.count < fewest || tally.sum === 0) return false;
  const scale = written.split('.')[1]?.length ?? 0;
  const rounding = scale === 0 ? 0 : 0.5 * 10 ** -scale * Math.sqrt(tally.count + 1);
  return Math.abs(Number(written) - tally.sum) <= rounding + Math.abs(tally.sum) * 1e-12;
}

/** The number that a field most likely is. Being only compared, it needn't be certain. */
function plainNumber({ node }: Reading, field: string | null): string | undefined {
  const text = field?.replace(/[\s'\p{Sc}]/gu, '') ?? '';
  const point = settingsOf(node).decimal_separator ?? (/,(?:\d\d?|\d{4,})$/.test(text) ? ',' : '.');
  const plain = text.replaceAll(point === ',' ? '.' : ',', '').replace(',', '.');
  return /^[+-]?\d+(?:\.\d+)?$/.test(plain) ? plain : undefined;
}
