import { dependOn, EVERYTHING } from '../../cache/index.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Value } from '../../template/index.ts';
import type { RenderOptions } from '../compiler.ts';
import { nodeRelation, relationValue } from '../context/node-relation.ts';
import type { RelationValue } from '../context/relation.ts';
import type { Database, Phase } from '../context/scope.ts';
import type { Linked } from '../link/link.ts';
import { graphValue } from '../data/graph.ts';
import {
  hasRelation,
  isBuildable,
  isEphemeral,
  labelOf,
  type Node,
  type NodeId,
  type Reference,
  type RelationNode,
} from '../node.ts';
import type { Setup } from '../setup.ts';
import { callOf } from '../written-calls.ts';

export interface Rendering {
  readonly setup: Setup;
  readonly linked: Linked;
}

export interface RenderRequest {
  readonly node: Node | undefined;
  readonly packageName: string;
  readonly options: Phase['options'];
  /** Whether `ref` may name only the node's parents. */
  readonly keepsToParents: boolean;
}

export function findNode({ linked }: Rendering, reference: Reference, packageName: string): RelationNode {
  return linked.nodes.get(linked.names.find(reference, packageName).id) as RelationNode;
}

/** A render whose text is used. */
export class RenderPhase implements Phase {
  readonly toleratesMissingVars = false;
  readonly packageName: string;
  readonly options: Omit<RenderOptions, 'session'>;
  /** The ephemeral models that it has referred to. */
  readonly ephemerals = new Map<NodeId, RelationNode>();
  /** The nodes that it has had from `ref`, `source` or `this`. */
  readonly referred = new Set<NodeId>();

  constructor(
    private readonly rendering: Rendering,
    private readonly request: RenderRequest,
    readonly database: Database | undefined,
  ) {
    this.packageName = request.packageName;
    this.options = request.options;
  }

  node(): Node | undefined {
    return this.request.node;
  }

  /** The settings were taken when the node was parsed. */
  configure(): void {}

  refer(reference: Reference): Value {
    const { node, keepsToParents } = this.request;
    const target = findNode(this.rendering, reference, this.packageName);
    // A source that wh doesn't load is there whatever the order.
    const needsOrder = target.kind !== 'source' || target.origin !== undefined;
    if (node && keepsToParents && needsOrder && !node.parents.includes(target.id)) throw hiddenParent(node, target);
    this.referred.add(target.id);
    return this.relationOf(target);
  }

  relationOf(target: RelationNode): RelationValue {
    const { setup } = this.rendering;
    const { substitute, relocate, rowFilter } = this.options;
    if (isEphemeral(target)) this.ephemerals.set(target.id, target);
    const elsewhere = isEphemeral(target) ? undefined : relocate?.(target);
    const relation = elsewhere ? relationValue(setup, elsewhere) : nodeRelation(setup, target);
    if (!substitute && !rowFilter) return relation;
    return relation.with({
      substitute: () => substitute?.(target) ?? relation.fields.substitute?.(),
      filter: rowFilter?.(target),
    });
  }

  self(): Value | undefined {
    const { node } = this.request;
    if (!node || !hasRelation(node)) return undefined;
    this.referred.add(node.id);
    const { setup } = this.rendering;
    const { substitute, relocate } = this.options;
    const elsewhere = isBuildable(node) ? relocate?.(node) : undefined;
    const relation = elsewhere ? relationValue(setup, elsewhere) : nodeRelation(setup, node);
    if (!substitute || node.kind === 'test') return relation;
    return relation.with({ substitute: () => substitute(node as RelationNode) ?? relation.fields.substitute?.() });
  }

  graph(): Value {
    dependOn(EVERYTHING);
    const known = graphs.get(this.rendering) ?? graphValue(this.rendering.setup, this.rendering.linked);
    graphs.set(this.rendering, known);
    return known;
  }
}

export function hiddenParent(node: Node, target: RelationNode): WhError {
  return new WhError({
    code: 'hidden-ref',
    message: `${labelOf(node)} reads ${labelOf(target)} only under a condition, so wh couldn't know to build that first.`,
    hint: `Add this line at the top of the file: -- depends_on: {{ ${callOf(target)} }}`,
  });
}

const graphs = new WeakMap<Rendering, Value>();
