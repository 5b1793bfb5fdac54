import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Location } from '../../diagnostics/location.ts';
import { findColumn } from '../../engine/relation.ts';
import type { Reading } from '../reading.ts';

export const DAY_COLUMN = 'dt';

export interface DeclaredColumn {
  readonly name: string;
  readonly type: string | undefined;
}

/** dbt's guesses apply only to seeds, and only where the project asks for them. */
export function guessesTypes({ node, project }: Reading): boolean {
  return node.kind === 'seed' && !project.behaviour.exact_seed_types;
}

/** The columns that the project says the input has. `dt` may be documented, but is added afterwards. */
export function declaredColumns(reading: Reading): DeclaredColumn[] {
  const { node, daily } = reading;
  const typed = Object.entries(node.config.column_types ?? {}).map(([name, type]) => ({ name, type }));
  if (guessesTypes(reading)) return typed;
  const documented = node.columns
    .filter(({ name }) => !(daily && name.toLowerCase() === DAY_COLUMN))
    .filter(({ name }) => !isMemberOfColumn(name, node.columns))
    .map(({ name, dataType }) => ({ name, type: findColumn(typed, name)?.type ?? dataType }));
  return [...documented, ...typed.filter(({ name }) => !findColumn(documented, name))];
}

/** `data.email` documents a part of the column `data`. */
function isMemberOfColumn(name: string, columns: readonly { readonly name: string }[]): boolean {
  return columns.some((column) => name.toLowerCase().startsWith(`${column.name.toLowerCase()}.`));
}

function loosely(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '_');
}

/**
 * The names of columns for the names in a file. One that differs from a known column only in letter case, or in
 * spaces for underscores, is that column; any other is known from then on.
 */
export class ColumnNames {
  readonly #known: { readonly name: string }[];

  constructor(reading: Reading) {
    this.#known = [...declaredColumns(reading), ...(reading.stored ?? [])];
  }

  of(written: readonly string[]): string[] {
    const trimmed = written.map((name) => ({ name: name.trim() }));
    const spare = this.#known.filter(({ name }) => !findColumn(trimmed, name));
    return trimmed.map(({ name }) => {
      const known = findColumn(this.#known, name) ?? spare.find((column) => loosely(column.name) === loosely(name));
      if (!known) this.#known.push({ name });
      return known?.name ?? name;
    });
  }
}

export function checkNames(names: readonly string[], location: Location): void {
  const garbled = names.find((name) => /(?![\t\r\n])\p{Cc}/u.test(name));
  if (garbled !== undefined) {
    throw new WhError({
      code: 'bad-column-name',
      message: `The name of the column ${JSON.stringify(garbled.slice(0, 40))} has a control character.`,
      hint: "Check the file's encoding and delimiter settings. For Hive's text files, set format: hive.",
      location,
    });
  }
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated === undefined) return;
  throw new WhError({
    code: 'repeated-column',
    message: `Two columns are named "${repeated}".`,
    hint: 'Rename one of them. Letter case and outer spaces make no difference.',
    location,
  });
}
