import type { RelationNode } from '../../compile/node.ts';
import { findFiles } from '../../ingest/index.ts';
import type { FileRecord } from '../../ledger/facts.ts';
import { recordFiles } from '../../plan/files.ts';
import { filesOf } from '../../plan/outdated.ts';
import { readsFiles } from '../../plan/outline.ts';
import { Probe } from '../../plan/probe.ts';
import { readerOf } from '../../plan/sql/reader.ts';
import { type BuildReads, readingOf } from '../../plan/sql/reads.ts';
import type { BuildOrder } from '../../plan/step.ts';
import type { StepContext } from '../context.ts';

export interface Observed {
  readonly reading: BuildReads;
  readonly files: readonly FileRecord[] | undefined;
}

/** What a build is about to read. It is noted before the build, so that a change meanwhile is seen by the next run. */
export async function observe(
  context: StepContext,
  node: RelationNode,
  order: BuildOrder,
  isIncremental: boolean,
): Promise<Observed> {
  const { workspace, outline, journal, session, plan, day } = context;
  const { root } = workspace.project;
  if (!plan.keepsLedger) return { reading: order.reading, files: undefined };
  if (readsFiles(node))
    return { reading: order.reading, files: await recordFiles(root, findFiles(node, day, workspace).files) };

  const probe = new Probe(async () => session);
  const variant = { day, isFirstDay: day === plan.days.first, isIncremental };
  const isDaily = outline.isDaily(node);
  const reading =
    order.reading.isProvisional && isDaily
      ? await readingOf(node, variant, readerOf(workspace, outline, journal.ledger, probe, session))
      : order.reading;
  const outside = [];
  for (const read of reading.outside) {
    if (!isDaily || read.from === '') outside.push(read);
    else if (read.dated && read.paths) outside.push({ ...read, files: await recordFiles(root, filesOf(read, root)) });
    else outside.push({ ...read, checksum: await probe.checksum(read, day) });
  }
  return { reading: { ...reading, outside }, files: undefined };
}
