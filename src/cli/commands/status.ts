import { Option } from 'commander';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { selectionOptions, type SelectionOptions } from '../options.ts';
import { dayOptions, type DayOptions, rangeOf } from '../run-options.ts';

interface StatusOptions extends SelectionOptions, DayOptions {
  readonly output: 'text' | 'json';
}

export const status: CommandSpec<StatusOptions> = {
  examples: ['wh status', 'wh status --select dim --from 2022-06-01 --output json'],
  options: () => [
    new Option('--output <format>', 'how to print it').choices(['text', 'json']).default('text'),
    ...selectionOptions(),
    ...dayOptions(),
  ],
  async run(call) {
    const { withWarehouse } = await import('../../workspace/connect.ts');
    const { readStatus } = await import('../../inspect/status.ts');
    const { formatStatus, statusData } = await import('../report/status.ts');
    const workspace = await call.workspace();
    const only = { ...rangeOf(call.options), selected: new Set((await call.select(workspace)).nodes) };
    const found = await withWarehouse(workspace, call.openOptions('read'), (warehouse) =>
      readStatus(workspace, warehouse, only),
    );
    const { out, options } = call;
    out.result(
      options.output === 'json' || out.json
        ? JSON.stringify(statusData(found))
        : formatStatus(found, out.colors, out.width),
    );
    return EXIT.done;
  },
};
