/** A table or view. Without `database` it is in the target's own. */
export interface Relation {
  readonly database?: string | undefined;
  readonly schema: string;
  readonly name: string;
}

export type RelationKind = 'table' | 'view';

export interface Column {
  readonly name: string;
  /** As the engine spells it, fit for a cast or a column definition. */
  readonly type: string;
}

/** Column names are compared as both engines compare them: without letter case. */
export function findColumn<T extends { readonly name: string }>(columns: readonly T[], name: string): T | undefined {
  const wanted = name.toLowerCase();
  return columns.find((column) => column.name.toLowerCase() === wanted);
}
