import { relative } from 'node:path';
import type { Day } from '../calendar/day.ts';
import { labelOf, type RelationNode } from '../compile/node.ts';
import { findFiles, readSource, trialReading } from '../ingest/index.ts';
import type { Change } from '../ledger/change.ts';
import { type FileRecord, WHOLE } from '../ledger/facts.ts';
import { storedColumns } from '../materialize/columns.ts';
import { changesOfPicks } from '../materialize/past/compare.ts';
import { differenceOf } from '../materialize/past/difference.ts';
import { accumulates } from '../project/storage.ts';
import { lostAny, recordFiles } from './files.ts';
import { readsFiles } from './outline.ts';
import type { Planning } from './planning.ts';
import { changesFor } from './publication.ts';
import type { BuildOrder } from './step.ts';

/** What a build will tell the ledger, assuming the most where only the build can know. */
export async function foreseeChanges(
  node: RelationNode,
  day: Day,
  build: BuildOrder,
  planning: Planning,
): Promise<Change[]> {
  const { outline, planned, existing, days, request } = planning;
  const history = planned.of(node);
  const files = await foreseeFiles(node, day, planning);
  const version = history.record?.version ?? 0;
  const keepsPast = build.versioning?.keepsPast === true && existing.has(node);
  const isChanged =
    files === undefined || files !== history.files.get(WHOLE) || history.built.get(WHOLE)?.code !== build.code;
  const past = history.record?.past ?? (keepsPast ? [{ since: version, columns: [] }] : undefined);
  const picked =
    request.foresees && keepsPast && isChanged ? await foreseePicks(node, build, files ?? [], planning) : [];
  const changes = changesFor(planned, {
    node,
    name: labelOf(node),
    day,
    key: outline.keyOf(node, day),
    cadence: outline.cadence(node),
    build,
    reading: build.reading,
    isFirstDay: day === days.first,
    replaced: build.replaces !== undefined,
    existed: existing.has(node),
    restatedLaterDays: accumulates(node.storage) && !build.replaces && (history.built.lastDay ?? day) > day,
    files,
    compared: node.kind === 'source' && build.versioning ? { isChanged, lostRows: false, past } : undefined,
  });
  return [...changes, ...picked];
}

/** A seed's content is part of its readers' code, so it is read now. For a source it is enough to know that it is new. */
async function foreseeFiles(
  node: RelationNode,
  day: Day,
  { outline, ledger, files, workspace, keepsLedger }: Planning,
): Promise<readonly FileRecord[] | undefined> {
  if (!readsFiles(node) || outline.isDaily(node) || !keepsLedger) return undefined;
  const loaded = ledger.of(node).files.get(WHOLE);
  if (loaded && !files.get(node)?.has(WHOLE)) return loaded;
  const found = findFiles(node, day, workspace).files;
  if (node.kind === 'seed') return recordFiles(workspace.project.root, found, loaded);
  return found.map(({ path, signature }) => ({
    path: relative(workspace.project.root, path),
    signature,
    digest: signature,
  }));
}

/** Reads an undated source's files as a load would, to say which days of its readers they change. */
async function foreseePicks(
  node: RelationNode,
  build: BuildOrder,
  files: readonly FileRecord[],
  planning: Planning,
): Promise<Change[]> {
  const { workspace, probe, ledger, days } = planning;
  const picks = build.versioning?.picks ?? [];
  if (node.kind !== 'source' || !readsFiles(node) || picks.length === 0) return [];
  const history = ledger.of(node);
  const changes = await probe.ask(`picks ${node.id}`, async (session) => {
    const reading = trialReading(node, workspace, session, { day: days.last, isFirstDay: false });
    const before = {
      sql: `select * from ${session.read(node.relation)} as stored`,
      columns: await storedColumns(session, node.relation),
    };
    const version = history.record?.version ?? 0;
    const past = {
      session,
      relation: node.relation,
      record: { version, past: history.record?.past ?? [{ since: version, columns: before.columns }] },
    };
    const lostFiles = lostAny(history.files.get(WHOLE), files);
    return readSource(reading, (after) =>
      changesOfPicks(
        {
          past,
          table: build.table,
          label: labelOf(node),
          history,
          before,
          after,
          difference: differenceOf(session, before, after),
          lostFiles,
        },
        picks,
      ),
    );
  });
  return changes ?? [];
}
