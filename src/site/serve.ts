import { type Diagnostic, WhError } from '../diagnostics/diagnostic.ts';
import { ProjectCache } from '../project/files.ts';
import { loadProject } from '../project/load.ts';
import type { ProjectOptions } from '../project/project.ts';
import { runLogPath } from '../run/run-log.ts';
import { openWorkspace, type Workspace } from '../run/workspace.ts';
import { Changes } from '../watch/changes.ts';
import { describeWarehouse } from './describe.ts';
import { SiteServer } from './server.ts';

export interface ServeOptions {
  readonly projectOptions: ProjectOptions;
  readonly port: number;
  /** Ends the serving. */
  readonly signal: AbortSignal;
  readonly onListening: (url: string) => void;
  readonly onUpdate: () => void;
  /** Gives the text to show on the page. */
  readonly onProblem: (diagnostics: readonly Diagnostic[]) => string;
}

const RETRY_LOCKED_MS = 2000;

/** Describes the warehouse again after every save and every run. In between, the database is closed. */
export async function serveSite(first: Workspace, options: ServeOptions): Promise<void> {
  const { projectOptions, signal } = options;
  const changes = await Changes.watch(first.project.root);
  changes.follow(first.project, [runLogPath(first.project)]);
  const cache = new ProjectCache();
  let workspace = first;
  let server: SiteServer | undefined;
  try {
    let { data, wasLocked } = await describeWarehouse(workspace);
    server = new SiteServer(data);
    options.onListening(await server.listen(options.port));
    for (;;) {
      cache.forget(await changes.next(signal, wasLocked ? RETRY_LOCKED_MS : undefined));
      if (signal.aborted) return;
      try {
        const invocation = { ...workspace.invocation, startedAt: new Date() };
        workspace = await openWorkspace(loadProject(projectOptions, cache), invocation, workspace);
        changes.follow(workspace.project, [runLogPath(workspace.project)]);
        ({ data, wasLocked } = await describeWarehouse(workspace));
        server.show(data);
        if (!wasLocked) options.onUpdate();
      } catch (error) {
        if (!(error instanceof WhError)) throw error;
        wasLocked = false;
        server.showProblem(options.onProblem(error.diagnostics));
      }
    }
  } finally {
    await Promise.all([changes.close(), server?.close()]);
  }
}
