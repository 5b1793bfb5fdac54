import { labelOf, type Node, type NodeId } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { locate, type Location } from '../diagnostics/location.ts';
import type { StoredPersonal } from '../ledger/facts.ts';
import type { SqlSpan } from './trace/span.ts';
import type { ColumnDefinition } from './trace/table.ts';
import { CONSTANT, type TracedValue } from './trace/value.ts';

export interface AnalyzedColumn {
  readonly name: string;
  readonly type: string | undefined;
  /** What it is made of. Nothing, where the node wasn't traced. */
  readonly value: TracedValue;
  /** Where its name comes from, if a select gave it. */
  readonly definitions?: readonly ColumnDefinition[] | undefined;
}

/** What is known of the columns of a select or a table. */
export interface ColumnSet {
  readonly columns: readonly AnalyzedColumn[];
  /** What further columns would be made of. Undefined if there are none, and the order of `columns` is certain. */
  readonly rest: TracedValue | undefined;
  /** Whether a name that isn't among `columns` is a mistake. */
  readonly complete: boolean;
}

/** A name in a select that stands for a column, in whichever clause. Of `t.a.field`, it is the `a`. */
export interface ColumnMention {
  readonly span: SqlSpan;
  readonly definitions: readonly ColumnDefinition[];
}

/** All that analysis found out about one node. */
export interface NodeAnalysis extends ColumnSet {
  readonly node: Node;
  readonly errors: readonly Diagnostic[];
  /** Why the node may have mistakes that weren't found. */
  readonly unchecked?: Diagnostic | undefined;
  /** Whether it has a column that is marked as personal, or reads one however indirectly. */
  readonly exposed: boolean;
  /** What its table still holds from earlier code. */
  readonly leftovers?: readonly StoredPersonal[] | undefined;
  /** Those of each select that its template can give, if it was traced. */
  readonly mentions?: readonly ColumnMention[] | undefined;
  /** The places where the names of columns become values, as in an UNPIVOT or a whole row. */
  readonly namesAsValues?: readonly ColumnMention[] | undefined;
}

/** Each node comes after its parents. */
export type ProjectAnalysis = ReadonlyMap<NodeId, NodeAnalysis>;

export const UNKNOWN_COLUMNS: ColumnSet = { columns: [], rest: CONSTANT, complete: false };

export function isTyped({ columns }: ColumnSet): boolean {
  return columns.every(({ type }) => type !== undefined);
}

export function uncheckedBecause(
  node: Node,
  reason: string,
  more: { hint?: string; location?: Location } = {},
): Diagnostic {
  const message = `${labelOf(node)} is unchecked: ${reason}`;
  return { code: 'unchecked', severity: 'warning', message, location: locate(node.file, node.offset), ...more };
}

const outlines = new WeakMap<NodeAnalysis, string>();

/** All that a node's readers take from its analysis. */
export function outline(analysis: NodeAnalysis): string {
  const { columns, rest, complete, exposed } = analysis;
  const text =
    outlines.get(analysis) ??
    JSON.stringify([columns.map(({ name, type }) => [name, type]), rest !== undefined, complete, exposed]);
  outlines.set(analysis, text);
  return text;
}
