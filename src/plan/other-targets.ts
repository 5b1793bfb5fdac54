import { isBuildable } from '../compile/node.ts';
import type { TableRecord } from '../ledger/facts.ts';
import type { Workspace } from '../workspace/workspace.ts';

/**
 * Targets that differ only in their schema share a file, and so a ledger. This tells whether a table that none of
 * this target's nodes has is another target's, and so is neither to be dropped nor renamed from here.
 */
export function isOfOtherTarget({ project, graph }: Workspace, { builtFor, relation }: TableRecord): boolean {
  const { target, targetNames } = project;
  if (builtFor)
    return (
      builtFor.target !== target.name && builtFor.schema !== target.schema && targetNames.includes(builtFor.target)
    );
  // The first release didn't record the target.
  const isOwnSchema = (schema: string): boolean => schema.toLowerCase() === relation.schema.toLowerCase();
  return (
    targetNames.length > 1 &&
    !isOwnSchema(target.schema) &&
    !graph.order.filter(isBuildable).some((node) => isOwnSchema(node.relation.schema))
  );
}
