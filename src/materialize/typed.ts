import type { Column } from '../engine/relation.ts';

/** A select together with its columns. */
export interface Typed {
  readonly sql: string;
  readonly columns: readonly Column[];
}
