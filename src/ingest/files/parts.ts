import { WhError } from '../../diagnostics/diagnostic.ts';
import { findColumn } from '../../engine/relation.ts';
import { declaredColumns } from '../columns/names.ts';
import type { Field } from '../columns/raw-table.ts';
import { resolveTypes, type Type } from '../columns/types.ts';
import { locateIn, noRows, type Input } from './input.ts';

/** Files of one load that are read by one select, which has a column `c0`, `c1`… for each field. */
export interface Part {
  readonly sql: string;
  readonly fields: readonly Field[];
  /** The first of the files. They all have the same columns in the names of their folders. */
  readonly path: string;
}

/** Divides files by the columns in their folders' names, and by whatever else `keyOf` gives. */
export function groupFiles<T>(
  input: Input,
  files: readonly T[],
  keyOf: (file: T) => readonly [path: string, ...unknown[]],
): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const file of files) {
    const [path, ...rest] = keyOf(file);
    const key = JSON.stringify([input.foldersOf(path), rest]);
    if (!groups.get(key)?.push(file)) groups.set(key, [file]);
  }
  return [...groups.values()];
}

/** The names of a file's own columns, and then of those that only its folders give. */
export function withFolderColumns(input: Input, path: string, own: readonly string[]): string[] {
  return [...new Set([...own, ...input.foldersOf(path).map(({ name }) => name)])];
}

/** One select of all the parts' rows, matched by name. `names` come first, and are NULL where a part lacks them. */
export async function unite(
  input: Input,
  parts: readonly Part[],
  names: readonly string[],
): Promise<{ sql: string; fields: Field[] }> {
  const { dialect } = input.reading.session;
  const given = parts.map(({ fields, path }) => {
    const inFolders = input.foldersOf(path).map(({ name, value }): [string, Given] => {
      return [
        name,
        { path, field: { name }, value: `cast(${value === null ? 'null' : dialect.quoteText(value)} as string)` },
      ];
    });
    const own = fields.map((field, index): [string, Given] => [field.name, { path, field, value: `part.c${index}` }]);
    return new Map([...inFolders, ...own]);
  });
  const fields: Field[] = [];
  for (const name of new Set([...names, ...given.flatMap((columns) => [...columns.keys()])]))
    fields.push(
      await commonField(
        input,
        name,
        given.flatMap((columns) => columns.get(name) ?? []),
      ),
    );

  const selects = parts.map((part, place) => {
    const values = fields.map(({ name, type, isText }) => {
      const { field, value = 'null' } = given[place]?.get(name) ?? {};
      const wanted = isText ? undefined : type;
      return field && field.type === wanted ? value : `cast(${value} as ${dialect.typeName(wanted ?? 'string')})`;
    });
    const isAsItIs = values.length === part.fields.length && values.every((value, index) => value === `part.c${index}`);
    return isAsItIs
      ? part.sql
      : `select ${values.map((value, index) => `${value} as c${index}`).join(', ')} from (${part.sql}) as part`;
  });
  return { sql: selects.length > 0 ? unionOf(selects) : noRows(fields.map((_, index) => `c${index}`)), fields };
}

/** As a balanced tree, since engines limit how deep a statement is. */
export function unionOf(selects: readonly string[]): string {
  if (selects.length <= 2) return selects.join(' union all ');
  const half = Math.ceil(selects.length / 2);
  return `(${unionOf(selects.slice(0, half))}) union all (${unionOf(selects.slice(half))})`;
}

interface Given {
  readonly path: string;
  readonly field: Field;
  readonly value: string;
}

/** Left to itself, an engine gives files of different types the type of one of them, and rounds the others. */
async function commonField({ reading }: Input, name: string, given: readonly Given[]): Promise<Field> {
  const [first] = given;
  const isDispensable = given.some(({ field }) => field.isDispensable);
  const written = [...new Set(given.map(({ field }) => field.type))];
  if (!first || written.length === 1) return { name, type: written[0], isDispensable, isAbsent: !first };

  const resolve = await resolveTypes(
    reading,
    written.map((type) => type ?? 'string'),
  );
  const types = written.map((type) => resolve(type ?? 'string'));
  const { dialect } = reading.session;
  const wider = written
    .map((type) => type ?? resolve('string').name)
    .reduce<string | undefined>((found, type) => found && dialect.widerType(found, type), written[0] ?? types[0]?.name);
  if (wider !== undefined) return { name, type: wider };

  const isScalar = types.every(({ family }) => family !== 'nested');
  const type = isScalar ? (findColumn(declaredColumns(reading), name)?.type ?? likelyType(types)) : undefined;
  if (type !== undefined) return { name, type, isText: true };
  const other = given.find(({ field }) => field.type !== first.field.type) ?? first;
  throw new WhError({
    code: 'column-types-differ',
    message: `The column "${name}" is ${other.field.type ?? 'text'} here, but ${first.field.type ?? 'text'} in ${locateIn(reading, first.path).file}, and no type holds both exactly.`,
    hint: isScalar
      ? 'Declare its data_type. Each value is then checked against it.'
      : 'Have the files written with one type.',
    location: locateIn(reading, other.path),
  });
}

/** A type that can't hold every value of these types, but most likely holds those that there are. */
function likelyType(types: readonly Type[]): string | undefined {
  const areAll = (...families: string[]): boolean => types.every(({ family }) => families.includes(family));
  const digits = types
    .filter(({ family }) => family === 'decimal')
    .map(({ name }) => (name.match(/\d+/g) ?? []).map(Number));
  if (areAll('integer', 'decimal')) return `decimal(38,${Math.max(0, ...digits.map(([, scale = 0]) => scale))})`;
  // A double gives back any number of 15 digits, and whole numbers are checked one by one.
  if (areAll('integer', 'float', 'decimal') && digits.every(([width = 0]) => width <= 15)) return 'double';
  return areAll('date', 'timestamp') ? types.find(({ name }) => name === 'TIMESTAMP_NS')?.name : undefined;
}
