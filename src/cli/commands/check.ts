import type { Day } from '../../calendar/day.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Selection } from '../../graph/select.ts';
import { dayToRender } from '../../plan/days.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Call, CommandSpec } from '../call.ts';
import { EXIT } from '../io.ts';
import { dayOption, environmentOption, selectionOptions, type SelectionOptions } from '../options.ts';
import { count } from '../report/text.ts';

export const check: CommandSpec<SelectionOptions & { readonly date?: Day }> = {
  examples: ['wh check', 'wh check --select dim+', 'wh check --target spark'],
  options: () => [
    environmentOption('take the columns of tables that wh does not build from this environment'),
    ...selectionOptions(),
    dayOption('--date <day>', 'the day to render for, if not the latest'),
  ],
  async run(call) {
    const { checkProject, ANALYSES } = await import('../../analyze/check/cached.ts');
    const workspace = await call.workspace();
    const { nodes, ids } = await call.select(workspace);
    const { day } = dayToRender(workspace.project, new Date(), call.options.date);
    const found = await (call.options.env === undefined
      ? checkProject(workspace, nodes, ids, day)
      : checkInEnvironment(call, workspace, { nodes, ids }, day));
    const problems = [...found, ...(await call.faultsOfKeptDays(workspace))];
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

/** What the warehouse says isn't cached. A check often comes before the first build, so the environment needn't exist yet. */
async function checkInEnvironment(
  call: Call,
  workspace: Workspace,
  { nodes, ids }: Pick<Selection, 'nodes' | 'ids'>,
  day: Day,
): Promise<Diagnostic[]> {
  const { analyzeProject } = await import('../../analyze/project.ts');
  const { problemsOf } = await import('../../analyze/check/problems.ts');
  const { withSession, withWarehouse } = await import('../../workspace/connect.ts');
  const { analysisOptionsOf } = await import('../../run/context.ts');
  const analyses = await withWarehouse(workspace, { ...call.openOptions('read'), builds: true }, (warehouse) =>
    withSession(warehouse, (session) => analyzeProject(workspace, nodes, analysisOptionsOf(session, day), 'exposed')),
  );
  return problemsOf(analyses, ids);
}
