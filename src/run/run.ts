import { isBuildable, labelOf, type Node } from '../compile/node.ts';
import type { Warehouse } from '../engine/engine.ts';
import type { Relation } from '../engine/relation.ts';
import { WRITE_CONFLICT } from '../engine/sql-error.ts';
import { STATE_SCHEMA } from '../engine/state.ts';
import { needsBuilding } from '../plan/judge.ts';
import type { Change } from '../plan/ledger.ts';
import { makePlan, type Plan } from '../plan/plan.ts';
import type { Step } from '../plan/step.ts';
import { surveyWarehouse } from '../plan/survey.ts';
import { findLeaks } from '../analyze/index.ts';
import { withSession } from '../workspace/connect.ts';
import { analysisOptionsOf, commit, renderOptionsOf, type RunContext } from './context.ts';
import { deferTo } from '../workspace/defer.ts';
import { storageOf } from './step/failing-rows.ts';
import { type HookOutcome, isFailure, type Outcome, startOutcome } from './outcome.ts';
import { perform } from './step/perform.ts';
import { runProjectHooks } from './project-hooks.ts';
import type { RunListener, RunRequest } from './request.ts';
import { schedule } from './scheduler.ts';
import { Turns } from './turns.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** After these errors, every other step would fail in the same way. */
const CUT_OFF = new Set(['connection-lost', 'lock-lost']);

export interface RunResult {
  readonly plan: Plan;
  readonly outcomes: readonly Outcome[];
  readonly hooks: readonly HookOutcome[];
  readonly succeeded: boolean;
}

/** The steps that `run` would take. It writes nothing. */
export async function planRun(
  workspace: Workspace,
  warehouse: Warehouse,
  request: RunRequest,
): Promise<Omit<RunContext, 'leaks'>> {
  const { project, compiler, graph, invocation } = workspace;
  const selected = [...request.selected].filter(({ kind }) => kind !== 'source').map(({ id }) => id);
  const holdings = await surveyWarehouse(project, graph, warehouse);
  const relocate = request.defer && (await deferTo(workspace, warehouse, { ...request.defer, selected }));
  const isDeferred = relocate && ((node: Node): boolean => isBuildable(node) && relocate(node) !== undefined);
  const plan = await makePlan(
    { project, compiler, graph, holdings, now: invocation.startedAt },
    { ...request, isDeferred },
  );
  return {
    workspace,
    request,
    plan,
    rendering: { relocate, selected, rowFilter: request.empty ? () => 'false' : undefined },
  };
}

export async function run(
  workspace: Workspace,
  warehouse: Warehouse,
  request: RunRequest,
  listener: RunListener = {},
): Promise<RunResult> {
  const planned = await planRun(workspace, warehouse, request);
  const { plan } = planned;
  listener.planned?.(plan);
  await prepareWarehouse(planned, warehouse);
  if (plan.steps.length === 0) return { plan, outcomes: [], hooks: [], succeeded: true };

  const context = { ...planned, leaks: await leaksOf(planned, warehouse) };
  const hooks = await hooksAt('start', context, warehouse, []);
  const { flags, behaviour } = workspace.project;
  const halted =
    hooks.some(({ status }) => status === 'error') &&
    (flags['skip_nodes_if_on_run_start_fails'] ?? behaviour.test_before_publish) === true;
  const outcomes = await takeSteps(context, warehouse, listener, halted);
  if (!request.signal.aborted) hooks.push(...(await hooksAt('end', context, warehouse, outcomes)));
  const succeeded =
    !request.signal.aborted && !outcomes.some(isFailure) && hooks.every(({ status }) => status !== 'error');
  return { plan, outcomes, hooks, succeeded };
}

async function prepareWarehouse({ plan, request }: Omit<RunContext, 'leaks'>, warehouse: Warehouse): Promise<void> {
  const written: Relation[] = [];
  for (const { node, action, gates } of plan.steps) {
    if (action === 'build' && isBuildable(node)) written.push(node.relation);
    for (const test of node.kind === 'test' ? [node] : gates) if (storageOf(test, request)) written.push(test.relation);
  }
  if (plan.keepsLedger && plan.steps.some(({ action }) => action === 'build'))
    written.push({ schema: STATE_SCHEMA, name: 'ledger' });
  await warehouse.createSchemas(written);
  if (plan.corrections.length > 0)
    await withSession(warehouse, (session) => commit({ plan, session }, plan.corrections));
}

