import { anyOf, asField, blend, fieldOf, withShape, type Value } from './value.ts';

/**
 * A column, whose name is empty if only DuckDB could spell it. Without a name it is a gap: any number of columns
 * that can't be listed, such as those of an undeclared source. A gap's value is a struct of them.
 */
export interface Entry {
  readonly name: string | undefined;
  readonly value: Value;
  /** The table in `from` that it belongs to, in lower case. */
  readonly owner?: string | undefined;
}

export type Table = readonly Entry[];

export function gap(value: Value): Entry {
  return { name: undefined, value: withShape(value, undefined) };
}

export function isGap(entry: Entry): boolean {
  return entry.name === undefined;
}

export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

export function knownColumn(table: Table, name: string): Value | undefined {
  const found = table.filter((entry) => sameName(entry.name, name));
  return found.length > 1 ? anyOf(found.map((entry) => entry.value)) : found[0]?.value;
}

/** What the column would be made of if it is in one of the gaps. */
export function guessedColumn(table: Table, name: string): Value | undefined {
  const gaps = table.filter(isGap);
  return gaps.length === 0 ? undefined : anyOf(gaps.map((entry) => fieldOf(entry.value, name)));
}

export function columnOf(table: Table, name: string): Value | undefined {
  return knownColumn(table, name) ?? guessedColumn(table, name);
}

/** The answer wherever it isn't clear which column is meant. */
export function everythingIn(table: Table): Value {
  return blend(table.map((entry) => entry.value));
}

/** A whole row, as a struct. */
export function rowOf(table: Table): Value {
  const row = anyOf(
    table.map(({ name, value }) => (name === undefined ? value : name ? asField(name, value) : blend([value]))),
  );
  const fields = table.map(({ name = '', value }) => ({ name, shape: value.shape }));
  return withShape(row, table.some(isGap) ? undefined : { kind: 'struct', fields });
}

/** A struct's fields, as columns. */
export function spread(struct: Value): Table {
  if (struct.shape?.kind !== 'struct') return [gap(struct)];
  return struct.shape.fields.map(({ name }) => ({ name, value: fieldOf(struct, name) }));
}

/** Counted from 0. Positions are lost from the first gap on. */
export function columnAt(table: Table, position: number): Value {
  const entry = table[position];
  if (!entry) return table.some(isGap) ? everythingIn(table.slice(table.findIndex(isGap))) : everythingIn(table);
  const firstGap = table.findIndex(isGap);
  return firstGap < 0 || position < firstGap ? entry.value : everythingIn(table.slice(firstGap));
}

/** As in `from t as alias(a, b)`. */
export function renamed(table: Table, names: readonly string[] = []): Table {
  const firstGap = table.findIndex(isGap);
  const kept = table.slice(firstGap < 0 ? names.length : Math.min(firstGap, names.length));
  return [...names.map((name, position) => ({ name, value: columnAt(table, position) })), ...kept];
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

export function unionByPosition(left: Table, right: Table): Table {
  const leftGap = left.findIndex(isGap);
  const aligned = leftGap >= 0 || right.some(isGap) || left.length === right.length;
  return left.map(({ name, value }, position) => {
    if (!aligned) return { name, value: blend([everythingIn(left), everythingIn(right)]) };
    if (leftGap < 0 || position < leftGap) return { name, value: anyOf([value, columnAt(right, position)]) };
    const rightGap = right.findIndex(isGap);
    return {
      name,
      value: anyOf([value, everythingIn(right.slice(rightGap < 0 ? leftGap : Math.min(leftGap, rightGap)))]),
    };
  });
}

export function unionByName(left: Table, right: Table): Table {
  const added = right.filter(({ name }) => !name || !knownColumn(left, name));
  return [...left, ...added].map(({ name, value }) => {
    if (!name) return { name, value };
    return { name, value: anyOf([left, right].flatMap((side) => columnOf(side, name) ?? [])) };
  });
}

/** The table under the names that the database gave its columns, so with no gaps. */
export function fitted(table: Table, names: readonly string[]): Table {
  const aligned =
    table.length === names.length &&
    table.every(({ name }, position) => name === '' || sameName(name, names[position]));
  const unnamed = table.filter(({ name }) => name === '');
  return names.map((name, position) => {
    if (aligned) return { name, value: columnAt(table, position) };
    const guessed = guessedColumn(table, name);
    const otherwise = guessed ? anyOf([guessed, everythingIn(unnamed)]) : everythingIn(table);
    return { name, value: knownColumn(table, name) ?? otherwise };
  });
}
