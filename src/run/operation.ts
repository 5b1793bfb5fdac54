import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { isData, type Data } from '../project/data.ts';
import { parseYaml } from '../project/yaml.ts';
import { metadataOf, writeJsonArtifact } from './artifacts/file.ts';
import { errorText, timingOf, type NodeResult } from './artifacts/results.ts';
import type { Workspace } from './workspace.ts';

/** The mapping given to `--args`. */
export function readArguments(text = ''): Data {
  const data = parseYaml({ path: '--args', text }) ?? {};
  // Without the space, YAML reads `{days:1}` as a key with no value.
  if (isData(data) && !Object.keys(data).some((key) => key.includes(':'))) return data;
  throw new WhError({
    code: 'invalid-args',
    message: '--args must be a YAML mapping.',
    hint: `Write it as --args '{name: value}', with a space after the colon.`,
  });
}

export function writeOperationResult(
  { project, invocation }: Workspace,
  macro: string,
  diagnostics: readonly Diagnostic[],
): void {
  const ended = new Date();
  const seconds = (ended.getTime() - invocation.startedAt.getTime()) / 1000;
  const result: NodeResult = {
    unique_id: macro.includes('.') ? `macro.${macro}` : `macro.${project.name}.${macro}`,
    status: diagnostics.length > 0 ? 'error' : 'success',
    timing: timingOf(invocation.startedAt, ended),
    thread_id: 'main',
    execution_time: seconds,
    adapter_response: {},
    message: errorText(diagnostics) ?? null,
    failures: diagnostics.length > 0 ? 1 : 0,
    compiled: false,
    compiled_code: null,
    relation_name: null,
  };
  writeJsonArtifact(project, 'run_results.json', {
    metadata: metadataOf('run-results/v6', invocation),
    results: [result],
    elapsed_time: seconds,
    args: { which: invocation.command, macro },
  });
}
