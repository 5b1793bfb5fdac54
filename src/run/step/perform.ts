import { only } from '../../calendar/day-set.ts';
import { isBuildable, labelOf, type TestNode, type UnitTestNode, type RelationNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { type EventTime, type Unfinished, WHOLE } from '../../ledger/facts.ts';
import { docsOf } from '../../plan/publication.ts';
import type { BuildOrder, Step } from '../../plan/step.ts';
import { AsOf } from './as-of.ts';
import { BuildStep } from './build-step.ts';
import { writeComments } from './comments.ts';
import { commit, renderOptionsOf, type StepContext } from '../context.ts';
import { runDataTest } from './data-test.ts';
import { storageOf } from './failing-rows.ts';
import { runGates, rowsOfDay } from './gate.ts';
import { isFailure, type Outcome, startOutcome } from '../outcome.ts';
import { reasonOf } from '../reason.ts';
import { resultsOfTry } from '../test-results.ts';

/** Does one step. A fault of the project or its data is an outcome, and is not thrown. */
export async function perform(context: StepContext, step: Step): Promise<Outcome[]> {
  const node = context.workspace.graph.node(step.node);
  const end = startOutcome(node, context);
  try {
    if (node.kind === 'test') return [await test(context, node, step)];
    if (node.kind === 'unit_test') return [await unitTest(context, node)];
    if (step.action === 'pass' || !isBuildable(node)) return await pass(context, step);
    return await (step.build ? build(context, step, node, step.build) : describe(context, node));
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return [end({ status: 'error', diagnostics: error.diagnostics })];
  }
}

async function build(context: StepContext, step: Step, node: RelationNode, order: BuildOrder): Promise<Outcome[]> {
  const { session, request } = context;
  const building = new BuildStep(context, step, node, order);
  const outcomes = await building.run();
  // To have this tried again would add the batch twice.
  const addedItsBatch = building.published && node.storage.kind === 'batches' && step.key === WHOLE;
  if (!outcomes.some(isFailure) || addedItsBatch || request.signal.aborted) return outcomes;
  await session.rollback();
  const [own] = outcomes;
  const why = { reason: own && reasonOf(own), tests: resultsOfTry(context, outcomes) };
  const value = { ...unfinishedOf(step, 'failed', own?.batchesLeft), ...why };
  // On a full disk even this fails. The day is then still missing or stale, as it was.
  await commit(context, [{ table: order.table, fact: 'unfinished', days: only(step.key), value }]).catch(
    () => undefined,
  );
  return outcomes;
}

/** A daily step's key says its day, so a run of such days is stored once. */
export function unfinishedOf(
  { build: order, day, key }: Pick<Step, 'build' | 'day' | 'key'>,
  how: Unfinished['how'],
  left?: readonly EventTime[],
): Unfinished {
  const times = left ?? order?.eventTimes?.times;
  return { how, day: key === WHOLE ? day : undefined, eventTimes: times?.length ? times : undefined };
}

async function pass(context: StepContext, step: Step): Promise<Outcome[]> {
  await context.session.begin();
  const results = await runGates(context, step);
  if (results.every(({ outcome }) => outcome.status !== 'error')) await context.session.commit([]);
  return results.map(({ outcome }) => outcome);
}

async function describe(context: StepContext, node: RelationNode): Promise<Outcome[]> {
  const { ledger } = context.journal;
  const { record } = ledger.of(node);
  if (!record) return [];
  const end = startOutcome(node, context);
  await context.session.begin();
  await writeComments(context, node);
  await commit(context, [{ table: ledger.keyOf(node), record: { ...record, docs: docsOf(node) } }]);
  return [end({ status: 'success', message: 'comments updated' })];
}

async function test(context: StepContext, node: TestNode, { asOf: ahead }: Step): Promise<Outcome> {
  const { session, dated, request } = context;
  await requireBuilt(context, node);
  if (!dated && !storageOf(node, request)) return (await runDataTest(context, node)).outcome;
  await session.begin();
  const asOf = new AsOf(context, { ahead });
  await asOf.prepareParents(node);
  const subject = node.scope.kind === 'day' ? rowsOfDay(context, node) : undefined;
  const { outcome } = await runDataTest(context, node, dated ? { subject, substitute: asOf.substitute } : {});
  if (outcome.status !== 'error') await session.commit([]);
  return outcome;
}

async function requireBuilt(
  { workspace, session, plan, rendering, journal }: StepContext,
  { id }: TestNode,
): Promise<void> {
  // Without a ledger wh can't tell a table that is missing from a model that makes none.
  for (const parent of plan.keepsLedger ? workspace.graph.parents(id).filter(isBuildable) : []) {
    if (
      rendering.relocate?.(parent) ||
      (await session.kindOf(parent.relation)) ||
      !journal.ledger.of(parent).built.isEmpty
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
