import type { Sheet } from 'hucre';
import { cellRef } from 'hucre/xlsx';
import { WhError } from '../../../diagnostics/diagnostic.ts';
import type { Reading } from '../../reading.ts';
import { locateIn } from '../input.ts';

const COMPUTE_HINT = 'Open the workbook in a spreadsheet program, let it compute, and save it.';
/** No id is longer, so a larger number is a measurement. */
const LARGEST_ID = 1e21;

/** Refuses the cells whose true value the file doesn't hold. */
export function checkCells(reading: Reading, path: string, { rows, cells }: Sheet): void {
  for (const [row, values] of rows.entries()) {
    const column = values.findIndex(
      (value) => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < LARGEST_ID,
    );
    if (column === -1) continue;
    throw new WhError({
      code: 'value-does-not-fit',
      message: `The number in cell ${cellRef(row, column)} is too long for Excel to keep its last digits.`,
      hint: 'Write it to the workbook as text.',
      location: locateIn(reading, path, row + 1),
    });
  }
  // Programs that write a formula leave its result to Excel, and store nothing or a zero in its place.
  const formulas = [...(cells ?? [])].filter(([, { formula }]) => formula !== undefined);
  const [place] = formulas.find(([, { value }]) => value === null) ?? [];
  if (place !== undefined) {
    const [row = 0, column = 0] = place.split(',').map(Number);
    const message = `The formula in cell ${cellRef(row, column)} has never been computed, so the file has no value for it.`;
    throw new WhError({
      code: 'uncomputed-formula',
      message,
      hint: COMPUTE_HINT,
      location: locateIn(reading, path, row + 1),
    });
  }
  if (formulas.length === 0 || formulas.some(([, { value }]) => value !== 0)) return;
  const message = 'Every formula of the sheet has the result 0, so they may never have been computed.';
  reading.warn({
    code: 'uncomputed-formula',
    severity: 'warning',
    message,
    hint: COMPUTE_HINT,
    location: locateIn(reading, path),
  });
}
