import type { ProjectHook, RenderOptions } from '../compile/compiler.ts';
import { nodeData } from '../compile/node-data.ts';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { fromJs, type Value } from '../template/index.ts';
import { resultsOf } from './results.ts';
import type { HookOutcome, Outcome } from './outcome.ts';
import { traced } from '../compile/trace.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Runs `on-run-start` or `on-run-end`, outside any transaction. The hooks after one that fails are skipped. */
export async function runProjectHooks(
  moment: 'start' | 'end',
  workspace: Workspace,
  session: Session,
  options: RenderOptions,
  outcomes: readonly Outcome[] = [],
): Promise<HookOutcome[]> {
  const hooks = workspace.compiler.projectHooks(moment);
  if (hooks.length === 0) return [];
  const globals = moment === 'end' ? endGlobals(workspace, outcomes) : {};
  const done: HookOutcome[] = [];
  for (const hook of hooks) {
    const startedAt = new Date();
    const skipped = done.some(({ status }) => status === 'error');
    const diagnostics = skipped ? [] : await runHook(hook, session, { ...options, globals });
    const status = skipped ? 'skipped' : diagnostics.length > 0 ? 'error' : 'success';
    done.push({ hook, status, startedAt, seconds: (Date.now() - startedAt.getTime()) / 1000, diagnostics });
  }
  return done;
}

async function runHook(hook: ProjectHook, session: Session, options: RenderOptions): Promise<readonly Diagnostic[]> {
  try {
    const rendered = await hook.render(options);
    if (rendered.sql.trim() !== '') await traced([rendered], () => session.execute(rendered.sql));
    return [];
  } catch (error) {
    if (error instanceof WhError) return error.diagnostics;
    throw error;
  }
}

function endGlobals({ project, engine }: Workspace, outcomes: readonly Outcome[]): Record<string, Value> {
  const results = resultsOf(outcomes).map(({ node, result }) => ({
    ...result,
    node: nodeData(node, project, engine.dialect),
  }));
  const written = results
    .filter(({ node, status }) => node['relation_name'] && status === 'success')
    .map(({ node }) => [node['database'], node['schema']]);
  const places = [...new Map(written.map((place) => [JSON.stringify(place), place])).values()];
  return {
    results: fromJs(results),
    schemas: fromJs([...new Set(places.map(([, schema]) => schema))]),
    database_schemas: fromJs(places),
  };
}
