import { isBuildable, type Node } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Graph } from '../graph/graph.ts';
import { PARTLY_BUILT } from '../materialize/microbatch/index.ts';
import type { HookOutcome, Outcome, Status } from './outcome.ts';
import type { RunRequest } from './request.ts';

/** An entry of `run_results.json`. */
export interface NodeResult {
  readonly unique_id: string;
  readonly status: string;
  readonly timing: readonly { readonly name: string; readonly started_at: string; readonly completed_at: string }[];
  readonly thread_id: string;
  readonly execution_time: number;
  readonly adapter_response: { readonly _message?: string; readonly code?: string; readonly rows_affected?: number };
  readonly message: string | null;
  readonly failures: number | null;
  readonly compiled: boolean | null;
  readonly compiled_code: string | null;
  readonly relation_name: string | null;
  /** Of a microbatch model that was built in part. */
  readonly batch_results?:
    | { readonly successful: readonly never[]; readonly failed: readonly (readonly [string, string])[] }
    | undefined;
}

export interface ResultOfNode {
  readonly node: Node;
  readonly result: NodeResult;
}

/** A node's result is that of its worst day. */
const SEVERITY: readonly Status[] = ['error', 'fail', 'skipped', 'warn'];

/** One result for each node, however many days it ran for. */
export function resultsOf(outcomes: readonly Outcome[]): ResultOfNode[] {
  const byNode = new Map<Node, [Outcome, ...Outcome[]]>();
  for (const outcome of outcomes) {
    const days = byNode.get(outcome.node);
    if (days) days.push(outcome);
    else byNode.set(outcome.node, [outcome]);
  }
  return [...byNode].map(([node, days]) => ({ node, result: resultOf(days) }));
}

function resultOf(days: readonly [Outcome, ...Outcome[]]): NodeResult {
  const [first] = days;
  const last = days.at(-1) ?? first;
  const [worst = last] = SEVERITY.flatMap((status) => days.filter((day) => day.status === status));
  const total = (count: (day: Outcome) => number | undefined): number | undefined =>
    days.some((day) => count(day) !== undefined) ? days.reduce((sum, day) => sum + (count(day) ?? 0), 0) : undefined;
  const failures = total((day) => day.failures);
  const response = responseOf(
    worst,
    total((day) => day.rows),
  );
  const ended = new Date(last.startedAt.getTime() + last.seconds * 1000);
  return {
    unique_id: worst.node.id,
    status: worst.diagnostics.some(({ code }) => code === PARTLY_BUILT) ? 'partial success' : worst.status,
    timing: days.every(({ status }) => status === 'skipped') ? [] : timingOf(first.startedAt, ended),
    thread_id: `Thread-${worst.worker} (worker)`,
    execution_time: total((day) => day.seconds) ?? 0,
    adapter_response: response,
    message: errorText(worst.diagnostics) ?? messageOf(worst, failures, response) ?? null,
    failures: failures ?? null,
    compiled: worst.sql === undefined ? null : true,
    compiled_code: worst.sql ?? null,
    batch_results: worst.batchesLeft && {
      successful: [],
      failed: worst.batchesLeft.map(({ start, end }) => [start, end]),
    },
    relation_name: null,
  };
}

/** Packages store these words, and dashboards look for them, so they are dbt's. */
function responseOf({ node, status }: Outcome, rows: number | undefined): NodeResult['adapter_response'] {
  if (status === 'error' || status === 'skipped') return {};
  if (node.kind === 'seed' && rows !== undefined)
    return { _message: `INSERT ${rows}`, code: 'INSERT', rows_affected: rows };
  return rows === undefined ? { _message: 'OK' } : { _message: 'OK', rows_affected: rows };
}

function messageOf(
  { node, status, message }: Outcome,
  failures: number | undefined,
  response: NodeResult['adapter_response'],
): string | undefined {
  if (status === 'success') return message ?? response['_message'];
  if (node.kind !== 'test' || (status !== 'warn' && status !== 'fail')) return message;
  const { warn_if = '!= 0', error_if = '!= 0', severity = 'error' } = node.config;
  const condition = status === 'fail' && severity === 'error' ? error_if : warn_if;
  return `Got ${failures} result${failures === 1 ? '' : 's'}, configured to ${status} if ${condition}`;
}

/** dbt lists the exposures that `build` selected, though there is nothing to do for one. */
export function exposureResults(
  graph: Graph,
  { command, selected }: Pick<RunRequest, 'command' | 'selected'>,
  outcomes: readonly Outcome[],
): ResultOfNode[] {
  const exposures = command === 'build' ? [...selected].filter(({ kind }) => kind === 'exposure') : [];
  if (exposures.length === 0) return [];
  const failed = outcomes.filter(
    ({ node, status }) => status === 'skipped' || (status === 'error' && isBuildable(node)),
  );
  const blocked = graph.descendants(failed.map(({ node }) => node.id));
  const nothingDone = {
    timing: timingOf(new Date(), new Date()),
    thread_id: 'Thread-1 (worker)',
    message: 'NO-OP',
    failures: 0,
  };
  return exposures.map((node) => ({
    node,
    result: blocked.has(node.id) ? bareResult(node.id, 'skipped') : { ...bareResult(node.id, 'no-op'), ...nothingDone },
  }));
}

export function bareResult(id: string, status: string): NodeResult {
  return {
    unique_id: id,
    status,
    timing: [],
    thread_id: 'main',
    execution_time: 0,
    adapter_response: {},
    message: null,
    failures: null,
    compiled: null,
    compiled_code: null,
    relation_name: null,
  };
}

export function hookResult({ hook, status, startedAt, seconds, diagnostics }: HookOutcome): NodeResult {
  return {
    ...bareResult(`operation.${hook.packageName}.${hook.name}`, status),
    timing: timingOf(startedAt, new Date(startedAt.getTime() + seconds * 1000)),
    execution_time: seconds,
    message: errorText(diagnostics) ?? null,
    failures: status === 'success' ? 0 : 1,
  };
}

export function timingOf(start: Date, end: Date): NodeResult['timing'] {
  const [started_at, completed_at] = [start.toISOString(), end.toISOString()];
  return [
    { name: 'compile', started_at, completed_at: started_at },
    { name: 'execute', started_at, completed_at },
  ];
}

export function errorText(diagnostics: readonly Diagnostic[]): string | undefined {
  const errors = diagnostics.filter(({ severity }) => severity !== 'warning');
  return errors.length > 0 ? errors.map(({ message }) => message).join('\n') : undefined;
}
