import { labelOf, type RelationNode } from '../compile/node.ts';
import { type Diagnostic, WhError } from '../diagnostics/diagnostic.ts';
import { locate } from '../diagnostics/location.ts';
import type { Judge } from './judge.ts';
import { WHOLE } from './ledger.ts';
import { shapeOf } from './record.ts';
import type { Situation } from './situation.ts';
import { isExtracted } from './traits.ts';

/**
 * Whether `--full-refresh`, or the node's own setting, has the table made anew. Refuses to lose history unasked.
 * `planned` is on the ledger as the node's parents will leave it.
 */
export function isRefreshed(
  { judge, request, behaviour, existing }: Situation,
  node: RelationNode,
  planned: Judge,
): boolean {
  if (!(node.config.full_refresh ?? request.fullRefresh)) return false;
  if (node.config.materialized === 'snapshot' && !behaviour.refresh_snapshots && !request.discardHistory) return false;
  const loss = existing.has(node) && !request.discardHistory ? whatWouldBeLost(judge, node, planned) : undefined;
  if (loss === undefined) return true;
  // A source keeps the days that it can't load again.
  if (node.kind === 'source' || !request.fullRefresh) return false;
  throw new WhError({
    code: 'history-at-risk',
    message: `A full refresh would lose the history of ${labelOf(node)}: ${loss}.`,
    hint: `Leave it out with --exclude ${labelOf(node)}, or pass --discard-history as well to start it again.`,
    location: locate(node.file, node.offset),
  });
}

function whatWouldBeLost(judge: Judge, node: RelationNode, planned: Judge): string | undefined {
  const { ledger, facts } = judge;
  const book = ledger.book(node);
  if (node.kind === 'source') return [...book.entries.keys()].map((key) => judge.whyKept(node, key)).find(Boolean);
  const wasSnapshot = book.table?.shape.startsWith('a snapshot') === true;
  if (node.config.materialized !== 'snapshot' && !wasSnapshot) return undefined;
  if (!wasSnapshot && node.storage.kind !== 'snapshot') return 'its versions are dated by the clock';
  if (!book.table?.created) return 'wh did not build all of it';
  const { inputs, volatile } = facts.traits(node);
  if (volatile) return 'it reads data that is not kept by day';
  const basis = planned.basisOf(node);
  for (const [day, entry] of book.entries) {
    if (entry.basis !== basis) return `${day} was built from undated data that has changed since`;
    const gone = [...inputs.keys()].find(
      (input) => !ledger.book(input).entries.has(day) && (isExtracted(input) || ledger.book(input).table),
    );
    if (gone) return `${labelOf(gone)} no longer has ${day}`;
    if (inputs.size === 0 && entry.code !== facts.traits(node).code)
      return `${day} was built from other code, and from no dated input`;
  }
  return undefined;
}

/** An undated incremental model can't take back a batch, so after a corrected day it starts again where that is safe. */
export function mustStartAgain(judge: Judge, node: RelationNode): boolean {
  const { cadence, volatile } = judge.facts.traits(node);
  if (cadence !== 'undated' || node.storage.kind !== 'batches' || volatile || node.config.full_refresh === false)
    return false;
  return !judge.ledger.book(node).entries.get(WHOLE)?.accumulated && judge.wasRestated(node);
}

/** Whether the table keeps days in another way than the node now does: it is then replaced, or the node refused. */
export function shapeChange({ ledger, facts }: Judge, node: RelationNode): 'replace' | Diagnostic | undefined {
  const book = ledger.book(node);
  const [was, is] = [book.table?.shape, shapeOf(node, facts.traits(node))];
  if (was === undefined || was === is || book.entries.size === 0) return undefined;
  const holdsHistory = was !== WHOLE || book.entries.get(WHOLE)?.accumulated;
  if (!holdsHistory) return 'replace';
  const describe = (shape: string): string => (shape === WHOLE ? 'not kept by day' : shape);
  return {
    code: 'kind-changed',
    message: `${labelOf(node)} was built as ${describe(was)} and is now ${describe(is)}, so building it would lose its history.`,
    hint: `Undo the change, or start the table again with: wh run --select ${labelOf(node)} --full-refresh`,
    location: locate(node.file, node.offset),
  };
}
