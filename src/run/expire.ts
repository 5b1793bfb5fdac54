import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type DaySet, includes, intersection } from '../calendar/day-set.ts';
import type { RelationNode } from '../compile/node.ts';
import type { Session, Warehouse } from '../engine/engine.ts';
import type { Change } from '../ledger/change.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { dayFolders } from '../materialize/external/files.ts';
import { removeRows } from '../materialize/remove-rows.ts';
import { expiriesDue, type Expiry } from '../plan/expiry/due.ts';
import { storeLedger } from '../plan/survey.ts';
import { dayColumnOf } from '../project/storage.ts';
import { withSession } from '../workspace/connect.ts';
import type { RunContext } from './context.ts';
import { removals } from './shelved-files.ts';

/** Removes the days that are past `keep_days`. It comes after a run's steps, so that a backfill can still read them. */
export async function expireOldDays(context: RunContext, warehouse: Warehouse): Promise<Expiry[]> {
  const { outline, journal, request, plan } = context;
  const expiries = expiriesDue(outline, journal.ledger, request, plan.days);
  if (expiries.length === 0) return [];
  await warehouse.beginWriting?.();
  await storeLedger(journal, warehouse);
  for (const { node, days } of expiries)
    await withSession(warehouse, (session) => expire(context, session, outline.graph.node(node) as RelationNode, days));
  return expiries;
}

async function expire(
  { journal, workspace, warehouse: { draft } }: RunContext,
  session: Session,
  node: RelationNode,
  days: DaySet,
): Promise<void> {
  const column = dayColumnOf(node.storage) ?? '';
  const output = journal.ledger.of(node).record?.output;
  await session.begin();
  const name = session.dialect.quoteName(column);
  if (output === undefined)
    await removeRows(
      session,
      node.relation,
      days.map(({ from, to }) => `${name} between '${from}' and '${to}'`).join(' or '),
    );
  await journal.commit(session, expiring(journal.ledger, node, days));
  if (output === undefined) return;
  // All of them, in case an earlier run was killed at this point.
  const [location, expired] = [resolve(workspace.project.root, output), journal.ledger.of(node).expired.days];
  const folders = dayFolders(location, column).filter((folder) => includes(expired, folder.slice(column.length + 1)));
  if (draft) draft.moveFiles(removals(draft, location, folders));
  else for (const folder of folders) rmSync(join(location, folder), { recursive: true });
}

function expiring(ledger: Ledger, node: RelationNode, days: DaySet): Change[] {
  const table = ledger.keyOf(node);
  return [
    { table, fact: 'expired', days, value: true },
    { table, fact: 'files', days, value: null },
    { table, fact: 'marks', days, value: null },
    ...ledger
      .of(node)
      .personal.touching(days)
      .map(({ value, ...span }): Change => ({
        table,
        fact: 'personal',
        days: intersection([span], days),
        value: { ...value, columns: [] },
      })),
  ];
}
