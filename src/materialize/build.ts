import type { Day } from '../calendar/day.ts';
import type { Compiler, RenderOptions } from '../compile/compiler.ts';
import type { RelationNode } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Session } from '../engine/engine.ts';
import type { RelationKind } from '../engine/relation.ts';
import type { Project } from '../project/project.ts';

/** One node on one day, inside an open transaction. Hooks, comments, tests and the ledger are the runner's. */
export interface Build<N extends RelationNode = RelationNode> {
  readonly node: N;
  readonly project: Project;
  readonly compiler: Compiler;
  readonly session: Session;
  /** With `day` and `isFirstDay`. An undated node gets the run's last day. */
  readonly renderOptions: RenderOptions;
  /** Whether the node is built once for each day. */
  readonly daily: boolean;
  /** The days that a daily node's table holds, in order. Empty when `existing` isn't a table. */
  readonly builtDays: readonly Day[];
  /** What has the node's name now. Undefined also under `--full-refresh`: then it is replaced. */
  readonly existing: RelationKind | undefined;
  /** From `--event-time-start` and `--event-time-end`. */
  readonly eventTime: { readonly start?: string | undefined; readonly end?: string | undefined };
  readonly signal: AbortSignal;
  /** The node's select. Errors in a statement that contains this text are traced back to the user's line. */
  render(options?: Partial<RenderOptions>): Promise<string>;
  /** Does that tracing at once, for work whose error is caught before it reaches the runner. */
  traced<T>(work: () => Promise<T>): Promise<T>;
  warn(diagnostic: Diagnostic): void;
  /** Those of the node's columns whose values a message must not show. */
  personalColumns(names: readonly string[]): Promise<ReadonlySet<string>>;
}

/** Rows that a test can be run on in place of the whole table. */
export interface Batch {
  /** What to put after `from`. */
  readonly from: string;
  /** It has every row of the table that shares these columns' values with one of its rows. */
  readonly completeFor: readonly string[] | undefined;
}

export interface Built {
  readonly rows?: number | undefined;
  readonly batch?: Batch | undefined;
  /** Whether what the table says of later days, which were built before this one, may have changed. */
  readonly restatedLaterDays?: boolean | undefined;
  /** From where the rows came from. The project's own descriptions come before these. */
  readonly comments?:
    | { readonly relation: string | undefined; readonly columns: ReadonlyMap<string, string> }
    | undefined;
  /** For a result that lies outside the database: it is put in place only once the tests have passed. */
  readonly outside?: {
    publish(): Promise<void>;
    discard(): Promise<void>;
  };
}
