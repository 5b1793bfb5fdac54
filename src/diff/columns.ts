import { type Column, findColumn } from '../engine/relation.ts';

export interface ColumnChanges {
  readonly added: readonly Column[];
  readonly removed: readonly Column[];
  readonly retyped: readonly (Column & { readonly was: string })[];
}

export function compareColumns(before: readonly Column[], after: readonly Column[]): ColumnChanges {
  return {
    added: after.filter(({ name }) => !findColumn(before, name)),
    removed: before.filter(({ name }) => !findColumn(after, name)),
    retyped: after.flatMap(({ name, type }) => {
      const was = findColumn(before, name)?.type ?? type;
      return was === type ? [] : [{ name, type, was }];
    }),
  };
}
