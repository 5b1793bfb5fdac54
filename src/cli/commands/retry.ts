import { Option } from 'commander';
import type { LastRun } from '../../artifacts/index.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import type { Project } from '../../project/project.ts';
import { Call, type CommandSpec } from '../call.ts';
import type { CommonOptions } from '../options.ts';
import type { RunOptions } from '../run-options.ts';

const REPEATABLE = ['run', 'build', 'test', 'seed', 'snapshot'] as const;

export const retry: CommandSpec<RunOptions> = {
  examples: ['wh retry', 'wh retry --dry-run'],
  options: () => [
    new Option('--dry-run', 'print the steps, and do none'),
    new Option('--state <dir>', 'the folder of the run_results.json to resume'),
  ],
  async run(call) {
    const { carryOut } = await import('../carry-out.ts');
    const { loadProject } = await import('../../project/load.ts');
    const { announcingErrors } = await import('../announce.ts');
    const [project, last] = await announcingErrors(call, async () => {
      // Its warnings are printed when it is loaded again, with the options of the last run.
      const loaded = loadProject(call.projectOptions);
      return [loaded, await lastRun(loaded, call.options.state)] as const;
    });
    const command = REPEATABLE.find((name) => name === last?.command) ?? 'run';
    // The ledger knows each day that failed, in any run. Without one, only the last run's nodes are known.
    const byLedger = retriesByLedger(project) && command !== 'test';
    const options = { ...inherited(last, byLedger), ...call.options, state: last?.args['state'] as string | undefined };
    const unfinished = new Set(last?.unfinished);
    const again = new Call(call.name, options, [], call.io);
    if (byLedger) return carryOut(again, 'run', () => ({ retry: true }));
    return carryOut(again, command, ({ graph }) => ({
      selected: new Set(graph.order.filter(({ id }) => unfinished.has(id))),
      passedBefore: new Set(last?.finished),
      batchesLeft: last?.batchesLeft,
    }));
  },
};

/** Where runs build only what the ledger says is due, it also says what is left to do. */
function retriesByLedger({ behaviour }: Project): boolean {
  return behaviour.skip_up_to_date;
}

async function lastRun(project: Project, state: string | undefined): Promise<LastRun | undefined> {
  const { readLastRun } = await import('../../artifacts/index.ts');
  try {
    return readLastRun(project, state);
  } catch (error) {
    if (error instanceof WhError && retriesByLedger(project) && state === undefined) return undefined;
    throw error;
  }
}

/** The options of the last run that say where and how to build, but not what to print. */
function inherited(last: LastRun | undefined, byLedger: boolean): RunOptions & CommonOptions {
  const where = [
    'vars',
    'target',
    'env',
    'database',
    'profile',
    'defer',
    'deferState',
    'favorState',
    'storeFailures',
    'warnError',
    'warnErrorOptions',
  ];
  const how = ['fullRefresh', 'empty', 'failFast', 'eventTimeStart', 'eventTimeEnd', 'date', 'from', 'to'];
  const kept = byLedger ? where : [...where, ...how];
  return Object.fromEntries(Object.entries(last?.args ?? {}).filter(([name]) => kept.includes(name)));
}
