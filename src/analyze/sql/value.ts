import { isDeepStrictEqual } from 'node:util';
import type { Location } from '../../diagnostics/location.ts';
import { findColumn } from '../../engine/relation.ts';
import type { Shape } from './shape.ts';

/**
 * How an input reaches an output. `value`: the output is made of it. `masked`: it passed through a mask.
 * `indirect`: it was only counted, or it picked, grouped or ordered the rows of an aggregate or a window.
 */
export type Flow = 'value' | 'masked' | 'indirect';

/** A column and then struct fields, in lower case. A list counts as its items. */
export type Path = readonly string[];

export interface Input {
  /** The id of the node that is read. */
  readonly table: string;
  /** What is read of it. Empty for those of its columns whose names aren't known. */
  readonly from: Path;
  /** The field of the value that it ends up in. Empty for the value as a whole. */
  readonly to: Path;
  /** Whether it arrives unchanged, so that a field of it is that field of the input. */
  readonly intact: boolean;
  readonly flow: Flow;
  /** Set if it is read from among the columns whose names aren't known: those that are, and so aren't meant. */
  readonly besides?: readonly string[] | undefined;
  /** Where the select takes it up. */
  readonly at?: (() => Location) | undefined;
  /** Why it is only assumed to be an input. */
  readonly assumed?: string | undefined;
}

/** What an expression is made of. */
export interface Value {
  readonly inputs: readonly Input[];
  readonly shape?: Shape | undefined;
}

export const CONSTANT: Value = { inputs: [] };

/** Keeps paths finite in a recursive CTE that nests a struct in itself. */
export const LONGEST_PATH = 8;

/** A value that is any one of `values`, as in `coalesce` or a union. */
export function anyOf(values: readonly Value[]): Value {
  const filled = values.filter(({ inputs }) => inputs.length > 0);
  if (filled.length <= 1) return { inputs: filled[0]?.inputs ?? [], shape: commonShape(values) };
  return { inputs: distinct(filled.flatMap(({ inputs }) => inputs)), shape: commonShape(values) };
}

export function distinct(all: readonly Input[]): readonly Input[] {
  if (all.length <= 1) return all;
  const inputs = new Map<string, Input>();
  for (const input of all) {
    const { table, from, to, intact, flow, besides } = input;
    const key = JSON.stringify([table, from, to, intact, flow, besides?.length]);
    if (!inputs.has(key) || inputs.get(key)?.assumed) inputs.set(key, input);
  }
  return [...inputs.values()];
}

/** DuckDB gives structs that differ all the fields of each, so a shape holds only if every value with content has it. */
function commonShape(values: readonly Value[]): Shape | undefined {
  const [first, ...rest] = values.filter(
    ({ shape, inputs }) => shape ?? inputs.some(({ flow }) => flow !== 'indirect'),
  );
  return rest.every(({ shape }) => shape === first?.shape || isDeepStrictEqual(shape, first?.shape))
    ? first?.shape
    : undefined;
}

/** A value computed from all of `values`, every part of which may hold any of them. */
export function blend(values: readonly Value[], flow: Flow = 'value'): Value {
  const inputs = values.flatMap((value) => value.inputs);
  return {
    inputs: distinct(inputs.map((input) => ({ ...input, to: [], intact: false, flow: weaker(input.flow, flow) }))),
  };
}

function weaker(a: Flow, b: Flow): Flow {
  return a === 'value' || b === 'indirect' ? b : a;
}

export function fieldOf(value: Value, name: string): Value {
  const key = name.toLowerCase();
  const inputs = value.inputs.flatMap((input) => {
    if (input.to.length > 0) return input.to[0] === key ? [{ ...input, to: input.to.slice(1) }] : [];
    if (!input.intact) return [input];
    return [input.from.length < LONGEST_PATH ? { ...input, from: [...input.from, key] } : { ...input, intact: false }];
  });
  return { inputs, shape: value.shape?.kind === 'struct' ? findColumn(value.shape.fields, name)?.shape : undefined };
}

/** A struct with `value` as its field `name`. */
export function asField(name: string, value: Value): Value {
  const inputs = value.inputs.map((input) => {
    const to = [name.toLowerCase(), ...input.to];
    return to.length > LONGEST_PATH ? { ...input, to: to.slice(0, LONGEST_PATH), intact: false } : { ...input, to };
  });
  return { inputs };
}

export function withShape(value: Value, shape: Shape | undefined): Value {
  return { inputs: value.inputs, shape };
}

/** A value that is taken to be made of its inputs only because nothing better is known. */
export function assumed(value: Value, reason: string): Value {
  return { inputs: blend([value]).inputs.map((input) => ({ ...input, assumed: reason })) };
}
