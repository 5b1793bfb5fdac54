import { analyze, type Findings } from './analyzer.ts';
import type { Setting } from './context.ts';
import { Relations } from './relations.ts';
import { addDays } from '../calendar/day.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Node } from '../compile/node.ts';
import { Problems, WhError } from '../diagnostics/diagnostic.ts';
import { Scratch } from '../engine/duckdb/scratch.ts';
import type { Column } from '../engine/relation.ts';
import { readSeed, readSource, type Ingested } from '../ingest/index.ts';
import type { Workspace } from '../workspace/workspace.ts';

type Options = Pick<Setting, 'day' | 'days' | 'describeTable'>;

/** Whatever the target, models are analysed as they render for DuckDB. */
export function analyzeWorkspace(
  workspace: Workspace,
  nodes: readonly Node[],
  options: Options,
  trace: Setting['trace'],
): Promise<Findings> {
  const { project, graph, engine, compiler } = workspace;
  const scratch = new Scratch(project.target, { root: project.root, timeZone: undefined });
  const setting: Setting = {
    ...options,
    graph,
    scratch,
    trace,
    relations: new Relations(graph, project.target.database),
    compiler: scratch.native ? compiler : compilerForScratch(workspace, scratch),
    foreign: scratch.native ? undefined : { compiler, dispatchNames: engine.dispatchNames },
    columnsInFiles: fileReader(workspace, options),
    describeTable: options.describeTable && oneAtATime(options.describeTable),
  };
  return analyze(setting, nodes);
}

/** A macro that has a version for the warehouse's engine alone is taken as it is, and so is a project that insists on that engine. */
function compilerForScratch(workspace: Workspace, { engine }: Scratch): Compiler {
  const dispatchNames = [...engine.dispatchNames, 'default', ...workspace.engine.dispatchNames];
  const { sharesSchemas } = workspace.engine;
  return (
    new Problems().attempt(() => workspace.compilerFor({ ...engine, dispatchNames, sharesSchemas })) ??
    workspace.compiler
  );
}

/** Nodes are analysed side by side, but a session takes one statement at a time. */
function oneAtATime<A, R>(ask: (argument: A) => Promise<R>): (argument: A) => Promise<R> {
  let last: Promise<unknown> = Promise.resolve();
  return (argument) => {
    const answer = last.then(() => ask(argument));
    last = answer;
    return answer;
  };
}

/** Files are read as a load reads them, up to the point where it would store rows. Their faults are the load's to report. */
function fileReader({ project, compiler }: Workspace, { day: latest }: Options): Setting['columnsInFiles'] {
  const { signal } = new AbortController();
  const columnsOf = async ({ columns }: Ingested): Promise<readonly Column[]> => columns;
  return async (node, daily, session) => {
    // The latest day's files may not have come yet.
    for (const day of new Set(daily ? [latest, addDays(latest, -1), project.startDate ?? latest] : [latest])) {
      const reading = {
        project,
        compiler,
        session,
        day,
        daily,
        signal,
        isFirstDay: false,
        stored: undefined,
        warn: () => undefined,
      };
      try {
        return await (node.kind === 'seed'
          ? readSeed({ ...reading, node }, columnsOf)
          : readSource({ ...reading, node }, columnsOf));
      } catch (error) {
        if (!(error instanceof WhError)) throw error;
      }
    }
    return undefined;
  };
}
