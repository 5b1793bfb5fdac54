import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, WhError } from '../../diagnostics/diagnostic.ts';
import { isData, type Data } from '../../project/data.ts';

/** The artifacts of an earlier run of wh or dbt. Each is read when a selector first asks for it. */
export class SavedState {
  private saved: Data | undefined;

  constructor(
    private readonly folder: string | undefined,
    private readonly targetPath: string,
  ) {}

  /** The entries of one of the manifest's sections, such as `nodes` or `macros`, by id. */
  section(name: string): Readonly<Record<string, Data | undefined>> {
    this.saved ??= readArtifact(this.folder, 'manifest.json', 'nodes');
    return isData(this.saved[name]) ? (this.saved[name] as Record<string, Data>) : {};
  }

  withStatus(status: string): Set<unknown> {
    const results = resultsIn(this.folder, 'run_results.json');
    return new Set(results.filter((result) => result['status'] === status).map((result) => result['unique_id']));
  }

  /** Those whose newest row, at the last check of freshness, was newer than in the saved one. */
  fresherSources(): Set<unknown> {
    const loadedAt = (result: Data): number => Date.parse(String(result['max_loaded_at']));
    const before = new Map(
      resultsIn(this.folder, 'sources.json').map((result) => [result['unique_id'], loadedAt(result)]),
    );
    const fresher = resultsIn(this.targetPath, 'sources.json').filter(
      (result) => loadedAt(result) > (before.get(result['unique_id']) || -Infinity),
    );
    return new Set(fresher.map((result) => result['unique_id']));
  }
}

function resultsIn(folder: string | undefined, name: string): Data[] {
  return [readArtifact(folder, name, 'results')['results']].flat().filter(isData);
}

function readArtifact(folder: string | undefined, name: string, key: string): Data {
  const hint = `Name the folder that holds the ${name} of an earlier run with --state.`;
  if (folder === undefined)
    throw new WhError({ code: 'no-state', message: 'This selector compares with an earlier run', hint });
  const path = join(folder, name);
  try {
    const content: unknown = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (isData(content) && key in content) return content;
    throw new Error(`it has no "${key}"`);
  } catch (error) {
    throw new WhError({ code: 'unreadable-state', message: `Can't read ${path}: ${messageOf(error)}`, hint });
  }
}
