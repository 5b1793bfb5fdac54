import { compiledPath } from '../compile/compiled-name.ts';
import type { ProjectHook, RenderOptions } from '../compile/compiler.ts';
import { resultValue } from '../compile/context/record.ts';
import { nodeValue } from '../compile/node-data.ts';
import { isEphemeral } from '../compile/node.ts';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import { Tuple, type Value } from '../template/index.ts';
import type { ResultOfNode } from './results.ts';
import type { HookOutcome } from './outcome.ts';
import { traced } from '../compile/trace.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Runs `on-run-start` or `on-run-end`, outside any transaction. The hooks after one that fails are skipped. */
export async function runProjectHooks(
  moment: 'start' | 'end',
  workspace: Workspace,
  session: Session,
  options: RenderOptions,
  results: readonly ResultOfNode[] = [],
): Promise<HookOutcome[]> {
  const hooks = workspace.compiler.projectHooks(moment);
  if (hooks.length === 0) return [];
  const globals = moment === 'end' ? endGlobals(workspace, results) : {};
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

/** What `on-run-end` is told of a run. */
function endGlobals(workspace: Workspace, results: readonly ResultOfNode[]): Record<string, Value> {
  const places = results.flatMap(({ node, result: { status } }) => {
    const isStored = node.kind === 'test' ? node.config.store_failures : !isEphemeral(node);
    if (!('relation' in node) || !isStored || !['success', 'pass', 'warn'].includes(status)) return [];
    return [[node.relation.database ?? workspace.project.target.database ?? null, node.relation.schema] as const];
  });
  const valueOf = ({ node, result }: ResultOfNode): Value =>
    resultValue({ ...result }, () => {
      const fields = nodeValue(node, workspace);
      return result.compiled ? fields.set('compiled_path', compiledPath(workspace.project, node)) : fields;
    });
  return {
    results: results.map(valueOf),
    schemas: [...new Set(places.map(([, schema]) => schema))],
    database_schemas: [...new Map(places.map((place) => [JSON.stringify(place), new Tuple(place)])).values()],
  };
}
