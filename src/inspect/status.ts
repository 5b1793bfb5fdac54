/**
 * The commands that look at a project or a warehouse without building: `status` here, and `compile`, `show` and `source
 * freshness` beside it. Status asks the planner, so it can't disagree with the next run.
 */
import { between, intersection, listDays, union } from '../calendar/day-set.ts';
import { type Day, FAR_FUTURE } from '../calendar/day.ts';
import type { Node, NodeId, RelationNode } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Warehouse } from '../engine/engine.ts';
import type { Cadence } from '../graph/cadence.ts';
import { type Entry, WHOLE } from '../ledger/facts.ts';
import { findOrphans, type Orphan } from '../lifecycle/orphans.ts';
import { assess } from '../plan/assess.ts';
import type { DayRange } from '../plan/days.ts';
import { decide, type Decisions } from '../plan/decide.ts';
import { latestDayOf, seedsOf } from '../plan/outdated.ts';
import { suggestRenames } from '../plan/rename/suggest.ts';
import { stateOf } from '../plan/staleness.ts';
import { surveyWarehouse } from '../plan/survey.ts';
import { withSessionIfAsked } from '../workspace/connect.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type DayStatus, withLastTry } from './day-status.ts';
import { readTestResults, type StandingResult } from './test-results.ts';
import { type Windows, windowsOf } from './windows.ts';

export interface NodeStatus {
  readonly node: RelationNode;
  readonly cadence: Cadence;
  /** In order. A node that isn't daily has one, of the last day. */
  readonly days: ReadonlyMap<Day, DayStatus>;
  readonly windows: Windows | undefined;
}

export interface WarehouseStatus {
  /** Each after its parents. */
  readonly nodes: readonly NodeStatus[];
  readonly tests: ReadonlyMap<NodeId, readonly StandingResult[]>;
  readonly orphans: readonly Orphan[];
  readonly warnings: readonly Diagnostic[];
  /** False if the warehouse has no ledger, and a run wouldn't start one. Then only whether a table exists is known. */
  readonly tracked: boolean;
}

/** What a plain run would make of each day: one that will be stale once its parents have caught up is stale already. */
export async function readStatus(
  workspace: Workspace,
  warehouse: Warehouse,
  shown: DayRange & { readonly selected?: ReadonlySet<Node>; readonly trustsOutside?: boolean | undefined } = {},
): Promise<WarehouseStatus> {
  const { graph } = workspace;
  const holdings = await surveyWarehouse(workspace, warehouse);
  return withSessionIfAsked(warehouse, async (session) => {
    const request = { command: 'build', selected: new Set(graph.order), foresees: true, onlyDue: true } as const;
    const start = await assess(workspace, holdings, { ...request, trustsOutside: shown.trustsOutside }, session);
    const decisions = await decide(start);
    const { planning } = decisions;
    const nodes: NodeStatus[] = [];
    for (const node of decisions.standings.keys()) {
      if (shown.selected?.has(node) === false) continue;
      const days = await statesOf(node, shown, decisions);
      nodes.push({ node, cadence: planning.outline.cadence(node), days, windows: windowsOf(node, planning) });
    }
    const orphans = await findOrphans(workspace, planning.ledger, warehouse);
    const warnings = await suggestRenames(
      planning,
      nodes.map(({ node }) => node),
    );
    return { nodes, tests: readTestResults(planning), orphans, warnings, tracked: planning.keepsLedger };
  });
}

async function statesOf(
  node: RelationNode,
  { from, to }: DayRange,
  { planning, standings, kept }: Decisions,
): Promise<Map<Day, DayStatus>> {
  const { outline, ledger, days, keepsLedger, existing, files, code } = planning;
  const { standing, due } = standings.get(node) ?? {};
  const { built, unfinished } = ledger.of(node);
  const latest = latestDayOf(node, planning);
  const [ownCode, seeds] = built.isEmpty ? [] : [await code.of(node), seedsOf(node, planning)];
  const older = (entry: Entry | undefined): string | undefined =>
    entry?.code !== ownCode ? 'its code changed' : entry?.seeds !== seeds ? 'a seed that it reads changed' : undefined;
  const keptFor = new Map(
    kept.filter((each) => each.node === node.id && each.isStale).map((each) => [each.day ?? WHOLE, each]),
  );

  const stateAt = (key: Day): DayStatus => {
    if (!keepsLedger || !standing)
      return existing.has(node)
        ? { state: 'built', reason: 'it exists' }
        : { state: 'missing', reason: 'not built yet' };
    const state = due?.get(key) ?? stateOf(standing, key);
    const keeping = keptFor.get(key);
    if (keeping) return { state: 'stale', cause: state.cause ?? 'input', reason: `kept, because ${keeping.reason}` };
    if (state.state !== 'built') return withLastTry(state, unfinished.get(key), outline.graph);
    const gone = files.get(node)?.get(key);
    if (gone?.kind === 'archived')
      return { ...state, archived: true, reason: `archived, since files are gone: ${gone.missing.join(', ')}` };
    const copiedOn = built.get(key)?.extraction?.copiedOn;
    if (copiedOn) return { ...state, copiedOn, reason: `a late copy, of the table as it was on ${copiedOn}` };
    const reason = key === latest ? undefined : older(built.get(key));
    return reason === undefined ? state : { state: 'older', cause: 'code', reason };
  };
  if (!outline.isDaily(node)) {
    const held = outline.cadence(node) === 'latest' ? built.get(WHOLE)?.day : undefined;
    return new Map([[held !== undefined && held > days.last && held <= days.today ? held : days.last, stateAt(WHOLE)]]);
  }
  const wanted = intersection(union(days.days, built.days), between(from ?? '0001-01-01', to ?? FAR_FUTURE));
  return new Map(
    listDays(wanted).map((day) => [
      day,
      day > days.today ? { state: 'older', cause: 'input', reason: 'it is after today' } : stateAt(day),
    ]),
  );
}
