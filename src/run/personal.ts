// How a run keeps personal data out of what it publishes and prints.
import { isDeepStrictEqual } from 'node:util';
import {
  guardBuilds,
  mayReadPersonalData,
  personalColumns,
  showableSql,
  UNGUARDED,
  type GuardReport,
} from '../analyze/index.ts';
import { ALL_DAYS, type DaySet, only, union } from '../calendar/day-set.ts';
import type { RenderedSql } from '../compile/compiler.ts';
import type { Node, NodeId, RelationNode } from '../compile/node.ts';
import { FULL_MESSAGE, withValuesShown } from '../diagnostics/diagnostic.ts';
import type { Warehouse } from '../engine/engine.ts';
import type { Change } from '../ledger/change.ts';
import { WHOLE } from '../ledger/facts.ts';
import type { Step } from '../plan/step.ts';
import { isPureSelect } from '../project/storage.ts';
import { withSession } from '../workspace/connect.ts';
import { analysisOptionsOf, commit, type RunContext, type StepContext } from './context.ts';
import type { Outcome } from './outcome.ts';

/** Judges the plan's builds before any is taken, and records what it learned of the rows that are stored already. */
export async function guardPlan(context: RunContext, warehouse: Warehouse): Promise<GuardReport> {
  const { workspace, plan, journal } = context;
  const builds = plan.steps.filter(({ action }) => action === 'build');
  if (builds.length === 0) return UNGUARDED;
  const nodes = [...new Set(builds.map(({ node }) => workspace.graph.node(node)))];
  const days = [...new Set(builds.map(({ day }) => day))];
  return withSession(warehouse, async (session) => {
    const report = await guardBuilds(workspace, nodes, {
      ...analysisOptionsOf(session, plan.days.last, journal.ledger),
      days,
      replacing: daysReplaced(context, builds),
      surveySession: session,
    });
    if (report.changes.length > 0) await commit({ ...context, session }, report.changes);
    return report;
  });
}

/** If such a step fails, those that read its day are skipped, so none of them can see the old rows. */
function daysReplaced({ workspace }: RunContext, builds: readonly Step[]): Map<NodeId, DaySet> {
  const days = new Map<NodeId, DaySet[]>();
  for (const { node, key, build, ifStale } of builds) {
    const startsOver = build?.replaces === 'refresh' || build?.replaces === 'layout';
    if (ifStale || !(startsOver || replacesRows(workspace.graph.node(node), key))) continue;
    if (!days.has(node)) days.set(node, []);
    days.get(node)?.push(startsOver ? ALL_DAYS : only(key));
  }
  return new Map([...days].map(([node, sets]) => [node, union(...sets)]));
}

/** Whether a build leaves none of the rows that were stored under its key. */
function replacesRows({ storage }: Node, key: Step['key']): boolean {
  return key !== WHOLE || isPureSelect(storage) || storage.kind === 'loaded' || storage.kind === 'external';
}

/** What the ledger is to say of the personal data in the rows that a step has built. */
export function personalChanges(
  { guard, journal }: RunContext,
  node: RelationNode,
  key: Step['key'],
  replaced: boolean,
): Change[] {
  const { personal } = journal.ledger.of(node);
  const record = guard.records.get(node.id);
  const kept = replaced || replacesRows(node, key) ? undefined : personal.get(key);
  if (!record && (kept || personal.isEmpty)) return [];
  const added = record?.columns.filter((column) => !kept?.columns.some((old) => isDeepStrictEqual(old, column)));
  const value = record ? { ...record, columns: [...(kept?.columns ?? []), ...(added ?? [])] } : null;
  return [{ table: journal.ledger.keyOf(node), fact: 'personal', days: only(key), value }];
}

/** Those of `names` whose values wh must not print or store unasked. */
export function columnsToHide(
  { workspace, session, day, journal }: StepContext,
  node: Node,
  names: readonly string[],
): Promise<ReadonlySet<string>> {
  return personalColumns(workspace, node, names, analysisOptionsOf(session, day, journal.ledger));
}

/** It asks the session nothing, since a failed statement may have left that beyond use. */
export function sqlToShow({ workspace, day }: StepContext, node: Node, rendered: RenderedSql): Promise<string> {
  return showableSql(workspace, node, rendered, { day });
}

/** The database's errors come without their values. A node that can't have read personal data gets them back. */
export async function withHarmlessValues(
  { workspace, journal }: RunContext,
  outcome: Outcome,
  day: Step['day'],
): Promise<Outcome> {
  const { node, diagnostics } = outcome;
  if (diagnostics.every((diagnostic) => diagnostic[FULL_MESSAGE] === undefined)) return outcome;
  if (await mayReadPersonalData(workspace, node, { day, ledger: journal.ledger })) return outcome;
  return { ...outcome, diagnostics: diagnostics.map(withValuesShown) };
}
