import type { SqlSpan } from './span.ts';
import { anyOf, asField, blend, structField, withShape, type TracedValue } from './value.ts';

/**
 * Where a column got its name: from a node that the select reads, or from an alias in the select itself. `column` is
 * undefined in a gap, where it could be any.
 */
export type ColumnDefinition =
  | { readonly node: string; readonly column: string | undefined }
  | { readonly alias: SqlSpan };

/**
 * A column, whose name is empty if only the database could spell it. Without a name it is a gap: any number of columns
 * that can't be listed, such as those of an undeclared source. A gap's value is a struct of them.
 */
export interface TracedColumn {
  readonly name: string | undefined;
  readonly value: TracedValue;
  /** Several if a join merges columns of one name. */
  readonly definitions?: readonly ColumnDefinition[] | undefined;
  /** The table in `from` that it belongs to, in lower case. */
  readonly owner?: string | undefined;
}

export type TracedTable = readonly TracedColumn[];

export function gap(value: TracedValue): TracedColumn {
  return { name: undefined, value: withShape(value, undefined) };
}

export function isGap(column: TracedColumn): boolean {
  return column.name === undefined;
}

export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

/** One column that may be any of these. */
export function mergeColumns(name: string | undefined, columns: readonly TracedColumn[]): TracedColumn {
  return {
    name,
    value: anyOf(columns.map(({ value }) => value)),
    definitions: [...new Set(columns.flatMap(({ definitions = [] }) => definitions))],
  };
}

export function knownColumn(table: TracedTable, name: string): TracedColumn | undefined {
  const found = table.filter((column) => sameName(column.name, name));
  return found.length > 1 ? mergeColumns(name, found) : found[0];
}

/** What the column would be if it is in one of the gaps. */
export function guessedColumn(table: TracedTable, name: string): TracedColumn | undefined {
  const guesses = table.filter(isGap).map(({ value, definitions }) => ({
    name,
    value: structField(value, name),
    definitions: definitions?.map((definition) => ({ ...definition, column: name })),
  }));
  return guesses.length === 0 ? undefined : mergeColumns(name, guesses);
}

export function columnNamed(table: TracedTable, name: string): TracedColumn | undefined {
  return knownColumn(table, name) ?? guessedColumn(table, name);
}

/** The answer wherever it isn't clear which column is meant. */
export function everythingIn(table: TracedTable): TracedValue {
  return blend(table.map((column) => column.value));
}

/** A whole row, as a struct. */
export function rowOf(table: TracedTable): TracedValue {
  const row = anyOf(
    table.map(({ name, value }) => (name === undefined ? value : name ? asField(name, value) : blend([value]))),
  );
  const fields = table.map(({ name = '', value }) => ({ name, shape: value.shape }));
  return withShape(row, table.some(isGap) ? undefined : { kind: 'struct', fields });
}

/** A struct's fields, as columns. */
export function spread(struct: TracedValue): TracedTable {
  if (struct.shape?.kind !== 'struct') return [gap(struct)];
  return struct.shape.fields.map(({ name }) => ({ name, value: structField(struct, name) }));
}

/** Counted from 0. Positions are lost from the first gap on. */
export function columnAt(table: TracedTable, position: number): TracedValue {
  const column = table[position];
  if (!column) return table.some(isGap) ? everythingIn(table.slice(table.findIndex(isGap))) : everythingIn(table);
  const firstGap = table.findIndex(isGap);
  return firstGap < 0 || position < firstGap ? column.value : everythingIn(table.slice(firstGap));
}

/** As in `from t as alias(a, b)`. */
export function renamed(table: TracedTable, aliases: readonly Omit<TracedColumn, 'value'>[]): TracedTable {
  const firstGap = table.findIndex(isGap);
  const kept = table.slice(firstGap < 0 ? aliases.length : Math.min(firstGap, aliases.length));
  return [...aliases.map((alias, position) => ({ ...alias, value: columnAt(table, position) })), ...kept];
}

/** Renames a repeated `a` to `a_1`, as DuckDB does in a subquery or a table. */
export function withDistinctNames<T extends { readonly name: string | undefined }>(columns: readonly T[]): T[] {
  const taken = new Set<string>();
  return columns.map((column) => {
    if (!column.name) return column;
    let name = column.name;
    for (let count = 1; taken.has(name.toLowerCase()); count++) name = `${column.name}_${count}`;
    taken.add(name.toLowerCase());
    return { ...column, name };
  });
}

export function unionByPosition(left: TracedTable, right: TracedTable, either = anyOf): TracedTable {
  const [leftGap, rightGap] = [left.findIndex(isGap), right.findIndex(isGap)];
  const aligned = leftGap >= 0 || rightGap >= 0 || left.length === right.length;
  const valueAt = (own: TracedValue, position: number): TracedValue => {
    if (!aligned) return blend([everythingIn(left), everythingIn(right)]);
    if (leftGap < 0 || position < leftGap) return either([own, columnAt(right, position)]);
    return anyOf([own, everythingIn(right.slice(rightGap < 0 ? leftGap : Math.min(leftGap, rightGap)))]);
  };
  return left.map(({ name, value, definitions }, position) => ({ name, value: valueAt(value, position), definitions }));
}

export function unionByName(left: TracedTable, right: TracedTable): TracedTable {
  const added = right.filter(({ name }) => !name || !knownColumn(left, name));
  return [...left, ...added].map(({ name, value, definitions }) => {
    if (!name) return { name, value, definitions };
    return mergeColumns(
      name,
      [left, right].flatMap((side) => columnNamed(side, name) ?? []),
    );
  });
}

/** Whether the table has just these columns, in this order. */
export function isAligned(table: TracedTable, names: readonly string[]): boolean {
  return table.length === names.length && table.every(({ name }, at) => name === '' || sameName(name, names[at]));
}

/** The table under the names that the database gave its columns, so with no gaps. */
export function fitted(table: TracedTable, names: readonly string[]): TracedTable {
  if (isAligned(table, names)) return table.map((column, position) => ({ ...column, name: names[position] }));
  const unnamed = table.filter(({ name }) => name === '');
  return names.map((name) => {
    const known = knownColumn(table, name);
    if (known) return { ...known, name };
    const guessed = guessedColumn(table, name);
    if (!guessed) return { name, value: everythingIn(table) };
    return { ...guessed, value: anyOf([guessed.value, everythingIn(unnamed)]) };
  });
}
