import type { NodeId } from '../compile/node.ts';
import type { Flow } from './sql/value.ts';

export interface ColumnParent {
  readonly node: NodeId;
  /** `*` stands for those of the node's columns whose names aren't known. */
  readonly column: string;
  readonly flow: Flow;
}

export interface ColumnFacts {
  /** `*` stands for any number of columns whose names aren't known. */
  readonly name: string;
  /** As DuckDB spells it. */
  readonly type: string | undefined;
  readonly parents: readonly ColumnParent[];
  /** The kinds of unmasked personal data in it, such as `phone`. */
  readonly personal: readonly string[];
  /** Whether it holds personal data, all of it masked. */
  readonly masked: boolean;
}

export interface NodeColumns {
  /** As stored: with the day column, or the dates of a snapshot. */
  readonly columns: readonly ColumnFacts[];
  /** Why not all is known of them. */
  readonly unchecked: string | undefined;
}
