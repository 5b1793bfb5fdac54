import { parseTypeName, type TypeName } from '../../sql/index.ts';

/** As much of a type as decides which columns `unnest(x)` and `x.*` give. */
export type TypeShape =
  | { readonly kind: 'scalar' }
  | { readonly kind: 'list'; readonly item: TypeShape | undefined }
  | {
      readonly kind: 'struct';
      readonly fields: readonly { readonly name: string; readonly shape: TypeShape | undefined }[];
    };

const SCALAR: TypeShape = { kind: 'scalar' };

/** Reads a type as DuckDB prints it, such as `STRUCT(id INTEGER, "a b" VARCHAR[])[]`. */
export function shapeOfType(type: string): TypeShape | undefined {
  if (!type.startsWith('STRUCT') && !type.endsWith(']')) return SCALAR;
  const parsed = parseTypeName(type, 'duckdb');
  return parsed && shapeOf(parsed);
}

function shapeOf({ name, members }: TypeName): TypeShape {
  if (name === 'array') return { kind: 'list', item: members[0] && shapeOf(members[0]) };
  if (name !== 'struct') return SCALAR;
  return {
    kind: 'struct',
    fields: members.map((member) => ({ name: member.label?.text ?? '', shape: shapeOf(member) })),
  };
}

export function itemShape(shape: TypeShape | undefined): TypeShape | undefined {
  return shape?.kind === 'list' ? shape.item : undefined;
}
