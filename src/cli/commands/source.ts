import { Option } from 'commander';
import { DAY_MS } from '../../calendar/day.ts';
import { labelOf } from '../../compile/node.ts';
import type { SourceFreshness } from '../../inspect/freshness.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { selectionOptions, type SelectionOptions } from '../options.ts';
import { count, duration, pad } from '../report/text.ts';

interface Options extends SelectionOptions {
  readonly output?: string;
}

export const freshness: CommandSpec<Options> = {
  examples: ['wh source freshness', 'wh source freshness --select source:shop.orders'],
  options: () => [
    new Option('-o, --output <file>', 'where the results go, in place of target/sources.json'),
    ...selectionOptions(),
  ],
  async run(call) {
    const { checkSources, hasFreshness, runsHooks } = await import('../../inspect/freshness.ts');
    const { writeFreshness } = await import('../../artifacts/sources.ts');
    const { withSession, withWarehouse } = await import('../../workspace/connect.ts');
    const workspace = await call.workspace();
    const sources = (await call.select(workspace)).nodes.filter(hasFreshness);
    if (sources.length === 0) {
      const hint = 'Give a source freshness and loaded_at_field.';
      call.warn([{ code: 'nothing-selected', message: 'No selected source has limits.', hint, severity: 'warning' }]);
      if (call.options.writeJson !== false) writeFreshness(workspace, [], call.options.output);
      return EXIT.done;
    }
    const { checks, faults } = await withWarehouse(
      workspace,
      call.openOptions(runsHooks(workspace) ? 'write' : 'read'),
      (warehouse) => withSession(warehouse, (session) => checkSources(sources, workspace, session)),
    );
    if (call.options.writeJson !== false) writeFreshness(workspace, checks, call.options.output);

    const passing = call.treatment('late-source') === 'error' ? ['pass'] : ['pass', 'warn'];
    const failed = checks.filter(({ status }) => !passing.includes(status));
    for (const check of checks) report(call, check, failed.includes(check));
    call.out.diagnostics(faults);
    const fresh = checks.filter(({ status }) => status === 'pass');
    call.out.info(`Fresh: ${fresh.length} of ${count(checks.length, 'source')}.`);
    return failed.length + faults.length > 0 ? EXIT.failed : EXIT.done;
  },
};

function report({ out }: Call<Options>, check: SourceFreshness, isFailure: boolean): void {
  const { node, status, loadedAt, checkedAt, diagnostics } = check;
  const { green, yellow, red } = out.colors;
  const verdict = { pass: green('fresh'), warn: yellow('late '), error: red('stale'), 'runtime error': red('error') };
  const age = loadedAt ? `loaded ${ageOf(checkedAt.getTime() - loadedAt.getTime())} ago` : 'no rows';
  const line = `${verdict[status]}  ${pad(labelOf(node), 32)} ${diagnostics.length > 0 ? '' : age}`.trimEnd();
  const details = { node: node.id, status, loaded_at: loadedAt };
  if (isFailure) out.failure(line, 'freshness', details);
  else if (status === 'warn') out.warning(line, 'freshness', details);
  else out.info(line, 'freshness', details);
  out.diagnostics(diagnostics);
}

function ageOf(milliseconds: number): string {
  const days = Math.floor(milliseconds / DAY_MS);
  return days < 3 ? duration(Math.max(0, milliseconds) / 1000) : count(days, 'day');
}
