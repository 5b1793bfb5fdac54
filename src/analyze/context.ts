import type { DaySet } from '../calendar/day-set.ts';
import type { Compiler, RenderOptions } from '../compile/compiler.ts';
import type { Node, NodeId, RelationNode } from '../compile/node.ts';
import type { Binder } from '../engine/binder.ts';
import type { Session } from '../engine/engine.ts';
import type { Column, Relation } from '../engine/relation.ts';
import type { StoredPersonal } from '../ledger/facts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { NodeAnalysis } from './node-analysis.ts';
import type { AnalysisDays } from './nodes/variants.ts';
import type { RelationIndex } from './relations.ts';

export interface AnalysisOptions extends AnalysisDays {
  /** The columns of a table in the open warehouse. Undefined if it doesn't exist. */
  readonly describeTable?: ((relation: Relation) => Promise<readonly Column[] | undefined>) | undefined;
  /** With it and `describeTable`, the personal data that tables still hold from earlier code counts too. */
  readonly ledger?: Ledger | undefined;
  /** The days of each node whose rows are about to be replaced, and so don't count. */
  readonly replacing?: ReadonlyMap<NodeId, DaySet> | undefined;
  /** A session outside any transaction, for looking at rows of which the ledger has no record. */
  readonly surveySession?: Session | undefined;
  readonly leftovers?: ReadonlyMap<NodeId, Leftovers> | undefined;
}

/** Personal data that a table holds, though its select no longer gives it. */
export interface Leftovers {
  /** All that the table has. */
  readonly columns: readonly Column[];
  readonly personal: readonly StoredPersonal[];
}

/** A compiler for one engine, with what makes its SQL fit for analysis. */
export interface AnalysisRenderer {
  readonly compiler: Compiler;
  readonly options: Pick<RenderOptions, 'substitute' | 'wrapMacro'>;
}

/** What the analysis of one node can ask of the analysis of the project. */
export interface AnalysisContext extends AnalysisOptions {
  readonly workspace: Workspace;
  readonly binder: Binder;
  readonly relations: RelationIndex;
  /** `exposed` follows the columns of only those nodes that personal data could reach. */
  readonly trace: 'all' | 'exposed';
  /** Gives the SQL that would run, which is what is traced. */
  readonly forWarehouse: AnalysisRenderer;
  /** Gives the SQL that is bound. It is the same renderer unless the warehouse is on another engine. */
  readonly forBinder: AnalysisRenderer;
  /** Undefined if `other` in turn waits for `reader`, which only a table named by hand can bring about. */
  analysisFor(reader: Node, other: RelationNode): Promise<NodeAnalysis | undefined>;
  /** Where to note what a node's analysis depends on, if it is to be cached. */
  readonly dependenciesOf?: ((node: Node) => Set<string> | undefined) | undefined;
  isDaily(node: Node): boolean;
  /** Whether a hook or a macro has a statement that creates something of this name. */
  isCreatedByUser(name: string): boolean;
}
