import { ALL_DAYS, between, type DaySet, only } from '../calendar/day-set.ts';
import { isTest, type Node, type RelationNode } from '../compile/node.ts';
import type { Graph } from '../graph/graph.ts';
import type { Change } from '../ledger/change.ts';
import { WHOLE } from '../ledger/facts.ts';
import type { TestResult } from '../ledger/test-results.ts';
import type { Step } from '../plan/step.ts';
import { isIncremental } from '../project/storage.ts';
import type { RunContext } from './context.ts';
import type { Outcome } from './outcome.ts';

/** The node in whose history a test's results are kept: the one that it is declared on, or else the first that it reads. */
export function keeperOf(test: Node, graph: Graph): RelationNode | undefined {
  const id = (isTest(test) ? test.subject : undefined) ?? test.parents[0];
  return id === undefined ? undefined : (graph.node(id) as RelationNode);
}

export function testResultOf({ node, status, failures, startedAt }: Outcome): TestResult | undefined {
  if (!isTest(node) || status === 'skipped' || status === 'success') return undefined;
  return { status, failures: failures || undefined, at: startedAt.toISOString() };
}

/** The results of a build that failed. They have the time of the run, so that days which failed alike are stored once. */
export function resultsOfTry(
  { workspace }: RunContext,
  outcomes: readonly Outcome[],
): Record<string, TestResult> | undefined {
  const at = workspace.invocation.startedAt.toISOString();
  const results = outcomes.flatMap((outcome) => {
    const result = testResultOf(outcome);
    return result ? [[outcome.node.id, { ...result, at }] as const] : [];
  });
  return results.length > 0 ? Object.fromEntries(results) : undefined;
}

/** What the ledger is to say of tests that ran on what is published, in a step that built nothing. */
export function testedChanges(context: RunContext, outcomes: readonly Outcome[]): Change[] {
  return outcomes.flatMap((outcome) => changeFor(context, outcome, outcome.day === undefined ? [] : only(outcome.day)));
}

/** The same for the gates of a build that is being published. What was said of the rows that it replaces is forgotten. */
export function gatedChanges(
  context: RunContext,
  step: Step,
  replaced: boolean,
  gates: readonly { readonly outcome: Outcome }[],
): Change[] {
  const node = context.workspace.graph.node(step.node) as RelationNode;
  // A gate may have seen only the new batch, and then has no say on the earlier ones.
  const isPartial = step.key !== WHOLE || (!replaced && isIncremental(node.storage));
  // One that was run again for later days has the outcome of the worst of them, or else of the last.
  const daysOf = ({ status, day = step.day }: Outcome): DaySet =>
    !isPartial ? [] : status === 'pass' ? between(step.day, day) : only(day);
  return [
    {
      table: context.journal.ledger.keyOf(node),
      days: isPartial && !replaced ? only(step.day) : ALL_DAYS,
      results: null,
    },
    ...gates.flatMap(({ outcome }) => changeFor(context, outcome, daysOf(outcome))),
  ];
}

/** Without `days`, the test has looked at the whole table. */
function changeFor({ workspace, journal, outline }: RunContext, outcome: Outcome, days: DaySet): Change[] {
  const [keeper, result] = [keeperOf(outcome.node, workspace.graph), testResultOf(outcome)];
  if (!keeper || !result) return [];
  const keepsDays = outline.isDaily(keeper) || outline.dailyInputs(keeper).size > 0 || isIncremental(keeper.storage);
  // If a whole table passes, each of its days does. If it fails, nothing says on which.
  const whole = result.status !== 'pass' && outline.isDaily(keeper) ? only(WHOLE) : ALL_DAYS;
  return [
    {
      table: journal.ledger.keyOf(keeper),
      days: keepsDays && days.length > 0 ? days : whole,
      results: { [outcome.node.id]: result },
    },
  ];
}
