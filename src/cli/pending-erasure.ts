import { identitiesOf } from '../graph/marks.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Call } from './call.ts';

/** Every command that writes to the warehouse calls this first. */
export async function finishPendingErasure(call: Call, workspace: Workspace): Promise<void> {
  const { graph, invocation } = workspace;
  if (invocation.environment !== undefined || graph.order.every((node) => identitiesOf(node).length === 0)) return;
  const { finishErasure, isErasurePending } = await import('../lifecycle/erase/index.ts');
  const waiting = call.openOptions('write');
  if (!(await isErasurePending(workspace, waiting))) return;
  call.out.aside('Finishing an erasure that was cut short.');
  await finishErasure(workspace, waiting);
}
