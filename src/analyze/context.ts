import type { Compiler, RenderOptions } from '../compile/compiler.ts';
import type { Node, RelationNode, SeedNode, SourceNode } from '../compile/node.ts';
import type { Scratch } from '../engine/duckdb/scratch.ts';
import type { Session } from '../engine/engine.ts';
import type { Column, Relation } from '../engine/relation.ts';
import type { Graph } from '../graph/graph.ts';
import type { Finding } from './finding.ts';
import type { Days } from './occasions.ts';
import type { Relations } from './relations.ts';

export interface Setting extends Days {
  readonly graph: Graph;
  readonly scratch: Scratch;
  readonly relations: Relations;
  /** Renders for the scratch database. */
  readonly compiler: Compiler;
  /** Where the warehouse is on another engine: what renders for that one, and its prefixes for dispatch. */
  readonly foreign: { readonly compiler: Compiler; readonly dispatchNames: readonly string[] } | undefined;
  /** `exposed` follows the columns of only those nodes that personal data could reach. */
  readonly trace: 'all' | 'exposed';
  /** The columns in the files of a seed or a source, or undefined if they can't be read. */
  readonly columnsInFiles: (
    node: SeedNode | SourceNode,
    daily: boolean,
    session: Session,
  ) => Promise<readonly Column[] | undefined>;
  readonly describeTable?: ((relation: Relation) => Promise<readonly Column[] | undefined>) | undefined;
}

/** What the analysis of one node can ask of the analysis of the project. */
export interface Context extends Setting {
  readonly renderOptions: Pick<RenderOptions, 'substitute' | 'wrapMacro'>;
  /** Undefined if `other` in turn waits for `reader`, which only a table named by hand can bring about. */
  findingFor(reader: Node, other: RelationNode): Promise<Finding | undefined>;
  isDaily(node: Node): boolean;
  /** Whether a hook or a macro has a statement that creates something of this name. */
  isCreatedByUser(name: string): boolean;
  /** Whether the node calls a macro of the user's that has a version for the warehouse's own engine. */
  hasForeignMacro(node: Node): boolean;
}
