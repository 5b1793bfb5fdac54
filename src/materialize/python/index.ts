// Python models. The warehouse is wh's alone while it builds, so a model runs in a child process on copies of what it reads,
// and its rows come back as a select. From there it is built, tested and published like any other.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RenderOptions } from '../../compile/compiler.ts';
import { configData } from '../../compile/config-data.ts';
import { type ModelNode } from '../../compile/node.ts';
import { WhError } from '../../diagnostics/diagnostic.ts';
import { locate, type Location } from '../../diagnostics/location.ts';
import { scratchSetup } from '../../engine/local.ts';
import type { Column } from '../../engine/relation.ts';
import { withWorkFolder } from '../../ingest/work-folder.ts';
import type { DuckDbTarget } from '../../project/target.ts';
import type { Build } from '../build.ts';
import { copyInputs } from './inputs.ts';
import { AS_TEXT, readBack } from '../parquet.ts';
import { runPython } from './process.ts';

type Outcome = { readonly columns: Column[] } | { readonly error: string; readonly lines: number[] };

/** Runs the model, and gives a select of its rows that lasts as long as the transaction. */
export function selectFromPython(
  build: Build<ModelNode>,
  options: RenderOptions,
  print: (line: string) => void,
): Promise<string> {
  const { node, project, session, signal } = build;
  return withWorkFolder(build, async ({ folder }) => {
    mkdirSync(folder, { recursive: true });
    const target = project.target as DuckDbTarget;
    const { names, statements } = await copyInputs(build, options, folder);
    const [rowsFile, outcomeFile] = [join(folder, 'rows.parquet'), join(folder, 'outcome.json')];
    const timeZone = project.behaviour.pin_time_zone ? project.timezone : undefined;
    const job = {
      path: node.file.absolutePath,
      code: node.code,
      // DuckDB names a catalog after its file.
      database: target.database === 'memory' ? ':memory:' : join(folder, `${target.database}.duckdb`),
      config_options: {
        // Older formats can't hold a macro whose parameters have types.
        storage_compatibility_version: 'latest',
        ...target.config_options,
        ...(target.memory_limit && { memory_limit: target.memory_limit }),
      },
      setup: [...scratchSetup(target, { root: project.root, timeZone }), ...statements],
      inputs: names,
      config: configData(node),
      this: {
        database: node.relation.database ?? target.database,
        schema: node.relation.schema,
        identifier: node.relation.name,
        name: session.dialect.relationName(node.relation),
      },
      is_incremental: options.isIncremental ?? false,
      run_date: options.day,
      as_text: AS_TEXT.source,
      rows_file: session.dialect.quoteText(rowsFile),
      outcome_file: outcomeFile,
    };
    await runPython(project, JSON.stringify(job), { signal, print });
    const outcome = JSON.parse(readFileSync(outcomeFile, 'utf8')) as Outcome;
    if ('error' in outcome) throw failure(node, outcome);
    return `select * from ${await session.stage(readBack(session.dialect, rowsFile, outcome.columns))}`;
  });
}

/** At the innermost line of the model's own file. */
function failure({ file }: ModelNode, { error, lines }: Extract<Outcome, { error: string }>): WhError {
  const at = (line: number): Location => {
    const offset = file.text.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    return locate(file, offset + Math.max(0, file.text.slice(offset).search(/\S/)));
  };
  const [innermost, ...callers] = lines.toReversed();
  const missing = /^ModuleNotFoundError: No module named '([\w-]+)/.exec(error)?.[1];
  return new WhError({
    code: 'python-error',
    message: error,
    hint: missing && `Install ${missing} for the Python that "wh debug" names.`,
    location: innermost === undefined ? { file: file.path } : at(innermost),
    notes: callers.slice(0, 8).map((line) => `called at ${file.path}:${line}`),
  });
}
