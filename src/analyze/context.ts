import type { Compiler, RenderOptions } from '../compile/compiler.ts';
import type { Node, RelationNode } from '../compile/node.ts';
import type { Binder } from '../engine/binder.ts';
import type { Column, Relation } from '../engine/relation.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { NodeAnalysis } from './node-analysis.ts';
import type { AnalysisDays } from './nodes/variants.ts';
import type { RelationIndex } from './relations.ts';

export interface AnalysisOptions extends AnalysisDays {
  /** The columns of a table in the open warehouse. Undefined if it doesn't exist. */
  readonly describeTable?: ((relation: Relation) => Promise<readonly Column[] | undefined>) | undefined;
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
  isDaily(node: Node): boolean;
  /** Whether a hook or a macro has a statement that creates something of this name. */
  isCreatedByUser(name: string): boolean;
}
