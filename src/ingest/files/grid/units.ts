import { WhError } from '../../../diagnostics/diagnostic.ts';
import { guessesTypes } from '../../columns/names.ts';
import { UNIT } from '../../columns/notation.ts';
import { settingsOf, type Reading } from '../../reading.ts';
import { locateIn } from '../input.ts';
import type { Grid } from './grid.ts';

const IS_UNIT = new RegExp(String.raw`^(?:(?:in )?(?:${UNIT})(?:/\w+)?|\([^\d)]+\)|\[[^\d\]]+\])$`);
const IS_NUMBER = /^[+-]?\d[\d.,' ]*$/;

/** The line of a row of units below the header, which would turn the numbers under it into text. */
export async function unitLines(reading: Reading, grid: Grid): Promise<number[]> {
  const { units_row, null_values = [] } = settingsOf(reading.node);
  if (units_row === false || (!units_row && (grid.headerLine === undefined || guessesTypes(reading)))) return [];
  const [first = [], ...below] = grid.sample.map((fields) =>
    fields.map((field) => (null_values.includes(field ?? '') ? '' : (field?.trim() ?? ''))),
  );
  const isAboveNumbers = (index: number): boolean => {
    const values = below.map((fields) => fields[index] ?? '').filter((value) => value !== '');
    return values.length > 0 && values.every((value) => IS_NUMBER.test(value));
  };
  const unit = first.find((field, index) => IS_UNIT.test(field) && isAboveNumbers(index));
  if (!units_row && (unit === undefined || first.some((field) => /^[+-]?\d/.test(field)))) return [];

  for await (const { line } of grid.rows()) {
    if (units_row) return [line];
    const location = locateIn(reading, grid.path, line);
    const hint = 'Set units_row: true to leave the row out, or units_row: false if it is data.';
    if (!first.every((field) => field === '' || field === '-' || IS_UNIT.test(field)))
      throw new WhError({
        code: 'units-row',
        message: `This row has the unit "${unit}" above numbers, so it may be a row of units.`,
        hint,
        location,
      });
    reading.warn({
      code: 'units-row',
      severity: 'warning',
      message: `This row holds units, such as "${unit}", and was left out.`,
      hint,
      location,
    });
    return [line];
  }
  return [];
}
