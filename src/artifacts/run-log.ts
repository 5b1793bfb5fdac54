import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Day } from '../calendar/day.ts';
import type { Invocation } from '../compile/compiler.ts';
import { isTest, type NodeId } from '../compile/node.ts';
import type { TestResult } from '../ledger/test-results.ts';
import type { Project } from '../project/project.ts';
import type { HookOutcome, Outcome, Status } from '../run/outcome.ts';
import { describeFault, reasonOf } from '../run/reason.ts';
import type { RunResult } from '../run/run.ts';
import { testResultOf } from '../run/test-results.ts';
import { type Totals, totalsOf } from '../run/totals.ts';
import { writeJsonArtifact } from '../workspace/target-files.ts';

const FILE = 'run_log.json';
const FORMAT = 2;
/** Of each status. A long backfill keeps the slowest of what went well, and the first of what didn't. */
const MOST_STEPS = 3000;

export interface LoggedStep {
  /** Or the name of one of the project's hooks. */
  readonly node: NodeId;
  readonly day?: Day | undefined;
  readonly status: Status;
  readonly worker: number;
  /** Seconds into the run. */
  readonly start: number;
  readonly seconds: number;
  readonly rows?: number | undefined;
  readonly failures?: number | undefined;
  readonly reason?: string | undefined;
}

export interface LoggedRun {
  readonly command: string;
  readonly startedAt: string;
  readonly seconds: number;
  readonly ending: 'done' | 'failed' | 'interrupted';
  /** Of all its steps, kept or not. */
  readonly totals: Totals;
  readonly steps: readonly LoggedStep[];
}

/** What dbt's `run_results.json` has no room for: a timing for each day, and what earlier runs found. */
export interface RunLog {
  readonly lastRun: LoggedRun;
  /** Where no ledger keeps them: the last result of each test, and why each node failed whose last build did. */
  readonly tests: Readonly<Record<NodeId, TestResult>>;
  readonly failures: Readonly<Record<NodeId, string | undefined>>;
}

/** A run that had nothing to do leaves the log as it is. */
export function recordRun(project: Project, invocation: Invocation, result: RunResult): void {
  const { plan, outcomes, hooks } = result;
  if (outcomes.length === 0 && hooks.length === 0) return;
  const earlier = plan.keepsLedger ? undefined : readRunLog(project);
  const [tests, failures] = [{ ...earlier?.tests }, { ...earlier?.failures }];
  for (const outcome of plan.keepsLedger ? [] : outcomes) {
    const found = testResultOf(outcome);
    if (found) tests[outcome.node.id] = found;
    else if (outcome.status !== 'skipped') failures[outcome.node.id] = reasonOf(outcome);
  }
  const log: RunLog = { lastRun: loggedRunOf(invocation, result), tests, failures };
  writeJsonArtifact(project, FILE, { format: FORMAT, warehouse: warehouseOf(project), ...log });
}

/** Undefined unless the latest run was on the project's present target. */
export function readRunLog(project: Project): RunLog | undefined {
  try {
    const log = JSON.parse(readFileSync(runLogPath(project), 'utf8')) as RunLog & { format: number; warehouse: string };
    return log.format === FORMAT && log.warehouse === warehouseOf(project) ? log : undefined;
  } catch {
    // No run depends on the log, so one that is missing or damaged is started again.
    return undefined;
  }
}

export function runLogPath(project: Project): string {
  return join(project.targetPath, FILE);
}

function warehouseOf({ target }: Project): string {
  return [target.name, target.database, target.schema].join('/');
}

function loggedRunOf({ command, startedAt }: Invocation, result: RunResult): LoggedRun {
  const { outcomes, succeeded, interrupted } = result;
  const hooks = result.hooks.filter(({ status }) => status === 'error');
  const timed = [...outcomes, ...hooks];
  const origin = timed.reduce((first, each) => Math.min(first, each.startedAt.getTime()), Infinity);
  const startOf = (each: Outcome | HookOutcome): number => (each.startedAt.getTime() - origin) / 1000;
  const steps = [
    ...worthKeeping(outcomes).map((outcome): LoggedStep => {
      const { node, day, status, worker, seconds, rows, failures } = outcome;
      const reason = reasonOf(outcome);
      return { node: node.id, day, status, worker, start: startOf(outcome), seconds, rows, failures, reason };
    }),
    ...hooks.map((each): LoggedStep => {
      const { hook, status, seconds, diagnostics } = each;
      const reason = describeFault(diagnostics, 'it has an error');
      return { node: hook.name, status, worker: 1, start: startOf(each), seconds, reason };
    }),
  ];
  return {
    command,
    startedAt: startedAt.toISOString(),
    seconds: timed.reduce((end, each) => Math.max(end, startOf(each) + each.seconds), 0),
    ending: interrupted ? 'interrupted' : succeeded ? 'done' : 'failed',
    totals: totalsOf(outcomes),
    steps: steps.sort((a, b) => a.start - b.start),
  };
}

function worthKeeping(outcomes: readonly Outcome[]): Outcome[] {
  const counted = outcomes.filter(({ node, status }) => !(isTest(node) && status === 'skipped'));
  return [...new Set(counted.map(({ status }) => status))].flatMap((status) => {
    const alike = counted.filter((outcome) => outcome.status === status);
    if (status === 'success' || status === 'pass') alike.sort((a, b) => b.seconds - a.seconds);
    return alike.slice(0, MOST_STEPS);
  });
}
