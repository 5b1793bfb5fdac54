import { labelOf, type ModelNode } from '../../compile/node.ts';
import { WhError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findColumn } from '../../engine/relation.ts';
import type { EventTime } from '../../ledger/facts.ts';
import { listOf } from '../../project/config.ts';
import type { Build, Built } from '../build.ts';
import { conform, locateInNode, describeSelect } from '../columns.ts';
import { contractDefinitions } from '../contract.ts';
import { applyOwnStrategy, hasOwnStrategy } from '../incremental/own-strategy.ts';
import { evolveTable } from '../evolve.ts';
import { parseEventTime, batchWindowsOf, isInWindow, type BatchWindow } from './windows.ts';
import { subquery } from '../sql.ts';
import { createTable } from '../whole.ts';

export { eventTimeOf } from './windows.ts';

/** The code of the error that says that some batches are committed, and the others are as they were. */
export const PARTLY_BUILT = 'partly-built';

/** Says which batches are still to be built. */
export class PartlyBuilt extends WhError {
  constructor(
    diagnostics: readonly Diagnostic[],
    readonly left: readonly EventTime[],
  ) {
    super(diagnostics);
  }
}

interface Failure {
  readonly window: BatchWindow;
  readonly error: WhError;
}

const FAILURES_SHOWN = 5;

/**
 * Runs the select once for each window of event time, and replaces that window's rows. Each batch is committed by
 * itself, unless tests have to pass first: then they are published together or not at all.
 */
export async function buildMicrobatch(build: Build<ModelNode>): Promise<Built> {
  const { session, project, signal } = build;
  const windows = plannedWindows(build);
  const oneByOne = !project.behaviour.test_before_publish && !build.isGated;
  const failures: Failure[] = [];
  let rows = 0;
  for (const [index, window] of windows.entries()) {
    signal.throwIfAborted();
    try {
      rows += (await build.traced(() => buildBatch(build, window, index > 0 || build.existing === 'table'))) ?? 0;
      // The last batch shares its transaction with the post-hooks and the ledger.
      if (!oneByOne || (index === windows.length - 1 && failures.length === 0)) continue;
      await session.commit([]);
    } catch (error) {
      if (!oneByOne || index === 0 || signal.aborted || !(error instanceof WhError)) throw error;
      failures.push({ window, error });
      await session.rollback();
    }
    await session.begin();
  }
  const left = failures.map(({ window }) => ({ start: window.start.toISOString(), end: window.end.toISOString() }));
  if (left.length > 0) throw new PartlyBuilt(describeFailures(build, failures, windows.length), left);
  return { rows };
}

function plannedWindows(build: Build<ModelNode>): BatchWindow[] {
  const { node, eventTimes } = build;
  const { batch_size: size, begin, event_time, lookback = 1, unique_key } = node.config;
  const refusal = (setting: string, fault: string, hint: string): WhError =>
    new WhError({
      code: 'bad-setting',
      message: `The microbatch model ${labelOf(node)} ${fault}.`,
      hint,
      location: locateInNode(build, setting),
    });
  if (size === undefined || begin === undefined || event_time === undefined) {
    throw refusal('incremental_strategy', 'lacks a setting', 'Set event_time, batch_size and begin.');
  }
  if (lookback === 'all') throw refusal('lookback', "can't look back at all days", 'Give a number of batches.');
  if (listOf(unique_key).length > 0 && !hasOwnStrategy(build)) {
    throw refusal('unique_key', 'replaces rows by time, not by key', 'Remove unique_key, or use the merge strategy.');
  }
  const firstStart = build.existing === 'table' ? undefined : parseEventTime(begin, `begin of ${labelOf(node)}`);
  const windows = eventTimes.flatMap((time) =>
    batchWindowsOf({
      size,
      start: time ? parseEventTime(time.start, '--event-time-start') : firstStart,
      end: time ? parseEventTime(time.end, '--event-time-end') : new Date(),
      lookback,
    }),
  );
  return [...new Map(windows.map((window) => [window.id, window])).values()].sort((a, b) => +a.start - +b.start);
}

async function buildBatch(
  build: Build<ModelNode>,
  batch: BatchWindow,
  isIncremental: boolean,
): Promise<number | undefined> {
  const { node, session, renderOptions } = build;
  const sql = await build.render({
    isIncremental,
    batch,
    rowFilter(parent) {
      const { event_time } = parent.config;
      const inBatch = event_time === undefined || parent.id === node.id ? undefined : isInWindow(batch, event_time);
      return [inBatch, renderOptions.rowFilter?.(parent)].filter(Boolean).join(' and ') || undefined;
    },
  });
  if (!isIncremental) return createTable(build, sql);

  await contractDefinitions(build, sql);
  const { stored, rows: select } = await evolveTable(build, await describeSelect(session, sql));
  const columns = stored.filter(({ name }) => findColumn(select.columns, name));
  if (hasOwnStrategy(build)) {
    await applyOwnStrategy(
      { ...build, renderOptions: { ...renderOptions, batch } },
      await session.stage(select.sql),
      columns,
    );
    return undefined;
  }
  const inBatch = isInWindow(batch, String(node.config.event_time));
  const rows = conform(
    session,
    { ...select, sql: `select * from ${subquery(select.sql)} as batch where ${inBatch}` },
    columns,
  );
  const condition = [inBatch, ...listOf(node.config.incremental_predicates)].map((each) => `(${each})`).join(' and ');
  return session.write(node.relation, { kind: 'replaceWhere', rows, condition });
}

function describeFailures(build: Build<ModelNode>, failures: readonly Failure[], total: number): Diagnostic[] {
  const causes = failures.slice(0, FAILURES_SHOWN).flatMap(({ window, error }) =>
    error.diagnostics.map((cause) => ({
      ...cause,
      message: `In batch ${window.id}: ${cause.message}`,
    })),
  );
  const ids = failures.map(({ window }) => window.id).join(', ');
  const state = build.existing === 'table' ? 'are as they were' : 'are missing from the table';
  const summary: Diagnostic = {
    code: PARTLY_BUILT,
    message: `${failures.length} of the ${total} batches of ${labelOf(build.node)} failed and ${state}: ${ids}.`,
    hint: 'Fix the cause, then run them again with wh retry.',
  };
  return [...causes, summary];
}
