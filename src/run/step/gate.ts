import { includes, listDays, only } from '../../calendar/day-set.ts';
import type { Day } from '../../calendar/day.ts';
import { daysRead } from '../../calendar/window.ts';
import type { RenderOptions } from '../../compile/compiler.ts';
import { isBuildable, type Node, type TestNode, isEphemeral } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { readsDay } from '../../graph/cadence.ts';
import type { DayColumns } from '../../ledger/columns.ts';
import type { Batch } from '../../materialize/build.ts';
import { Probe } from '../../plan/probe.ts';
import { readerOf } from '../../plan/sql/reader.ts';
import { readingOf } from '../../plan/sql/reads.ts';
import type { BuildOrder, Gate, Step } from '../../plan/step.ts';
import { accumulates, dayColumnOf } from '../../project/storage.ts';
import { isFailure, startOutcome } from '../outcome.ts';
import { AsOf } from './as-of.ts';
import type { StepContext } from '../context.ts';
import { runDataTest, type TestRun } from './data-test.ts';

/** What a build has written in the open transaction. */
export interface Uncommitted {
  readonly batch?: Batch | undefined;
  readonly columns?: DayColumns | undefined;
  readonly sees?: BuildOrder['sees'];
}

/** Runs a step's gates on what its open transaction would publish. */
export async function runGates(context: StepContext, step: Step, written: Uncommitted = {}): Promise<TestRun[]> {
  const { graph } = context.workspace;
  const node = graph.node(step.node);
  const results: TestRun[] = [];
  for (const gate of step.gates) {
    const test = graph.node(gate.test) as TestNode;
    if (!(await canRun(context, node, test))) continue;
    let result: TestRun | undefined;
    for (const day of await daysToTest(context, node, test, gate, written.batch)) {
      result = await runGate(
        { ...context, day },
        node,
        test,
        gate,
        day === step.day ? written : { ...written, batch: undefined },
      );
      if (isFailure(result.outcome)) break;
    }
    if (result) results.push(result);
    // After an error the transaction may be beyond use.
    if (result?.outcome.status === 'error') break;
  }
  return results;
}

/** Nodes are tested as of one day, since they may have got to different ones, and a build in order had no later days. */
async function runGate(
  context: StepContext,
  node: Node,
  test: TestNode,
  gate: Gate,
  { batch, columns, sees }: Uncommitted,
): Promise<TestRun> {
  const subject = batch && isEnough(batch, test, node) ? batch.from : rowsOfDay(context, test);
  const ahead = subject === undefined ? gate.asOf : gate.asOf.filter((id) => id !== test.subject);
  const asOf = new AsOf(context, { ahead, sight: { reads: [], sees, changes: [] }, written: { node, columns } });
  try {
    await asOf.prepareParents(test);
  } catch (error) {
    if (!(error instanceof WhError)) throw error;
    return { outcome: startOutcome(test, context)({ status: 'error', diagnostics: error.diagnostics }) };
  }
  // A transaction writes to one database, so the failing rows of a model in another are stored after it.
  const canStore = !isBuildable(node) || node.relation.database === test.relation.database;
  return runDataTest(context, test, withOwnWrites(context, node, { subject, substitute: asOf.substitute }), canStore);
}

/** The rows that a test of single rows, or of one day's count, has to look at on the step's day. */
export function rowsOfDay(
  { workspace, session, day, dated, rendering }: StepContext,
  { subject, scope }: TestNode,
): string | undefined {
  const node = subject === undefined || !dated ? undefined : workspace.graph.node(subject);
  const column = node && dayColumnOf(node.storage);
  if (!node || !isBuildable(node) || column === undefined || rendering.relocate?.(node)) return undefined;
  if (scope.kind !== 'row' && scope.kind !== 'day') return undefined;
  return `(select * from ${session.read(node.relation)} as stored where ${session.dialect.quoteName(column)} = '${day}')`;
}

/** The step's own day, and those of the later ones on which the test could now fail. */
async function daysToTest(
  context: StepContext,
  node: Node,
  test: TestNode,
  { laterDays }: Gate,
  batch: Batch | undefined,
): Promise<Day[]> {
  const { day, plan, outline, journal, session, workspace } = context;
  const last = laterDays.at(-1)?.to;
  if (last === undefined || (batch && test.parents.length === 1 && isEnough(batch, test, node))) return [day];
  if (test.scope.kind === 'row') return [day, ...listDays(laterDays)];
  // A test of all the days so far gives its last word on the last one. A duplicate there was one on any earlier day too.
  if (!readsDay(test)) return test.scope.kind === 'group' ? [last] : [day, last];
  const reader = readerOf(workspace, outline, journal.ledger, new Probe(async () => session));
  const days = [day];
  for (const later of listDays(laterDays)) {
    const { reads } = await readingOf(
      test,
      { day: later, isFirstDay: later === plan.days.first, isIncremental: false },
      reader,
    );
    const readsThisDay = reads.some(({ window }) => !window || includes(daysRead(window, only(later)), day));
    if (readsThisDay || accumulates(node.storage)) days.push(later);
  }
  return days;
}

/** Where transactions are emulated, a node's name still means what is published. */
function withOwnWrites({ session }: StepContext, node: Node, options: Partial<RenderOptions>): Partial<RenderOptions> {
  if (session.transactional || !isBuildable(node)) return options;
  return {
    ...options,
    substitute: (other) =>
      options.substitute?.(other) ?? (other.id === node.id ? session.read(node.relation) : undefined),
  };
}

/** A test that reads a node which isn't built for the day yet is left to gate that node. */
async function canRun(
  { outline, session, journal, rendering, dated, day }: StepContext,
  node: Node,
  test: TestNode,
): Promise<boolean> {
  for (const other of outline.above(test, isEphemeral)) {
    if (other === node || !isBuildable(other) || rendering.relocate?.(other)) continue;
    const isBuilt =
      dated && outline.isDaily(other) ? journal.ledger.of(other).built.has(day) : await session.kindOf(other.relation);
    if (!isBuilt) return false;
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
