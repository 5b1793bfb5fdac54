import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import { nearest } from '../../diagnostics/suggest.ts';
import { findColumn } from '../../engine/relation.ts';
import { DAY_COLUMN, declaredColumns, guessesTypes } from '../columns/names.ts';
import { isPersonal, settingsOf, type Reading } from '../reading.ts';

/** The columns that a source has even on a day whose files don't mention them. */
export function knownColumns(reading: Reading): string[] {
  if (reading.node.kind === 'seed') return [];
  const declared = declaredColumns(reading);
  const stored = (reading.stored ?? []).filter(({ name }) => name !== DAY_COLUMN && !findColumn(declared, name));
  return [...declared, ...stored].map(({ name }) => name);
}

/** A column that was renamed or dropped upstream must not turn into NULLs unnoticed. */
export function checkExpectedColumns(reading: Reading, found: readonly string[], location: Location): void {
  if (guessesTypes(reading)) return;
  const optional = settingsOf(reading.node).optional_columns ?? [];
  const present = [...found, ...optional].map((name) => ({ name }));
  const isMissing = (name: string): boolean => !findColumn(present, name);

  const declared = declaredColumns(reading).filter(({ type }) => type !== undefined || reading.node.kind === 'source');
  const missing = declared.map(({ name }) => name).filter(isMissing);
  if (missing.length > 0) {
    // Without any of the declared names, the first line may be a row.
    const mayBeValues = isPersonal(reading.node) && !found.some((name) => findColumn(declared, name));
    throw new WhError({
      code: 'missing-column',
      message: `The file lacks the declared ${listed(missing)}.`,
      notes: mayBeValues ? [] : [`It has the ${listed(found)}.`],
      hint: hintForMissing(
        reading,
        missing,
        found.filter((name) => !findColumn(declared, name)),
        missing.length === declared.length,
      ),
      location,
    });
  }
  const gone = knownColumns(reading).filter(isMissing);
  if (gone.length === 0) return;
  reading.warn({
    code: 'missing-column',
    severity: 'warning',
    message: `The file lacks the ${listed(gone)} that other days have; its rows get NULL there.`,
    hint: 'If that is expected, list it under optional_columns.',
    location,
  });
}

function listed(names: readonly string[]): string {
  return `${names.length === 1 ? 'column' : 'columns'} ${names.map((name) => JSON.stringify(name)).join(', ')}`;
}

function hintForMissing(
  { node }: Reading,
  [name = '']: readonly string[],
  others: readonly string[],
  isAll: boolean,
): string {
  const close = nearest(name, others);
  if (close !== undefined) return `Is "${close}" meant to be "${name}"?`;
  if (isAll)
    return 'If there is a title above the header, set skip_rows. If the file has no header, set header: false.';
  return `Correct the file or the declaration${node.kind === 'source' ? ', or list what may be absent under optional_columns' : ''}.`;
}
