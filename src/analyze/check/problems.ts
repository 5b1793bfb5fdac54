import type { NodeId } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { ProjectAnalysis } from '../node-analysis.ts';
import { leaksOf } from '../personal/leaks.ts';
import { followPersonalData } from '../personal/flow.ts';

/** What `wh check` has to say of the selected nodes: errors, and a warning for each node that is unchecked. */
export function problemsOf(analyses: ProjectAnalysis, selected: ReadonlySet<NodeId>): Diagnostic[] {
  const data = followPersonalData(analyses);
  return [...analyses.values()]
    .filter(({ node }) => selected.has(node.id))
    .flatMap((analysis) => {
      // A broken model is taken to pass on all that it reads, which is of no interest once it is known to be broken.
      const leaks = leaksOf(analysis, analyses, data).filter(({ cause }) => !cause || !selected.has(cause.node.id));
      return [
        ...analysis.errors,
        ...leaks.map(({ diagnostic }) => diagnostic),
        ...(analysis.unchecked ? [analysis.unchecked] : []),
      ];
    });
}
