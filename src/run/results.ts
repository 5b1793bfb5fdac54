import type { Node } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { PARTLY_BUILT } from '../materialize/microbatch/index.ts';
import type { HookOutcome, Outcome, Status } from './outcome.ts';

/** An entry of `run_results.json`. */
export interface NodeResult {
  readonly unique_id: string;
  readonly status: string;
  readonly timing: readonly { readonly name: string; readonly started_at: string; readonly completed_at: string }[];
  readonly thread_id: string;
  readonly execution_time: number;
  readonly adapter_response: { readonly rows_affected?: number };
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

/** A node's result is that of its worst day. */
const SEVERITY: readonly Status[] = ['error', 'fail', 'skipped', 'warn'];

/** One result for each node, however many days it ran for. */
export function resultsOf(outcomes: readonly Outcome[]): { node: Node; result: NodeResult }[] {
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
  const rows = total((day) => day.rows);
  return {
    unique_id: worst.node.id,
    status: worst.diagnostics.some(({ code }) => code === PARTLY_BUILT) ? 'partial success' : worst.status,
    timing: timingOf(first.startedAt, new Date(last.startedAt.getTime() + last.seconds * 1000)),
    thread_id: `Thread-${worst.worker} (worker)`,
    execution_time: total((day) => day.seconds) ?? 0,
    adapter_response: rows === undefined ? {} : { rows_affected: rows },
    message: errorText(worst.diagnostics) ?? worst.message ?? null,
    failures: total((day) => day.failures) ?? null,
    compiled: worst.sql === undefined ? null : true,
    compiled_code: worst.sql ?? null,
    batch_results: worst.batchesLeft && {
      successful: [],
      failed: worst.batchesLeft.map(({ start, end }) => [start, end]),
    },
    relation_name: null,
  };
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
