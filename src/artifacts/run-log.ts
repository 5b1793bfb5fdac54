import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Day } from '../calendar/day.ts';
import type { Invocation } from '../compile/compiler.ts';
import type { NodeId } from '../compile/node.ts';
import { formatLocation } from '../diagnostics/location.ts';
import type { Project } from '../project/project.ts';
import { writeJsonArtifact } from '../workspace/target-files.ts';
import { isFailure, type Outcome, type Status } from '../run/outcome.ts';

const FILE = 'run_log.json';
const FORMAT = 1;
/** A long backfill keeps its failures and its slowest steps. */
const MOST_STEPS = 4000;

export interface LoggedStep {
  readonly node: NodeId;
  readonly day?: Day | undefined;
  readonly status: Status;
  readonly worker: number;
  /** Seconds into the run. */
  readonly start: number;
  readonly seconds: number;
  readonly rows?: number | undefined;
  readonly failures?: number | undefined;
  /** Where it failed. The message is left out, because it may quote a row. */
  readonly place?: string | undefined;
}

export interface LoggedRun {
  readonly command: string;
  readonly startedAt: string;
  readonly seconds: number;
  /** Of all its steps, kept or not. */
  readonly counts: Partial<Record<Status, number>>;
  readonly steps: readonly LoggedStep[];
}

export interface LoggedTest {
  readonly status: Status;
  readonly failures?: number | undefined;
  readonly day?: Day | undefined;
  readonly at: string;
}

/** What dbt's `run_results.json` has no room for: a timing for each day, and the results of tests in earlier runs. */
export interface RunLog {
  readonly lastRun: LoggedRun;
  readonly tests: Readonly<Record<NodeId, LoggedTest>>;
}

/** A run that had nothing to do leaves the log as it is. */
export function recordRun(project: Project, invocation: Invocation, outcomes: readonly Outcome[]): void {
  if (outcomes.length === 0) return;
  const log: RunLog = {
    lastRun: loggedRunOf(invocation, outcomes),
    tests: { ...readRunLog(project)?.tests, ...testResults(outcomes) },
  };
  writeJsonArtifact(project, FILE, { format: FORMAT, warehouse: warehouseOf(project), ...log });
}

/** Undefined unless the latest run was on the project's present target. */
export function readRunLog(project: Project): RunLog | undefined {
  try {
    const log = JSON.parse(readFileSync(runLogPath(project), 'utf8')) as RunLog & { format: number; warehouse: string };
    return log.format === FORMAT && log.warehouse === warehouseOf(project) ? log : undefined;
  } catch {
    // Nothing depends on the log, so one that is missing or damaged is started again.
    return undefined;
  }
}

export function runLogPath(project: Project): string {
  return join(project.targetPath, FILE);
}

function warehouseOf({ target }: Project): string {
  return [target.name, target.database, target.schema].join('/');
}

function loggedRunOf({ command, startedAt }: Invocation, outcomes: readonly Outcome[]): LoggedRun {
  const origin = outcomes.reduce((first, outcome) => Math.min(first, outcome.startedAt.getTime()), Infinity);
  const startOf = (outcome: Outcome): number => (outcome.startedAt.getTime() - origin) / 1000;
  const counts: LoggedRun['counts'] = {};
  for (const { status } of outcomes) counts[status] = (counts[status] ?? 0) + 1;
  const steps = outcomes
    .toSorted((a, b) => Number(isFailure(b)) - Number(isFailure(a)) || b.seconds - a.seconds)
    .slice(0, MOST_STEPS)
    .map((outcome): LoggedStep => {
      const { node, day, status, worker, seconds, rows, failures, diagnostics } = outcome;
      const location = status === 'error' ? diagnostics[0]?.location : undefined;
      const place = location && formatLocation(location);
      return { node: node.id, day, status, worker, start: startOf(outcome), seconds, rows, failures, place };
    });
  return {
    command,
    startedAt: startedAt.toISOString(),
    seconds: outcomes.reduce((end, outcome) => Math.max(end, startOf(outcome) + outcome.seconds), 0),
    counts,
    steps: steps.sort((a, b) => a.start - b.start),
  };
}

const BEST_TO_WORST: readonly Status[] = ['pass', 'warn', 'fail', 'error'];

/** A test that ran for several days has the result of the worst, and of equally bad ones the last. */
function testResults(outcomes: readonly Outcome[]): RunLog['tests'] {
  const results = outcomes
    .filter(({ node, status }) => (node.kind === 'test' || node.kind === 'unit_test') && status !== 'skipped')
    .sort((a, b) => BEST_TO_WORST.indexOf(a.status) - BEST_TO_WORST.indexOf(b.status))
    .map(({ node, status, failures, day, startedAt }): [NodeId, LoggedTest] => [
      node.id,
      { status, failures, day, at: startedAt.toISOString() },
    ]);
  return Object.fromEntries(results);
}
