import type { Day } from '../calendar/day.ts';
import type { ProjectHook } from '../compile/compiler.ts';
import type { Node } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { QueryResult } from '../engine/result.ts';
import type { EventTime } from '../ledger/facts.ts';

/** As dbt names them: the first three are for what is built, `error` and the rest for tests. */
export type Status = 'success' | 'skipped' | 'error' | 'pass' | 'warn' | 'fail';

/** What became of one node on one day. A run over several days has several for a node. */
export interface Outcome {
  readonly node: Node;
  /** Undefined for an undated node. */
  readonly day?: Day | undefined;
  readonly status: Status;
  readonly startedAt: Date;
  readonly seconds: number;
  /** Which of the run's parallel workers did it, from 1. */
  readonly worker: number;
  /** One line: why it was skipped, why it was built though not selected, how many rows failed. */
  readonly message?: string | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** The select, as rendered. */
  readonly sql?: string | undefined;
  readonly rows?: number | undefined;
  /** Of an error that came once the rows were committed. */
  readonly published?: boolean | undefined;
  /** Of a microbatch model that failed: what is still to be built. */
  readonly batchesLeft?: readonly EventTime[] | undefined;
  /** How many failures a test found. */
  readonly failures?: number | undefined;
  /** Some of a test's failing rows, with personal columns hidden. */
  readonly sample?: QueryResult | undefined;
  /** Where more of them are, from the project's root. */
  readonly rowsFile?: string | undefined;
  /** Further lines, such as the rows in which a unit test differs. */
  readonly details?: readonly string[] | undefined;
}

/** What became of an `on-run-start` or `on-run-end` hook. */
export interface HookOutcome {
  readonly hook: ProjectHook;
  readonly status: 'success' | 'error' | 'skipped';
  readonly startedAt: Date;
  readonly seconds: number;
  readonly diagnostics: readonly Diagnostic[];
}

type Ending = Pick<Outcome, 'status'> & Partial<Outcome>;

/** Starts the clock, and gives the function that stops it. */
export function startOutcome(
  node: Node,
  step: { readonly day: Day; readonly dated: boolean; readonly worker: number },
): (ending: Ending) => Outcome {
  const [startedAt, start] = [new Date(), performance.now()];
  const day = step.dated ? step.day : undefined;
  return (ending) => ({
    node,
    day,
    startedAt,
    seconds: (performance.now() - start) / 1000,
    worker: step.worker,
    diagnostics: [],
    ...ending,
  });
}

export function isFailure({ status }: Outcome): boolean {
  return status === 'error' || status === 'fail';
}
