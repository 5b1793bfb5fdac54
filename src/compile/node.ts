import type { Relation } from '../engine/relation.ts';
import type { NodeConfig } from '../project/config.ts';
import type { ProjectFile } from '../project/project.ts';
import type { ColumnProperties, Constraint, Exposure, SourceTable, UnitTest } from '../project/properties.ts';
import type { Storage } from '../project/storage.ts';
import type { Site } from '../template/index.ts';

/** As dbt spells it: `model.shop.orders`, `source.shop.gmall.sku_info`. */
export type NodeId = string;

/** A call of `ref` or `source`, as written. */
export interface Reference {
  readonly name: string;
  /** Set for a call of `source`. */
  readonly sourceName?: string | undefined;
  readonly packageName?: string | undefined;
  readonly version?: string | undefined;
  readonly site?: Site | undefined;
}

/** The same for calls that name a node in the same way. */
export function referenceKey({ packageName, sourceName, name, version }: Reference): string {
  return `${packageName} ${sourceName} ${name} ${version}`;
}

interface NodeBase {
  readonly id: NodeId;
  readonly name: string;
  readonly packageName: string;
  /** The node's package, its folders and its name, in that order. */
  readonly fqn: readonly string[];
  /** The file that defines the node, and where in it. A seed's text is left empty. */
  readonly file: ProjectFile;
  /** A getter, like `fingerprint`, so a spread copy of a node lacks it. */
  readonly offset: number;
  /** Its template as written. Empty for a node that has none. */
  readonly code: string;
  /** Every layer merged and validated. */
  readonly config: NodeConfig;
  /** Its kind, resolved from `config`. */
  readonly storage: Storage;
  readonly tags: readonly string[];
  readonly description: string;
  /** The YAML file with its properties, where that isn't `file`: `shop://models/schema.yml`. */
  readonly describedAt?: string | undefined;
  readonly parents: readonly NodeId[];
  readonly references: readonly Reference[];
  /** The ids of the macros that it was seen to call. */
  readonly macros: readonly string[];
  /** Those of them that its own templates call. */
  readonly calledMacros?: readonly string[] | undefined;
  /** Changes with the node's text, its settings, and the macros, vars and environment variables that it uses. */
  readonly fingerprint: string;
  /** Like `fingerprint`, but blind to comments and spacing. It stands in for SQL that only the database can tell. */
  readonly wording: string;
  /** A hash of all besides SQL that decides its rows and how they are stored. */
  readonly settings: string;
  /** What its templates, those of its hooks and ephemeral parents included, ask for in any of their branches. */
  readonly reads: {
    readonly runDate: boolean;
    readonly firstDay: boolean;
    /** `is_incremental`, in its own templates. */
    readonly incremental: boolean;
    /** `this`, in the select itself. */
    readonly itself: boolean;
    /** The columns, in lower case, whose greatest value in a whole table its SQL asks for. */
    readonly maxima?: readonly string[] | undefined;
    /** A table of the project, named without `ref`. */
    readonly byName?: boolean;
    /** A mask that writes a secret salt into the SQL. */
    readonly salt?: boolean | undefined;
    /** The clock, or the command and its flags, so that its SQL differs from run to run though no code has changed. */
    readonly invocation?: boolean | undefined;
  };
  /** Why wh can't build it, such as needing what its engine lacks. It is refused when it is selected. */
  readonly unsupported?: string | undefined;
}

interface RelationNodeBase extends NodeBase {
  readonly relation: Relation;
  /** The columns that the properties document, which may not be those of the select. */
  readonly columns: readonly ColumnProperties[];
}

export interface ModelNode extends RelationNodeBase {
  /** `snapshot` is one in the snapshots folder; a model anywhere can be materialized as a snapshot. */
  readonly kind: 'model' | 'snapshot' | 'analysis';
  readonly version?: string | undefined;
  readonly latestVersion?: string | undefined;
  readonly deprecationDate?: string | undefined;
  readonly timeSpine?: unknown;
  /** Those on the model as a whole. */
  readonly constraints: readonly Constraint[];
}

export interface SeedNode extends RelationNodeBase {
  readonly kind: 'seed';
}

export interface SourceNode extends RelationNodeBase {
  readonly kind: 'source';
  readonly sourceName: string;
  readonly table: SourceTable;
  /** Where wh loads it from. Undefined for a table that something else fills. */
  readonly origin: 'files' | 'database' | undefined;
}

/** What part of its subject a test needs to see for its verdict on a row. */
export type TestScope =
  | { readonly kind: 'row' }
  /** The rows that share these columns' values. */
  | { readonly kind: 'group'; readonly columns: readonly string[] }
  /** One day's rows, where the subject has a column for the day, and otherwise all. */
  | { readonly kind: 'day' }
  | { readonly kind: 'table' };

export interface TestNode extends NodeBase {
  readonly kind: 'test';
  readonly relation: Relation;
  /** For a generic test, the node that it is declared on. */
  readonly subject?: NodeId | undefined;
  readonly generic?: {
    readonly name: string;
    readonly namespace?: string | undefined;
    readonly column?: string | undefined;
    /** The `model` argument, as dbt writes it. */
    readonly model: string;
    readonly arguments: Readonly<Record<string, unknown>>;
  };
  readonly scope: TestScope;
}

export interface UnitTestNode extends NodeBase {
  readonly kind: 'unit_test';
  readonly subject: NodeId;
  readonly definition: UnitTest;
}

export interface ExposureNode extends NodeBase {
  readonly kind: 'exposure';
  readonly definition: Exposure;
}

export type RelationNode = ModelNode | SeedNode | SourceNode;
export type Node = RelationNode | TestNode | UnitTestNode | ExposureNode;

type Without<N, Keys extends PropertyKey> = N extends unknown ? Omit<N, Keys> : never;

/** What can be said of a node from its own files, before it is linked to the others. */
export type NodeDescription<N extends Node = Node> = Without<
  N,
  'offset' | 'parents' | 'references' | 'macros' | 'fingerprint' | 'wording' | 'settings' | 'reads' | 'storage'
>;

export function isEphemeral(node: NodeDescription): boolean {
  return node.kind === 'model' && node.config.materialized === 'ephemeral';
}

export function isHive(node: NodeDescription): boolean {
  return node.config.dialect === 'hive';
}

export function isTest(node: Node): node is TestNode | UnitTestNode {
  return node.kind === 'test' || node.kind === 'unit_test';
}

export function hasRelation(node: NodeDescription): node is NodeDescription<RelationNode | TestNode> {
  return node.kind !== 'unit_test' && node.kind !== 'exposure';
}

/** Whether `wh run` has anything to store for the node. */
export function isBuildable<D extends NodeDescription>(node: D): node is Extract<D, { kind: RelationNode['kind'] }> {
  if (node.kind === 'source') return node.origin !== undefined;
  if (node.kind === 'model') return !isEphemeral(node);
  return node.kind === 'seed' || node.kind === 'snapshot';
}

/** The name that people use: `orders`, `orders.v2`, `gmall.sku_info`. */
export function labelOf(node: NodeDescription): string {
  if (node.kind === 'source') return `${node.sourceName}.${node.name}`;
  return node.kind === 'model' && node.version !== undefined ? `${node.name}.v${node.version}` : node.name;
}

export function isPython({ file }: Pick<Node, 'file'>): boolean {
  return file.path.endsWith('.py');
}
