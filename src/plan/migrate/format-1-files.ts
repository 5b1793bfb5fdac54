import { relative, resolve } from 'node:path';
import type { Day } from '../../calendar/day.ts';
import type { SeedNode, SourceNode } from '../../compile/node.ts';
import { findFiles, readSource } from '../../ingest/index.ts';
import { type FileRecord, WHOLE } from '../../ledger/facts.ts';
import { storedColumns } from '../../materialize/columns.ts';
import { differenceOf, hasRows } from '../../materialize/past/difference.ts';
import { SOURCE_DAY_COLUMN } from '../../project/storage.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { recordFiles } from '../files.ts';
import type { Probe } from '../probe.ts';
import { oldDigestOf, type OldEntry } from './format-1-state.ts';

/** Format 1 had one digest for all of a day's files, so where that no longer matches, only the rows can say what became of them. */
export async function migratedFiles(
  node: SeedNode | SourceNode,
  key: Day,
  day: Day,
  entry: OldEntry,
  workspace: Workspace,
  probe: Probe,
): Promise<FileRecord[]> {
  const { root } = workspace.project;
  const { files, pattern } = findFiles(node, day, workspace);
  const records = await recordFiles(root, files);
  if (oldDigestOf(records.map(({ digest }) => digest)) === entry.digest) return records;
  const gone = {
    path: relative(root, resolve(root, pattern)),
    signature: '',
    digest: entry.digest ?? '',
    gone: true as const,
  };
  const [first] = records;
  if (!first) return [gone];
  const mayHaveLostFiles = key !== WHOLE && node.kind === 'source' && first.path !== gone.path;
  if (mayHaveLostFiles && (await hasOnlyLostRows(node, day, workspace, probe))) return [...records, gone];
  return [{ ...first, signature: '', digest: entry.digest ?? '' }];
}

async function hasOnlyLostRows(
  node: SourceNode,
  day: Day,
  { project, compiler }: Workspace,
  probe: Probe,
): Promise<boolean> {
  const answer = await probe.ask(`lost ${node.id} ${day}`, async (session) => {
    const stored = await storedColumns(session, node.relation);
    const before = {
      sql: `select * from ${session.read(node.relation)} as stored where ${SOURCE_DAY_COLUMN} = '${day}'`,
      columns: stored,
    };
    const { signal } = new AbortController();
    return readSource(
      { node, project, compiler, session, day, isFirstDay: false, daily: true, stored, signal, warn() {} },
      async (after) => {
        const { added, removed } = differenceOf(session, before, after);
        return !(await hasRows(session, added)) && hasRows(session, removed);
      },
    );
  });
  return answer === true;
}