async function leaksOf(
  { workspace, plan }: Omit<RunContext, 'leaks'>,
  warehouse: Warehouse,
): Promise<RunContext['leaks']> {
  const builds = plan.steps.filter(({ action }) => action === 'build');
  if (!workspace.project.behaviour.guard_personal_data || builds.length === 0) return new Map();
  const nodes = [...new Set(builds.map(({ node }) => node))];
  const days = [...new Set(builds.map(({ day }) => day))];
  return withSession(warehouse, (session) =>
    findLeaks(workspace, nodes, { ...analysisOptionsOf(session, plan.before.facts.days.last), days }),
  );
}

async function hooksAt(
  moment: 'start' | 'end',
  context: RunContext,
  warehouse: Warehouse,
  outcomes: readonly Outcome[],
): Promise<HookOutcome[]> {
  const { workspace, plan } = context;
  if (workspace.compiler.projectHooks(moment).length === 0) return [];
  return withSession(warehouse, (session) => {
    const options = renderOptionsOf({ ...context, session, day: plan.before.facts.days.last });
    return runProjectHooks(moment, workspace, session, options, outcomes);
  });
}

async function takeSteps(
  context: RunContext,
  warehouse: Warehouse,
  listener: RunListener,
  halted: boolean,
): Promise<Outcome[]> {
  const { plan, request, workspace } = context;
  const all: Outcome[] = [];
  const skipped: Step[] = [];
  const turns = new Turns();
  let failed = false;
  let isCutOff = false;
  const end = (step: Step, outcomes: readonly Outcome[]): void => {
    all.push(...outcomes);
    listener.ended?.(step, outcomes);
  };
  const skip = (step: Step, message: string): void => {
    skipped.push(step);
    const nodes = [...(step.action === 'pass' ? [] : [step.node]), ...step.gates];
    end(
      step,
      nodes.map((node) => startOutcome(node, { ...step, worker: 1 })({ status: 'skipped', message })),
    );
  };

  await schedule(plan.steps, workspace.project.threads, {
    shouldStop: () => halted || isCutOff || request.signal.aborted || (failed && request.failFast === true),
    skip: (step, cause) =>
      skip(
        step,
        cause ? `${labelOf(cause.node)} failed${cause.dated ? ` on ${cause.day}` : ''}` : 'the run was stopped',
      ),
    async perform(step, worker) {
      if (isNeedless(plan, step)) {
        end(step, []);
        return true;
      }
      listener.started?.(step);
      const attempt = (): Promise<Outcome[]> =>
        withSession(warehouse, (session) =>
          perform({ ...context, session, day: step.day, dated: step.dated, worker }, step),
        );
      let outcomes = await turns.together(attempt);
      if (outcomes.some(collided) && !request.signal.aborted) outcomes = await turns.alone(attempt);
      const succeeded = !outcomes.some(isFailure);
      failed ||= !succeeded;
      isCutOff ||= outcomes.some(({ diagnostics }) => diagnostics?.some(({ code }) => CUT_OFF.has(code)));
      if (!succeeded && request.signal.aborted) skip(step, 'interrupted');
      else end(step, outcomes);
      return succeeded;
    },
  });
  if (!request.signal.aborted) await markSkipped(plan, warehouse, skipped);
  return all;
}

/** As when the hooks of two steps write to one table. */
function collided({ diagnostics, published }: Outcome): boolean {
  return !published && diagnostics.some(({ code }) => code === WRITE_CONFLICT);
}

function isNeedless(plan: Plan, { action, gates, provisional, node, day }: Step): boolean {
  if (action === 'pass') return gates.length === 0;
  return provisional === true && !needsBuilding(plan.before.verdict(node, day));
}

/** So that `retry` knows them. They are missing or stale anyway, so a failure to say so, as on a full disk, is harmless. */
async function markSkipped(plan: Plan, warehouse: Warehouse, steps: readonly Step[]): Promise<void> {
  const { ledger } = plan.before;
  const marks = steps.flatMap(({ action, node, day }): Change[] => {
    const key = plan.before.keyOf(node, day);
    return action === 'build' && !ledger.book(node).unfinished.has(key)
      ? [{ scope: ledger.scopeOf(node), key, unfinished: { day, how: 'skipped' } }]
      : [];
  });
  if (plan.keepsLedger && marks.length > 0)
    await withSession(warehouse, (session) => commit({ plan, session }, marks)).catch(() => undefined);
}
