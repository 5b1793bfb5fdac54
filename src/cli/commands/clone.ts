import { Option } from 'commander';
import { isFailure, type Outcome } from '../../run/outcome.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { type SelectionOptions, selectionOptions } from '../options.ts';
import { finishPendingErasure } from '../pending-erasure.ts';

interface Options extends SelectionOptions {
  readonly fullRefresh?: boolean;
  readonly discardHistory?: boolean;
}

export const clone: CommandSpec<Options> = {
  examples: ['wh clone --state production', 'wh clone --state production --select +orders --full-refresh'],
  options: () => [
    ...selectionOptions(),
    new Option('-f, --full-refresh', 'replace what exists already'),
    new Option('--discard-history', 'replace snapshots and tables that keep days too'),
  ],
  async run(call) {
    const [{ writeRunResults }, { cloneNodes }, { withWarehouse }, { statedRelations }, { printOutcome }] =
      await Promise.all([
        import('../../artifacts/index.ts'),
        import('../../lifecycle/clone.ts'),
        import('../../workspace/connect.ts'),
        import('../../workspace/defer.ts'),
        import('../report/outcome.ts'),
      ]);
    const { options, out, io } = call;
    const workspace = await call.workspace();
    await finishPendingErasure(call, workspace);
    const request = {
      original: statedRelations(workspace.project, options.state, 'clone'),
      nodes: (await call.select(workspace)).nodes,
      fullRefresh: options.fullRefresh === true,
      discardHistory: options.discardHistory === true,
      signal: io.signal,
    };
    const outcomes: Outcome[] = [];
    await withWarehouse(workspace, call.openOptions('write'), async (warehouse) => {
      for await (const outcome of cloneNodes(workspace, warehouse, request)) {
        outcomes.push(outcome);
        printOutcome(out, outcome, { name: 0, day: 0 }, 0);
        out.diagnostics(outcome.diagnostics);
      }
    });
    const elapsed = (Date.now() - workspace.invocation.startedAt.getTime()) / 1000;
    if (options.writeJson !== false) writeRunResults(workspace, { outcomes, hooks: [], args: { ...options }, elapsed });
    return outcomes.some(isFailure) ? EXIT.failed : EXIT.done;
  },
};
