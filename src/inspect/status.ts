import type { Day } from '../calendar/day.ts';
import type { Node, RelationNode } from '../compile/node.ts';
import type { Warehouse } from '../engine/engine.ts';
import type { Cadence } from '../graph/cadence.ts';
import type { DayRange } from '../plan/days.ts';
import { decide } from '../plan/decide.ts';
import type { Verdict } from '../plan/judge.ts';
import { WHOLE } from '../plan/ledger.ts';
import { assess } from '../plan/plan.ts';
import { surveyWarehouse } from '../plan/survey.ts';
import { findOrphans, type Orphan } from '../lifecycle/orphans.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface NodeStatus {
  readonly node: RelationNode;
  readonly cadence: Cadence;
  /** In order. A node that isn't daily has one, of the last day. */
  readonly days: ReadonlyMap<Day, Verdict>;
}

export interface WarehouseStatus {
  /** Each after its parents. */
  readonly nodes: readonly NodeStatus[];
  readonly orphans: readonly Orphan[];
  /** False if the warehouse has no ledger, and a run wouldn't start one. Then only whether a table exists is known. */
  readonly tracked: boolean;
}

/** What a plain run would make of each day: one that will be stale once its parents have caught up is stale already. */
export async function readStatus(
  workspace: Workspace,
  warehouse: Warehouse,
  only: DayRange & { readonly selected?: ReadonlySet<Node> } = {},
): Promise<WarehouseStatus> {
  const { project, compiler, graph, invocation } = workspace;
  const holdings = await surveyWarehouse(project, graph, warehouse);
  const context = { project, compiler, graph, holdings, now: invocation.startedAt };
  const { situation, keepsLedger } = await assess(context, { command: 'build', selected: new Set(graph.order) });
  const { facts, ledger } = situation.judge;
  const nodes = new Map<Node, NodeStatus & { days: Map<Day, Verdict> }>();
  decide({ ...situation, behaviour: { ...situation.behaviour, skip_up_to_date: true } }, (node, day, verdict) => {
    const { cadence } = facts.traits(node);
    if (only.selected?.has(node) === false) return;
    const status = nodes.get(node) ?? { node, cadence, days: new Map() };
    nodes.set(node, status);
    if (cadence === 'daily' && (day < (only.from ?? day) || day > (only.to ?? day))) return;
    const unrecorded = !keepsLedger && holdings.existing.has(node) && !ledger.book(node).entries.has(WHOLE);
    status.days.set(day, unrecorded ? { state: 'built', reason: 'it exists' } : verdict);
  });
  return { nodes: [...nodes.values()], orphans: await findOrphans(graph, ledger, warehouse), tracked: keepsLedger };
}
