import type { NodeStatus, WarehouseStatus } from '../inspect/status.ts';
import type { Project } from '../project/project.ts';
import { readRunLog } from './run-log.ts';

/** A warehouse without a ledger knows only which tables exist, so what has failed is taken from the log of the runs. */
export function withLoggedResults(status: WarehouseStatus, project: Project): WarehouseStatus {
  const log = status.tracked ? undefined : readRunLog(project);
  if (!log) return status;
  const nodes = status.nodes.map((each): NodeStatus => {
    const reason = log.failures[each.node.id];
    if (reason === undefined) return each;
    return { ...each, days: new Map([...each.days.keys()].map((day) => [day, { state: 'failed', reason }])) };
  });
  const tests = [...status.tests.keys()].map((id) => {
    const result = log.tests[id];
    return [id, result ? [{ ...result, days: [] }] : []] as const;
  });
  return { ...status, nodes, tests: new Map(tests) };
}
