import type { Day } from '../../calendar/day.ts';
import { renderDay } from '../../plan/days.ts';
import type { CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { dayOption, selectionOptions, type SelectionOptions } from '../options.ts';
import { count } from '../report/text.ts';

export const check: CommandSpec<SelectionOptions & { readonly date?: Day }> = {
  examples: ['wh check', 'wh check --select dim+', 'wh check --target spark'],
  options: () => [...selectionOptions(), dayOption('--date <day>', 'the day to render for, if not the latest')],
  async run(call) {
    const { checkProject, ANALYSES } = await import('../../analyze/check/cached.ts');
    const workspace = await call.workspace();
    const { nodes, ids } = await call.select(workspace);
    const { day } = renderDay(workspace.project, new Date(), call.options.date);
    const problems = [...(await checkProject(workspace, nodes, ids, day)), ...(await call.faultsOfKeptDays(workspace))];
    call.out.log(`Nodes checked anew: ${workspace.project.cache.worked(ANALYSES)}.`, 'debug');

    const warnings = problems.filter(({ severity }) => severity === 'warning');
    const errors = problems.filter(({ severity }) => severity !== 'warning');
    const treatment = call.treatment('unchecked');
    const severity = treatment === 'error' ? 'error' : 'warning';
    if (treatment !== 'silence') call.out.diagnostics(warnings.map((warning) => ({ ...warning, severity })));
    call.out.diagnostics(errors);

    const totals = {
      models: nodes.filter(({ kind }) => kind === 'model' || kind === 'snapshot').length,
      tests: nodes.filter(({ kind }) => kind === 'test').length,
      errors: errors.length,
      unchecked: warnings.length,
    };
    const outcome = [
      totals.errors > 0 ? count(totals.errors, 'error') : 'no errors',
      ...(totals.unchecked > 0 ? [`${totals.unchecked} unchecked`] : []),
    ];
    call.out.info(
      `Checked ${count(totals.models, 'model')} and ${count(totals.tests, 'test')}: ${outcome.join(', ')}.`,
      'summary',
      totals,
    );
    return totals.errors > 0 || (treatment === 'error' && totals.unchecked > 0) ? EXIT.failed : EXIT.done;
  },
};
