import { randomBytes } from 'node:crypto';
import type { Day } from '../calendar/day.ts';
import { isBuildable, labelOf, type Node } from '../compile/node.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import type { OpenOptions, Warehouse } from '../engine/engine.ts';
import { inEnvironment } from '../environment/index.ts';
import { hasMarks } from '../graph/marks.ts';
import { assess } from '../plan/assess.ts';
import { changedSince, lastDayIn } from '../plan/differences.ts';
import { surveyWarehouse } from '../plan/survey.ts';
import { isFailure } from '../run/outcome.ts';
import { run } from '../run/run.ts';
import { withSessionIfAsked, withWarehouse } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { diffModel, type DiffRequest, lastDayOf, needsTrialBuild } from './index.ts';

/** The ancestors of a model that don't hold what their code now gives, and the day to build them for. */
interface Upstream {
  readonly nodes: ReadonlySet<Node>;
  readonly day: Day | undefined;
}

/** Compares a model with what is published. What has to be built for that goes to an environment of its own. */
export async function diffEdited(
  workspace: Workspace,
  options: OpenOptions,
  request: DiffRequest,
): ReturnType<typeof diffModel> {
  const { upstream, found } = await withWarehouse(workspace, options, async (warehouse) => {
    const isComparable = !request.days && (await warehouse.kindOf(request.node.relation)) !== undefined;
    const edited = isComparable ? await editedUpstream(workspace, warehouse, request) : undefined;
    return edited && (edited.nodes.size > 0 || needsTrialBuild(workspace, request))
      ? { upstream: edited }
      : { found: await diffModel(workspace, warehouse, request) };
  });
  if (found) return found;

  const { engine, invocation } = workspace;
  const name = `_${randomBytes(6).toString('hex')}`;
  const scratch = { ...workspace, engine: inEnvironment(engine, name, (message) => invocation.log(message, 'debug')) };
  try {
    return await withWarehouse(
      scratch,
      { ...options, access: 'write', builds: true, hidesValues: hasMarks(workspace.graph) },
      async (warehouse) => {
        await buildUpstream(scratch, warehouse, upstream, request);
        return diffModel(scratch, warehouse, request);
      },
    );
  } finally {
    await (await engine.environments()).drop(name, { access: 'write' });
  }
}

async function editedUpstream(
  workspace: Workspace,
  warehouse: Warehouse,
  { node, day }: DiffRequest,
): Promise<Upstream> {
  const { graph } = workspace;
  const above = graph.ancestors([node.id]);
  const ancestors = graph.order.filter((each) => above.has(each.id) && isBuildable(each));
  const holdings = await surveyWarehouse(workspace, warehouse);
  const { journal } = holdings;
  return withSessionIfAsked(warehouse, async (session) => {
    const planning = await assess(workspace, holdings, { command: 'build', selected: new Set() }, session);
    // Where no ledger tells, every ancestor counts as edited.
    const edited = [...(await changedSince(journal.ledger, planning, ancestors)).keys()];
    const affected = new Set([...edited, ...graph.descendants(edited)]);
    return {
      nodes: new Set(ancestors.filter(({ id }) => affected.has(id))),
      day:
        day ??
        lastDayOf(node, { outline: planning.outline, journal }) ??
        lastDayIn(journal.ledger, planning.days.today),
    };
  });
}

async function buildUpstream(
  workspace: Workspace,
  warehouse: Warehouse,
  { nodes, day }: Upstream,
  { node, signal }: DiffRequest,
): Promise<void> {
  if (nodes.size === 0) return;
  const request = {
    command: 'build',
    selected: nodes,
    from: day,
    to: day,
    skipTests: true,
    buildsAll: true,
    signal,
  } as const;
  const { outcomes, hooks, succeeded } = await run(workspace, warehouse, request);
  if (succeeded) return;
  throw new WhError([
    ...[...hooks, ...outcomes.filter(isFailure)].flatMap(({ diagnostics }) => diagnostics),
    { code: 'cannot-diff', message: `${labelOf(node)} can't be compared, because what it reads couldn't be built.` },
  ]);
}
