import type { CellValue, Sheet } from 'hucre';
import { DAY_MS } from '../../../calendar/day.ts';
import type { TextRow } from '../../../engine/loader.ts';

/** What a serial number of zero is read as. A time of day is a fraction above it. */
const EPOCHS = { '1900': Date.UTC(1899, 11, 31), '1904': Date.UTC(1904, 0, 1) };

interface Spelling {
  readonly dateSystem: keyof typeof EPOCHS | undefined;
  /** The decimal separator that the text in other cells has. */
  readonly point: string;
}

/** The cells of a sheet, as a careful export to CSV would write them. An error, such as #N/A, is its text. */
export function cellsAsText({ rows, merges = [] }: Sheet, { dateSystem = '1900', point }: Spelling): TextRow[] {
  const epoch = EPOCHS[dateSystem];
  const columns = new Map<number, { hasTimes: boolean; hasClock: boolean; hasDays: boolean }>();
  for (const cells of rows) {
    cells.forEach((cell, index) => {
      if (!(cell instanceof Date)) return;
      const seen = columns.get(index) ?? { hasTimes: false, hasClock: false, hasDays: false };
      const since = cell.getTime() - epoch;
      columns.set(index, {
        hasTimes: seen.hasTimes || since % DAY_MS !== 0,
        hasClock: seen.hasClock || since < DAY_MS,
        hasDays: seen.hasDays || since > 366 * DAY_MS,
      });
    });
  }
  const textOf = (cell: CellValue, index: number): string | null => {
    if (typeof cell === 'number') return numberText(cell).replace('.', point);
    if (!(cell instanceof Date)) return cell === null || cell === '' ? null : String(cell);
    const { hasTimes, hasClock, hasDays } = columns.get(index) ?? {};
    // Excel keeps a span of time as a moment shortly after its epoch.
    if (!hasDays && (hasTimes || hasClock)) return spanText(cell.getTime() - epoch);
    const [day = '', time = ''] = cell.toISOString().split('T');
    return hasTimes ? `${day} ${time.replace(/(?:\.000)?Z$/, '')}` : day;
  };
  const texts = rows.map((cells) => cells.map(textOf));
  // A label that spans rows is meant for each of them. A number isn't, since it would then count several times.
  for (const { startRow, endRow, startCol } of merges) {
    if (typeof rows[startRow]?.[startCol] === 'number') continue;
    for (const fields of texts.slice(startRow + 1, endRow + 1))
      fields[startCol] ??= texts[startRow]?.[startCol] ?? null;
  }
  return texts;
}

function spanText(milliseconds: number): string {
  const size = Math.abs(milliseconds);
  const hours = String(Math.floor(size / 3_600_000)).padStart(2, '0');
  return (
    (milliseconds < 0 ? '-' : '') +
    hours +
    new Date(size)
      .toISOString()
      .slice(13)
      .replace(/(?:\.000)?Z$/, '')
  );
}

/**
 * The shortest digits that give the number, without an exponent. A formula's 59.96999999999999 is the 59.97 that Excel
 * shows: it has 15 digits, and what rounds to far fewer at that length is the noise of binary fractions.
 */
function numberText(value: number): string {
  const shown = Number(value.toPrecision(15));
  const isNoise = !Number.isInteger(value) && shown === Number(value.toPrecision(13));
  const [, sign = '', whole = '', fraction = '', exponent] =
    /^(-?)(\d+)\.?(\d*)(?:e(.*))?$/.exec(String(isNoise ? shown : value)) ?? [];
  if (exponent === undefined) return sign + whole + (fraction && `.${fraction}`);
  const shift = Number(exponent);
  return sign + (shift < 0 ? `0.${'0'.repeat(-shift - 1)}${whole}${fraction}` : whole + fraction.padEnd(shift, '0'));
}
