import { type DaySet, intersection, only, union, without } from '../calendar/day-set.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Draft } from '../engine/draft.ts';
import type { Session } from '../engine/engine.ts';
import type { Change } from '../ledger/change.ts';
import { type TableKey, WHOLE } from '../ledger/facts.ts';
import { Journal } from '../ledger/journal.ts';
import { replacement } from '../ledger/ledger.ts';
import { sideTablesOf } from '../materialize/side-table.ts';
import type { BuildOrder, Step } from '../plan/step.ts';
import type { RunContext } from './context.ts';

/** The days that a table must have again before it is published, once this step is done. */
export function daysOwed(
  { warehouse, journal, plan }: RunContext,
  step: Step,
  { table, replaces }: BuildOrder,
): DaySet | undefined {
  const { record, built } = journal.ledger.of(table);
  if (!warehouse.draft || step.key === WHOLE) return undefined;
  if (replaces === undefined || (built.isEmpty && !record?.owed)) return record?.owed;
  const planned = only(...plan.steps.filter(({ build }) => build?.table === table).map(({ day }) => day));
  const had = union(built.days, record?.owed ?? []);
  return built.has(WHOLE) ? planned : intersection(had, planned);
}

/**
 * A full refresh empties a daily table and builds its days one by one. A table that didn't get them all back is made
 * again what is published, so that nobody sees it half refreshed. `rebuilt` says which tables the draft has new rows in.
 */
export async function takeBackHalfRefreshed(
  { journal, workspace }: RunContext,
  session: Session,
  draft: Draft,
  rebuilt: (table: TableKey) => boolean,
): Promise<Diagnostic[]> {
  const { ledger } = journal;
  const refreshed = [...ledger.tables].filter(([, { record }]) => record?.owed);
  const half = refreshed.filter(([, { record, built }]) => without(record?.owed ?? [], built.days).length > 0);
  const whole = refreshed.filter((each) => !half.includes(each));
  if (whole.length > 0)
    await journal.commit(
      session,
      whole.map(([table, { record }]) => ({ table, record: record ? { ...record, owed: undefined } : null })),
    );
  if (half.length === 0) return [];
  const published = new Journal(await draft.publishedState(), workspace.project.target.database).ledger;
  const tables = half.map(([table]) => table).filter((table) => published.of(table).record);
  const relations = tables.flatMap((table) =>
    [ledger.of(table).record, published.of(table).record].flatMap((record) =>
      record ? [record.relation, ...sideTablesOf(record.relation, record)] : [],
    ),
  );
  // What was built from the new rows is stale once they are gone.
  const changes = tables.map((table): Change => {
    const reason = `the full refresh of ${table} was taken back`;
    return { table, changed: ledger.of(table).built.days, reason, corrects: true };
  });
  for (const table of tables) {
    const { built } = published.of(table);
    const inputs = built.stretches.flatMap(({ value }) => value.reads.map((read) => read.table));
    const newer = inputs.find((input) => !tables.includes(input) && rebuilt(input));
    changes.push(...replacement(table, { ...published.of(table), unfinished: ledger.of(table).unfinished }));
    if (newer)
      changes.push({ table, fact: 'marks', days: built.days, value: { state: 'stale', reason: `${newer} is newer` } });
  }
  const distinct = new Map(relations.map((relation) => [session.read(relation), relation]));
  await draft.restore(session, [...distinct.values()], () => journal.commit(session, changes));
  return tables.map((table) => ({
    code: 'refresh-taken-back',
    severity: 'warning',
    message: `The full refresh of ${table} didn't finish, so the table stays as it was.`,
    hint: 'Mend what failed, and refresh it again.',
  }));
}
