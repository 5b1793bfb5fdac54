import { Option } from 'commander';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { environmentOption, selectionOptions, type SelectionOptions } from '../options.ts';
import { dayOptions, type DayOptions, dayRangeOf } from '../run-options.ts';

interface StatusOptions extends SelectionOptions, DayOptions {
  readonly output: 'text' | 'json';
  readonly check?: boolean;
}

export const status: CommandSpec<StatusOptions> = {
  examples: ['wh status', 'wh status --select dim --from 2022-06-01 --output json', 'wh status --check --quiet'],
  options: () => [
    new Option('--output <format>', 'how to print it').choices(['text', 'json']).default('text'),
    new Option('--check', 'exit with 1 if a day has failed, is missing or is stale'),
    environmentOption(),
    ...selectionOptions(),
    ...dayOptions(),
  ],
  async run(call) {
    const { lookInto } = await import('../environment.ts');
    const { readStatus } = await import('../../inspect/status.ts');
    const { formatStatus, statusData } = await import('../report/status.ts');
    const { withLoggedResults } = await import('../../artifacts/logged-status.ts');
    const { isDue } = await import('../../plan/staleness.ts');
    const { out, options } = call;
    const workspace = await call.workspace();
    const selected = new Set((await call.select(workspace)).nodes);
    const stored = await lookInto(call, workspace, (warehouse) =>
      readStatus(workspace, warehouse, { ...dayRangeOf(options), selected, trustsOutside: options.check }),
    );
    const found = withLoggedResults(stored, workspace.project);
    out.diagnostics(found.warnings);
    const behind = found.nodes.filter(({ days }) => [...days.values()].some(isDue));
    if (options.output === 'json' || out.json) out.result(JSON.stringify(statusData(found)));
    else if (!options.check || !out.quiet) out.result(formatStatus(found, out.colors, out.width));
    else if (behind.length > 0)
      out.result(formatStatus({ ...found, nodes: behind, orphans: [] }, out.colors, out.width));
    return options.check && behind.length > 0 ? EXIT.failed : EXIT.done;
  },
};
