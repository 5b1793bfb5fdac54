import { relative, resolve } from 'node:path';
import type { SourceFreshness } from '../inspect/freshness.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { metadataOf, writeJsonArtifact } from '../workspace/target-files.ts';
import { errorText, timingOf } from '../run/results.ts';

/** How dbt writes that a source has never been loaded. */
const NEVER = new Date('0001-01-01T00:00:00Z');

/** Writes `sources.json`, or the file `output`. */
export function writeFreshness(
  { project, invocation }: Workspace,
  checks: readonly SourceFreshness[],
  output?: string,
): void {
  const end = new Date();
  const results = checks.map(({ node, status, loadedAt = NEVER, checkedAt, diagnostics }, index) => {
    if (status === 'runtime error') return { unique_id: node.id, status, error: errorText(diagnostics) };
    const completedAt = checks[index + 1]?.checkedAt ?? end;
    return {
      unique_id: node.id,
      status,
      max_loaded_at: loadedAt.toISOString(),
      snapshotted_at: checkedAt.toISOString(),
      max_loaded_at_time_ago_in_s: (checkedAt.getTime() - loadedAt.getTime()) / 1000,
      criteria: node.config.freshness,
      adapter_response: {},
      timing: timingOf(checkedAt, completedAt),
      thread_id: 'Thread-1 (worker)',
      execution_time: (completedAt.getTime() - checkedAt.getTime()) / 1000,
    };
  });
  const elapsed_time = (end.getTime() - invocation.startedAt.getTime()) / 1000;
  const name = output === undefined ? 'sources.json' : relative(project.targetPath, resolve(output));
  writeJsonArtifact(project, name, { metadata: metadataOf('sources/v3', invocation), results, elapsed_time });
}
