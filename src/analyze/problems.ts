import type { NodeId } from '../compile/node.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Findings } from './analyzer.ts';
import { leaksOf } from './leaks.ts';
import { followPersonalData } from './personal.ts';

/** What `wh check` has to say of the selected nodes: errors, and a warning for each node that is unchecked. */
export function problemsOf(findings: Findings, selected: ReadonlySet<NodeId>): Diagnostic[] {
  const data = followPersonalData(findings);
  return [...findings.values()]
    .filter(({ node }) => selected.has(node.id))
    .flatMap((finding) => {
      // A broken model is taken to pass on all that it reads, which is of no interest once it is known to be broken.
      const leaks = leaksOf(finding, findings, data).filter(({ cause }) => !cause || !selected.has(cause.node.id));
      return [
        ...finding.errors,
        ...leaks.map(({ diagnostic }) => diagnostic),
        ...(finding.unchecked ? [finding.unchecked] : []),
      ];
    });
}
