import type { RenderOptions } from '../../compile/compiler.ts';
import { isEphemeral, type Node, type NodeId, type RelationNode } from '../../compile/node.ts';
import { dailyAsOf } from '../../materialize/as-of.ts';
import { WHOLE } from '../../plan/ledger.ts';
import { isPureSelect } from '../../project/storage.ts';
import { renderOptionsOf, type StepContext } from '../context.ts';
import { newBuild } from './new-build.ts';
import { traced } from '../../compile/trace.ts';

export type Substitute = NonNullable<RenderOptions['substitute']>;

/**
 * Shows a step the warehouse as it stood on the step's day, so that a rerun, or a backfill whose days overlap, gives
 * what a build in order gave. A table that holds later days is cut off, and a view or table that was computed from
 * them gives way to its select.
 */
export class AsOf {
  private readonly context: StepContext;
  private readonly names = new Map<NodeId, string | undefined>();
  readonly substitute: Substitute = ({ id }) => this.names.get(id);

  constructor(context: StepContext) {
    this.context = context;
  }

  /** Call it inside the transaction, before `node` is rendered with `substitute`. */
  async prepareParents(node: Node): Promise<void> {
    for (const parent of this.context.workspace.graph.parents(node.id)) {
      if (this.names.has(parent.id) || !('relation' in parent) || parent.kind === 'test') continue;
      this.names.set(parent.id, undefined);
      if (isEphemeral(parent)) await this.prepareParents(parent);
      else if (this.isAhead(parent)) this.names.set(parent.id, await this.standIn(parent));
    }
  }

  private isAhead(node: RelationNode): boolean {
    const { plan, day, rendering } = this.context;
    const { cadence, inputs } = plan.after.facts.traits(node);
    const book = plan.after.ledger.book(node);
    const hasLaterDays = (daily: Node): boolean => (plan.after.ledger.book(daily).days.at(-1) ?? day) > day;
    if (rendering.relocate?.(node)) return false;
    if (cadence === 'daily') return hasLaterDays(node);
    if (!isPureSelect(node.storage)) return false;
    if (cadence === 'latest' && book.entries.get(WHOLE)?.day !== day) return true;
    return (cadence === 'undated' || node.config.materialized === 'view') && [...inputs.keys()].some(hasLaterDays);
  }

  private async standIn(node: RelationNode): Promise<string | undefined> {
    const { context } = this;
    const { session, workspace, plan } = context;
    if (plan.after.facts.traits(node).cadence === 'daily') {
      if (!(await session.kindOf(node.relation))) return undefined;
      const from = await dailyAsOf(newBuild(context, node, { existing: 'table' }));
      return session.name(`select * from ${from} as as_of`, node.relation.name);
    }
    await this.prepareParents(node);
    const rendered = await workspace.compiler.render(node, {
      ...renderOptionsOf(context),
      substitute: this.substitute,
    });
    return traced([rendered], () => session.name(rendered.sql, node.relation.name));
  }
}
