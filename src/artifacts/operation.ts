import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { metadataOf, writeJsonArtifact } from '../workspace/target-files.ts';
import { bareResult, errorText, type NodeResult, timingOf } from '../run/results.ts';

export function writeOperationResult(
  { project, invocation }: Workspace,
  macro: string,
  diagnostics: readonly Diagnostic[],
): void {
  const ended = new Date();
  const seconds = (ended.getTime() - invocation.startedAt.getTime()) / 1000;
  const id = macro.includes('.') ? `macro.${macro}` : `macro.${project.name}.${macro}`;
  const result: NodeResult = {
    ...bareResult(id, diagnostics.length > 0 ? 'error' : 'success'),
    timing: timingOf(invocation.startedAt, ended),
    execution_time: seconds,
    message: errorText(diagnostics) ?? null,
    failures: diagnostics.length > 0 ? 1 : 0,
    compiled: false,
  };
  writeJsonArtifact(project, 'run_results.json', {
    metadata: metadataOf('run-results/v6', invocation),
    results: [result],
    elapsed_time: seconds,
    args: { which: invocation.command, macro },
  });
}
