import { listDays } from '../calendar/day-set.ts';
import { labelOf, type RelationNode } from '../compile/node.ts';
import { type Diagnostic, WhError } from '../diagnostics/diagnostic.ts';
import { locate } from '../diagnostics/location.ts';
import { WHOLE } from '../ledger/facts.ts';
import { isSnapshot } from '../project/storage.ts';
import { eventTimesOf } from './event-times.ts';
import { expiredInput, expiredReason } from './expiry/inputs.ts';
import { lostInput, whyKept } from './keep.ts';
import { seedsOf } from './outdated.ts';
import type { Planning } from './planning.ts';
import { renamedLayout, statedColumnRenames } from './rename/columns.ts';

export function historyAtRisk(node: RelationNode, loss: string): WhError {
  return new WhError({
    code: 'history-at-risk',
    message: `A full refresh would lose the history of ${labelOf(node)}: ${loss}.`,
    hint: `Leave it out with --exclude ${labelOf(node)}, or pass --discard-history as well to start it again.`,
    location: locate(node.file, node.offset),
  });
}

/**
 * Whether `--full-refresh`, or the node's own setting, has the table made anew. A table with days that can't be built
 * again keeps those and has the others replaced one by one. A snapshot can't be mended so, and is refused.
 */
export async function isRefreshed(node: RelationNode, planning: Planning): Promise<boolean> {
  const { request, workspace, existing, ledger, outline } = planning;
  if (!(node.config.full_refresh ?? request.fullRefresh) || request.followsUp) return false;
  // The table holds the batches that succeeded, and a retry builds only the others.
  if (eventTimesOf(node, planning)?.isResumed) return false;
  if (request.discardHistory) return true;
  if (isSnapshot(node.storage) && !workspace.project.behaviour.refresh_snapshots) return false;
  const loss = existing.has(node) ? await whatWouldBeLost(node, planning) : undefined;
  if (loss === undefined) return true;
  const layout = ledger.of(node).record?.layout;
  const canKeepDays = node.kind === 'source' || (!isSnapshot(node.storage) && layout === outline.layoutOf(node));
  if (canKeepDays || !request.fullRefresh) return false;
  throw historyAtRisk(node, loss);
}

async function whatWouldBeLost(node: RelationNode, planning: Planning): Promise<string | undefined> {
  const { built, record, marks } = planning.ledger.of(node);
  const wasSnapshot = record?.layout?.startsWith('a snapshot') === true;
  if (!wasSnapshot && node.storage.kind === 'clock snapshot') return 'its versions are dated by the clock';
  const keepsVersions = wasSnapshot || node.storage.kind === 'snapshot';
  if (keepsVersions && !record?.created) return 'wh did not build all of it';
  for (const { value: entry, ...span } of built.stretches) {
    for (const day of listDays([span])) {
      const kept = await whyKept(node, day, planning);
      if (kept) return day === WHOLE ? kept.reason : `${day} can't be built again, because ${kept.reason}`;
      const expired = day === WHOLE ? undefined : await expiredInput(node, day, planning);
      if (expired) return `on ${day}, ${expiredReason(expired)}`;
      const lost = day === WHOLE ? undefined : lostInput(node, day, planning);
      if (lost) return `${labelOf(lost)} no longer has ${day}`;
    }
    if (!keepsVersions) continue;
    if (entry.irreplaceable) return `since ${span.from}, ${entry.irreplaceable}`;
    const mayHaveLeft = entry.reads.some(({ onlyPicks }) => onlyPicks) && marks.touching([span]).length > 0;
    if (mayHaveLeft) return `rows of ${span.from} have changed in the source, and a plain run has yet to take that in`;
    if (entry.seeds !== seedsOf(node, planning)) return `${span.from} was built from a seed that has changed since`;
    const hasInputs = entry.reads.length > 0 || entry.outside !== undefined;
    if (!hasInputs && entry.code !== (await planning.code.of(node)))
      return `${span.from} was built from other code, and from no dated input`;
  }
  return undefined;
}

/** Whether the table keeps days in another way than the node now does: it is then replaced, or the node refused. */
export function layoutChange(
  node: RelationNode,
  { ledger, outline, request }: Planning,
): 'replace' | Diagnostic | undefined {
  const { built, record } = ledger.of(node);
  // A real run has renamed the columns by now.
  const was = request.foresees ? renamedLayout(record?.layout, statedColumnRenames(node)) : record?.layout;
  const is = outline.layoutOf(node);
  if (!record || was === is || built.isEmpty) return undefined;
  if (was === undefined && built.get(WHOLE)?.irreplaceable === undefined) return 'replace';
  const [before, now] = [was, is].map((layout) => layout ?? 'not kept by day');
  return {
    code: 'kind-changed',
    message: `${labelOf(node)} was built as ${before} and is now ${now}, so building it would lose its history.`,
    hint: `If a column was only renamed, say so with renamed_columns. Otherwise undo the change, or start the table again with: wh run --select ${labelOf(node)} --full-refresh`,
    location: locate(node.file, node.offset),
  };
}
