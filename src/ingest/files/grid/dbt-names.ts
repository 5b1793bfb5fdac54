import { WhError } from '../../../diagnostics/diagnostic.ts';
import { findColumn } from '../../../engine/relation.ts';
import { locateInput, type Reading } from '../../reading.ts';

/**
 * The columns that dbt gives a seed with this header. Into a table that exists, it loads the fields by position, which
 * is harmless only as long as no column has moved.
 */
export function namesAsInDbt(reading: Reading, header: readonly string[]): string[] {
  const names = distinctNames(header);
  const { stored, node, project } = reading;
  if (!stored) return names;
  const kept = stored.map(({ name }) => name);
  const places = names.map((name) => kept.indexOf(findColumn(stored, name)?.name ?? ''));
  const hasMoved = places.some((place, index) => place !== -1 && place !== index);
  const followsNames = hasMoved && project.behaviour.safeguards.exact_seed_types;
  const hasSameColumns = names.length === kept.length && kept.every((_, place) => places.includes(place));
  if (hasSameColumns && (followsNames || !hasMoved)) return places.flatMap((place) => kept[place] ?? []);

  const diagnostic = {
    code: 'seed-columns-changed' as const,
    message: `The file has the columns ${names.join(', ')}, but its table has ${kept.join(', ')}.`,
    hint: `To give the table the file's columns, run: wh seed --select ${node.name} --full-refresh`,
    location: locateInput(node),
  };
  if (names.length !== stored.length || followsNames) throw new WhError(diagnostic);
  reading.warn({ ...diagnostic, severity: 'warning', notes: ['The fields were loaded by position.'] });
  return kept;
}

/** Spaces are kept, a column without a name is called by its letter, and those that repeat are numbered. */
function distinctNames(written: readonly string[]): string[] {
  const names = written.map(
    (name, index) => name || String.fromCharCode(97 + (index % 26)).repeat(Math.floor(index / 26) + 1),
  );
  return names.map((name, index) => {
    const count = names.slice(0, index + 1).filter((other) => other === name).length;
    return count === 1 ? name : `${name}_${count}`;
  });
}
