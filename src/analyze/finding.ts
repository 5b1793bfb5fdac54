import type { Node } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { CONSTANT, type Value } from './sql/value.ts';

export interface FoundColumn {
  readonly name: string;
  readonly type: string | undefined;
  /** What it is made of. Nothing, where the node wasn't traced. */
  readonly value: Value;
}

/** What is known of the columns of a select or a table. */
export interface Columns {
  readonly columns: readonly FoundColumn[];
  /** What further columns would be made of. Undefined if there are none, and the order of `columns` is certain. */
  readonly rest: Value | undefined;
  /** Whether a name that isn't among `columns` is a mistake. */
  readonly complete: boolean;
}

/** All that analysis found out about one node. */
export interface Finding extends Columns {
  readonly node: Node;
  readonly errors: readonly Diagnostic[];
  /** Why the node may have mistakes that weren't found. */
  readonly unchecked?: Diagnostic | undefined;
  /** Whether it has a column that is marked as personal, or reads one however indirectly. */
  readonly exposed: boolean;
}

export const UNKNOWN_COLUMNS: Columns = { columns: [], rest: CONSTANT, complete: false };

export function isTyped({ columns }: Columns): boolean {
  return columns.every(({ type }) => type !== undefined);
}

/** A name as the settings or the documentation have it, which may be in quotes. */
export function bareName(name: string): string {
  return name.trim().replace(/^(["`])(.*)\1$/, '$2');
}
