import type { RenderOptions } from '../../compile/compiler.ts';
import { isBuildable, type Node, type TestNode } from '../../compile/node.ts';
import type { Batch } from '../../materialize/build.ts';
import type { Step } from '../../plan/step.ts';
import { AsOf } from './as-of.ts';
import type { StepContext } from '../context.ts';
import { runDataTest, type TestResult } from './data-test.ts';
import { storageOf, storeAgain } from './failing-rows.ts';

/** Runs a step's gates on what its open transaction would publish. */
export async function runGates(context: StepContext, step: Step, batch?: Batch): Promise<TestResult[]> {
  const results: TestResult[] = [];
  const asOf = new AsOf(context);
  for (const test of step.gates) {
    if (!(await canRun(context, step, test))) continue;
    const options: { -readonly [Key in 'subject' | 'substitute']?: RenderOptions[Key] } = {};
    if (batch && isEnough(batch, test, step.node)) options.subject = batch.from;
    // Several nodes are compared as of one day, since they may have got to different ones.
    if (step.dated && (test.parents.length > 1 || step.action === 'pass')) {
      await asOf.prepareParents(test);
      options.substitute = asOf.substitute;
    }
    results.push(await runDataTest(context, test, withOwnWrites(context, step, options)));
    // After an error the transaction may be beyond use.
    if (results.at(-1)?.outcome.status === 'error') break;
  }
  return results;
}

/** For `store_failures`, once the batch is rolled back. */
export async function keepStoredFailures(
  { session, request }: StepContext,
  results: readonly TestResult[],
): Promise<void> {
  for (const {
    outcome: { node },
    failingRows,
  } of results) {
    if (failingRows && node.kind === 'test' && storageOf(node, request)) await storeAgain(session, node, failingRows);
  }
}

/** Where transactions are emulated, a node's name still means what is published. */
function withOwnWrites(
  { session }: StepContext,
  { node }: Step,
  options: Partial<RenderOptions>,
): Partial<RenderOptions> {
  if (session.transactional || !isBuildable(node)) return options;
  return {
    ...options,
    substitute: (other) =>
      options.substitute?.(other) ?? (other.id === node.id ? session.read(node.relation) : undefined),
  };
}

/** A test that reads a node which isn't built for the day yet is left to gate that node. */
async function canRun(
  { workspace, session, plan, rendering }: StepContext,
  { node, dated, day }: Step,
  test: TestNode,
): Promise<boolean> {
  const { facts, ledger } = plan.before;
  for (const other of workspace.graph.parents(test.id)) {
    if (other === node || !isBuildable(other) || rendering.relocate?.(other)) continue;
    if (
      dated && facts.traits(other).cadence === 'daily'
        ? !ledger.book(other).entries.has(day)
        : !(await session.kindOf(other.relation))
    )
      return false;
  }
  return true;
}

/** Whether the test's verdict on the batch is its verdict on the table, given that the rest has passed before. */
function isEnough({ completeFor }: Batch, { subject, scope }: TestNode, node: Node): boolean {
  if (subject !== node.id) return false;
  if (scope.kind !== 'group') return scope.kind === 'row';
  const grouped = new Set(scope.columns.map((column) => column.toLowerCase()));
  return completeFor?.every((column) => grouped.has(column.toLowerCase())) ?? false;
}
