import { isBuildable, labelOf, type TestNode, type UnitTestNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { docsOf } from '../../plan/record.ts';
import type { Step } from '../../plan/step.ts';
import { AsOf } from './as-of.ts';
import { BuildStep } from './build-step.ts';
import { writeComments } from './comments.ts';
import { commit, renderOptionsOf, type StepContext } from '../context.ts';
import { runDataTest } from './data-test.ts';
import { storageOf } from './failing-rows.ts';
import { runGates } from './gate.ts';
import { isFailure, type Outcome, startOutcome } from '../outcome.ts';

/** Does one step. A fault of the project or its data is an outcome, and is not thrown. */
export async function perform(context: StepContext, step: Step): Promise<Outcome[]> {
  const end = startOutcome(step.node, context);
  try {
    const { node } = step;
    if (node.kind === 'test') return [await test(context, node)];
    if (node.kind === 'unit_test') return [await unitTest(context, node)];
    if (step.action === 'pass') return await pass(context, step);
    return await (step.action === 'describe' ? describe(context, step) : build(context, step));
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return [end({ status: 'error', diagnostics: error.diagnostics })];
  }
}

async function build(context: StepContext, step: Step): Promise<Outcome[]> {
  const { node, day } = step;
  if (!isBuildable(node)) return [];
  const { session, plan, request } = context;
  const building = new BuildStep(context, step, node);
  const outcomes = await building.run();
  const key = plan.before.keyOf(node, day);
  // To have this tried again would add the batch twice.
  const addedItsBatch = building.published && node.storage.kind === 'batches' && key !== day;
  if (!outcomes.some(isFailure) || addedItsBatch || request.signal.aborted) return outcomes;
  await session.rollback();
  // On a full disk even this fails. The day is then still missing or stale, as it was.
  await commit(context, [{ scope: plan.before.ledger.scopeOf(node), key, unfinished: { day, how: 'failed' } }]).catch(
    () => undefined,
  );
  return outcomes;
}

async function pass(context: StepContext, step: Step): Promise<Outcome[]> {
  await context.session.begin();
  const results = await runGates(context, step);
  if (results.every(({ outcome }) => outcome.status !== 'error')) await context.session.commit([]);
  return results.map(({ outcome }) => outcome);
}

async function describe(context: StepContext, { node }: Step): Promise<Outcome[]> {
  const { ledger } = context.plan.before;
  const { table } = ledger.book(node);
  if (!isBuildable(node) || !table) return [];
  const end = startOutcome(node, context);
  await context.session.begin();
  await writeComments(context, node);
  await commit(context, [{ scope: ledger.scopeOf(node), table: { ...table, docs: docsOf(node) } }]);
  return [end({ status: 'success', message: 'comments updated' })];
}

async function test(context: StepContext, node: TestNode): Promise<Outcome> {
  const { session, dated, request } = context;
  await requireBuilt(context, node);
  if (!dated && !storageOf(node, request)) return (await runDataTest(context, node)).outcome;
  await session.begin();
  const asOf = new AsOf(context);
  if (dated) await asOf.prepareParents(node);
  const { outcome } = await runDataTest(context, node, dated ? { substitute: asOf.substitute } : {});
  if (outcome.status !== 'error') await session.commit([]);
  return outcome;
}

async function requireBuilt({ workspace, session, plan, rendering }: StepContext, { id }: TestNode): Promise<void> {
  // Without a ledger wh can't tell a table that is missing from a model that makes none.
  for (const parent of plan.keepsLedger ? workspace.graph.parents(id).filter(isBuildable) : []) {
    if (
      rendering.relocate?.(parent) ||
      (await session.kindOf(parent.relation)) ||
      plan.before.ledger.book(parent).entries.size > 0
    )
      continue;
    throw new WhError({
      code: 'not-built',
      message: `${labelOf(parent)} has not been built, so it can't be tested.`,
      hint: `Build it with: wh run --select ${parent.kind === 'source' ? 'source:' : ''}${labelOf(parent)}`,
    });
  }
}

async function unitTest(context: StepContext, node: UnitTestNode): Promise<Outcome> {
  const end = startOutcome(node, context);
  const { runUnitTest } = await import('../../unit-test/index.ts');
  const { passed, diff } = await runUnitTest(node, context.workspace, context.session, renderOptionsOf(context));
  return end(
    passed
      ? { status: 'pass', failures: 0 }
      : { status: 'fail', failures: 1, message: 'the rows differ from those expected', details: diff },
  );
}
