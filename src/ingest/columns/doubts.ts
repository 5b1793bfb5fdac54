import { WhError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { isPersonal, locateInput, type Reading } from '../reading.ts';
import { hasOnly, isMostlyTyped, NUMBERS, type Profile } from './profile.ts';
import type { RawTable } from './raw-table.ts';

/** A column that is left as text though it looks like numbers or dates sorts and compares wrongly, so it says why. */
export async function explainText(
  reading: Reading,
  raw: RawTable,
  { name, index }: { readonly name: string; readonly index: number },
  profile: Profile,
): Promise<void> {
  const { kinds, stray = '' } = profile;
  const shown = isPersonal(reading.node) ? 'a value' : JSON.stringify(stray);
  const locate = async (diagnostic: Diagnostic, isWorthReading: boolean): Promise<Diagnostic> => {
    const found = isWorthReading ? await raw.locate({ spot: index, value: stray, diagnostic }) : undefined;
    return { ...diagnostic, location: found ?? locateInput(reading.node) };
  };
  const kept = `The column "${name}" is kept as text`;

  const hasNumbers = kinds.includes('whole') || kinds.includes('fraction');
  if (hasNumbers && hasOnly(profile, ...NUMBERS, 'with unit', 'shortened') && !hasOnly(profile, ...NUMBERS)) {
    const isShortened = !kinds.includes('with unit');
    const message = `The column "${name}" holds numbers, but also ${shown}, which ${isShortened ? 'is how a spreadsheet cuts off a long number' : 'has a unit'}.`;
    const fix = isShortened ? 'Export the file again with that column as text' : 'Correct the value';
    throw new WhError(
      await locate({ code: 'mixed-values', message, hint: `${fix}, or declare the column as varchar.` }, true),
    );
  }
  const isLocalNumbers =
    !hasOnly(profile, 'whole', 'fraction') &&
    hasOnly(profile, 'whole', 'fraction', 'fraction or thousands', 'local number');
  if (isLocalNumbers || (kinds.includes('local date') && hasOnly(profile, 'local date', 'date', 'timestamp'))) {
    const settings = isLocalNumbers ? 'decimal_separator and thousands_separator' : 'date_format or timestamp_format';
    reading.warn({
      code: 'ambiguous-values',
      severity: 'warning',
      message: `${kept}: its ${isLocalNumbers ? 'numbers' : 'dates'} can be read in more than one way.`,
      hint: `Say how they are written with ${settings}, or declare the column as varchar.`,
      location: locateInput(reading.node),
    });
  } else if (hasOnly(profile, 'with unit')) {
    const message = `${kept}: its numbers have a unit, as in ${shown}.`;
    const hint = 'Take the unit off in a model, and declare the column as varchar.';
    reading.warn(await locate({ code: 'mixed-values', severity: 'warning', message, hint }, !raw.isLarge));
  } else if (profile.stray !== undefined && isMostlyTyped(profile)) {
    const message = `${kept}: most of its values are ${hasNumbers ? 'numbers' : 'dates'}, but it also has ${shown}.`;
    const hint =
      'If that means NULL, list it under null_values. Otherwise correct it, or declare the column as varchar.';
    reading.warn(await locate({ code: 'mixed-values', severity: 'warning', message, hint }, !raw.isLarge));
  }
}
