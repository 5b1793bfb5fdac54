/**
 * Compares the rows of a model: one day with another, or what is published with what the edited SQL gives.
 * `environment.ts` compares an environment with production, and `compare.ts` does the counting for all three.
 */
import type { Day } from '../calendar/day.ts';
import { labelOf, type ModelNode } from '../compile/node.ts';
import type { RenderedSql } from '../compile/compiler.ts';
import { WhError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { Warehouse } from '../engine/engine.ts';
import { findColumn } from '../engine/relation.ts';
import { dailyAsOf } from '../materialize/as-of.ts';
import type { Build } from '../materialize/build.ts';
import { namesOf, storedColumns } from '../materialize/columns.ts';
import { hasCustomMaterialization } from '../materialize/custom.ts';
import { dayBatch, renderDay } from '../materialize/daily.ts';
import { materialize } from '../materialize/index.ts';
import { subquery } from '../materialize/sql.ts';
import { WHOLE } from '../ledger/facts.ts';
import { listOf } from '../project/config.ts';
import { dayColumnOf, isSnapshot } from '../project/storage.ts';
import { AsOf } from '../run/step/as-of.ts';
import { compare, type Comparison } from './compare.ts';
import { withSession } from '../workspace/connect.ts';
import { analysisOptionsOf, type StepContext, stepContextOf } from '../run/context.ts';
import { uniqueKeyOf } from './key.ts';
import { hidePersonalValues } from './personal.ts';
import { newBuild } from '../run/step/new-build.ts';
import { planRun } from '../run/prepare.ts';
import { traced } from '../compile/trace.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface DiffRequest {
  readonly node: ModelNode;
  /** The day on which the edited model is compared with what is published. By default the last one built. */
  readonly day?: Day | undefined;
  /** Two published days to compare instead. */
  readonly days?: readonly [Day, Day] | undefined;
  readonly key?: readonly string[] | undefined;
  readonly samples: number;
  readonly signal: AbortSignal;
}

/** What such a model gives is known only by building it, in an environment that is then dropped. */
export function needsTrialBuild({ compiler }: Workspace, { node, days }: DiffRequest): boolean {
  return (
    days === undefined &&
    (node.storage.kind === 'batches' || isSnapshot(node.storage)) &&
    !hasCustomMaterialization(node, compiler)
  );
}

/** Publishes nothing. `day` is that of the comparison with what is published, if the model has days. */
export async function diffModel(
  workspace: Workspace,
  warehouse: Warehouse,
  request: DiffRequest,
): Promise<Comparison & { readonly day: Day | undefined }> {
  const { node, days, signal } = request;
  const planned = await planRun(workspace, warehouse, { command: 'test', selected: new Set(), signal });
  const { outline, journal, plan } = planned;
  const cadence = outline.cadence(node);
  const { built } = journal.ledger.of(node);
  const day = request.day ?? lastDayOf(node, planned) ?? plan.days.last;
  if (!(await warehouse.kindOf(node.relation)))
    refuse(
      `${labelOf(node)} has not been built, so there is nothing to compare with.`,
      `See its rows with: wh show --select ${labelOf(node)}`,
    );
  if (days && cadence !== 'daily')
    refuse(
      `${labelOf(node)} does not keep days.`,
      'Leave out --from and --to to compare its SQL with what is published.',
    );
  const missing = days?.find((each) => !built.has(each));
  if (missing) refuse(`${labelOf(node)} is not built for ${missing}.`, 'wh status shows the days that are.');

  return withSession(warehouse, async (session) => {
    const on = (each: Day): StepContext => ({
      ...stepContextOf(planned, session, each),
      dated: cadence !== 'undated',
    });
    if (needsTrialBuild(workspace, request)) await session.environment?.adopt(node.relation, { kind: 'copy' });
    await session.begin();
    const stored = await storedColumns(session, node.relation);
    const unknown = request.key?.find((name) => !findColumn(stored, name));
    if (unknown) refuse(`${labelOf(node)} has no column "${unknown}".`, didYouMean(unknown, namesOf(stored)));
    const [before, after] = days
      ? [await publishedOn(on(days[0]), node), await publishedOn(on(days[1]), node)]
      : await publishedAndEdited(on(day), request);
    const ignored = [
      ...listOf(dayColumnOf(node.storage)),
      ...(days && node.storage.kind === 'snapshot'
        ? ['start_date', 'end_date', ...listOf(node.config.partition_by)]
        : []),
    ];
    const key = (request.key ?? uniqueKeyOf(workspace, node)).filter((name) => !ignored.includes(name));
    const found = await compare(session, before, after, { key, ignored, samples: request.samples });
    const safe = await hidePersonalValues(found, workspace, node, analysisOptionsOf(session, day, journal.ledger));
    return { ...safe, day: days || cadence === 'undated' ? undefined : day };
  });
}

/** Undefined for a model without days. */
export function lastDayOf(
  node: ModelNode,
  { outline, journal }: Pick<StepContext, 'outline' | 'journal'>,
): Day | undefined {
  const cadence = outline.cadence(node);
  const { built } = journal.ledger.of(node);
  return cadence === 'daily' ? built.lastDay : cadence === 'latest' ? built.get(WHOLE)?.day : undefined;
}

function refuse(message: string, hint: string | undefined): never {
  throw new WhError({ code: 'cannot-diff', message, hint });
}

async function publishedOn(context: StepContext, node: ModelNode): Promise<string> {
  const build = newBuild(context, node, { existing: 'table' });
  const column = dayColumnOf(node.storage);
  if (column !== undefined) return dayBatch(build, column).from;
  const asOf = await dailyAsOf(build);
  return node.storage.kind === 'snapshot'
    ? `(select * from ${asOf} as versions where end_date >= '${context.day}')`
    : asOf;
}

async function publishedAndEdited(context: StepContext, request: DiffRequest): Promise<[string, string]> {
  const { session, workspace } = context;
  const { node } = request;
  // With no plan to say which ancestors are as the day saw them, none is taken to be.
  const ahead = context.dated ? [...workspace.graph.ancestors([node.id])] : [];
  const { reads = [], saw } = context.journal.ledger.of(node).built.get(context.day) ?? {};
  const asOf = new AsOf(context, { ahead, sight: { reads, sees: saw, changes: [] } });
  await asOf.prepareParents(node);
  const rendered: RenderedSql[] = [];
  const build = newBuild(context, node, {
    existing: 'table',
    substitute: asOf.substitute,
    rendered,
  }) as Build<ModelNode>;
  const column = dayColumnOf(node.storage);
  return traced(rendered, async () => {
    if (node.config.sql_header) await session.execute(node.config.sql_header);
    if (!needsTrialBuild(workspace, request)) {
      const edited = await session.stage(await (column === undefined ? build.render() : renderDay(build, column)));
      return [column === undefined ? session.read(node.relation) : dayBatch(build, column).from, edited];
    }
    const published = await session.stage(`select * from ${session.read(node.relation)} as stored`);
    await materialize(build);
    return [published, subquery(`select * from ${session.read(node.relation)} as stored`)];
  });
}
