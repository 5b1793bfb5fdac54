import type { Warehouse } from '../engine/engine.ts';
import { withWarehouse } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Call } from './call.ts';

/** Refuses an environment that doesn't exist. */
export async function withItsEnvironment(workspace: Workspace): Promise<Workspace> {
  const { environment } = workspace.invocation;
  if (environment !== undefined)
    await (await import('../environment/index.ts')).requireEnvironment(workspace.engine, environment);
  return workspace;
}

/** For a command that tells what a run would find. An environment that production has left behind is seen as empty. */
export async function lookInto<T>(
  call: Call,
  workspace: Workspace,
  work: (warehouse: Warehouse) => Promise<T>,
): Promise<T> {
  return withWarehouse(
    await withItsEnvironment(workspace),
    { ...call.openOptions('read'), builds: true },
    (warehouse) => {
      tellOfStart(call, warehouse);
      return work(warehouse);
    },
  );
}

/** Says so if a run doesn't start from what the user last saw. */
export function tellOfStart({ out }: Call, { environment, draft }: Warehouse): void {
  if (environment?.emptiness === 'outdated')
    out.aside(
      `Production has moved on since the environment "${environment.name}" was built, so a run starts it again.`,
    );
  if (draft?.isResumed) out.aside('Taking up the steps that an interrupted run had finished.');
}
