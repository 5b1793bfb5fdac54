import type { PlanRequest } from '../../plan/request.ts';
import type { CommandSpec } from '../call.ts';
import { environmentOption, selectionOptions } from '../options.ts';
import { buildOptions, dayOptions, type RunOptions, testOptions } from '../run-options.ts';

function specOf(command: PlanRequest['command'], examples: readonly string[]): CommandSpec<RunOptions> {
  return {
    examples,
    options: () => [
      environmentOption().conflicts('defer'),
      ...selectionOptions(),
      ...dayOptions(),
      ...(command === 'test' ? [] : buildOptions()),
      ...testOptions(),
    ],
    run: async (call) => (await import('../carry-out.ts')).carryOut(call, command),
  };
}

export const run = specOf('run', [
  'wh run',
  'wh run --select dim+ --date 2022-06-09',
  'wh run --env dev',
  'wh run --from 2022-06-08 --to 2022-06-11 --dry-run',
]);
export const build = specOf('build', ['wh build', 'wh build --select state:modified+ --defer --state production']);
export const test = specOf('test', ['wh test', 'wh test --select orders --store-failures']);
export const seed = specOf('seed', ['wh seed --select country_codes']);
export const snapshot = specOf('snapshot', ['wh snapshot --date 2022-06-09']);
