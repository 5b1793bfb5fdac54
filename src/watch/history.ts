import type { Day } from '../calendar/day.ts';
import { isBuildable, labelOf, type Node, type RelationNode } from '../compile/node.ts';
import type { Warehouse } from '../engine/engine.ts';
import { cadencesOf } from '../graph/cadence.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Plan } from '../plan/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The nodes among these that a save must not build, because their history would take in the edit. Each has a remark. */
export async function heldBack(
  workspace: Workspace,
  warehouse: Warehouse,
  nodes: Iterable<Node>,
): Promise<Map<Node, string>> {
  const held = new Map<Node, string>();
  for (const node of [...nodes].filter(isBuildable)) {
    const risk = riskOf(node, workspace);
    if (risk === undefined || !(await warehouse.kindOf(node.relation))) continue;
    held.set(
      node,
      `${labelOf(node)} is left as it is, because ${risk}. To build it: wh build --select ${labelOf(node)}`,
    );
  }
  return held;
}

function riskOf(node: RelationNode, { project, graph }: Workspace): string | undefined {
  const { storage, config } = node;
  if (storage.kind === 'clock snapshot') return 'a build adds versions that stay for good';
  if (config.full_refresh === true)
    return cadencesOf(graph).get(node.id) === 'daily' ? 'full_refresh would rebuild all its days' : undefined;
  const appends = storage.kind === 'batches' && storage.appends;
  // With a ledger, the planner sees to it that no batch is appended twice.
  const repeats = appends && !node.reads.incremental && !project.behaviour.skip_up_to_date;
  return repeats ? 'a build would append its rows again' : undefined;
}

/** The days besides `day` that are built, and that the plan would build again. */
export function restatedDays({ steps }: Plan, ledger: Ledger, day: Day): Day[] {
  const again = steps.filter(
    (step) => step.build && step.day !== day && ledger.of(step.build.table).built.has(step.day),
  );
  return [...new Set(again.map((step) => step.day))].sort();
}
