import { type AnalysisOptions, personalColumns } from '../analyze/index.ts';
import { marksOf } from '../graph/marks.ts';
import type { Node } from '../compile/node.ts';
import { hideColumns } from '../run/step/failing-rows.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Comparison } from './compare.ts';

/**
 * Takes personal values out of the samples and the sums. The old rows may be from before a column was masked or dropped.
 * Not every warehouse has a ledger to tell that, so a column that is named like a personal one upstream is hidden too.
 */
export async function hidePersonalValues(
  found: Comparison,
  workspace: Workspace,
  node: Node,
  options: AnalysisOptions,
  ledgerBefore = options.ledger,
): Promise<Comparison> {
  const { graph } = workspace;
  const { added, removed, changed } = found.samples;
  const shown = [added, removed, changed].flatMap(({ columns }) => columns.map(({ name }) => name));
  const names = [...new Set([...shown, ...(found.sums ?? []).map(({ column }) => column)])];
  const now = await personalColumns(workspace, node, names, options);
  const then =
    ledgerBefore === options.ledger
      ? now
      : await personalColumns(workspace, node, names, { ...options, ledger: ledgerBefore });
  const marks = [node.id, ...graph.ancestors([node.id])].flatMap((id) => marksOf(graph.node(id)));
  const marked = new Set(marks.map(({ column }) => column.name.toLowerCase()));
  const ever = new Set([...now, ...then, ...names.filter((name) => marked.has(name.toLowerCase()))]);
  return {
    ...found,
    sums: found.sums?.filter(({ column }) => !ever.has(column)),
    samples: {
      added: hideColumns(added, now),
      removed: hideColumns(removed, ever),
      changed: hideColumns(changed, ever),
    },
  };
}
