import type { Day } from '../calendar/day.ts';
import type { Invocation } from '../compile/compiler.ts';
import { type Diagnostic, WhError } from '../diagnostics/diagnostic.ts';
import type { OpenOptions } from '../engine/engine.ts';
import { select, type SelectOptions } from '../graph/select.ts';
import { endDayOf } from '../plan/days.ts';
import { shownPath } from '../project/files.ts';
import { loadProject, ProjectCache } from '../project/load.ts';
import { findProjectRoot } from '../project/project-file.ts';
import type { ProjectOptions } from '../project/project.ts';
import { newInvocation, openWorkspace, type Workspace } from '../run/workspace.ts';
import { Backlog } from './backlog.ts';
import { buildEdits, buildFirst } from './build.ts';
import { Changes } from './changes.ts';
import { Lease } from './lease.ts';
import type { WatchListener } from './listener.ts';

export interface WatchOptions {
  readonly project: ProjectOptions;
  readonly selection: SelectOptions;
  readonly date: Day | undefined;
  readonly warnError: boolean;
  readonly log: Invocation['log'];
  readonly onWait: OpenOptions['onWait'];
  /** Ends the watching. */
  readonly signal: AbortSignal;
}

/** After this long without a save, the warehouse is let go. One that was in use is tried again as often. */
const IDLE_MS = 2000;

/** A save of one of these cuts a build off. Data files don't, since the build may itself be writing them. */
const CODE_FILE = /\.(sql|ya?ml|md|py)$/i;

/** Builds the project, and then what each save affects, until the signal aborts. */
export async function watch(options: WatchOptions, listener: WatchListener): Promise<void> {
  const root = findProjectRoot(options.project.projectDir, options.project.env ?? process.env);
  const changes = await Changes.watch(root);
  const lease = new Lease();
  try {
    await new Watch({ ...options, project: { ...options.project, projectDir: root } }, listener, changes, lease).loop(
      root,
    );
  } finally {
    await Promise.all([changes.close(), lease.release()]);
  }
}

class Watch {
  private readonly options: WatchOptions;
  private readonly listener: WatchListener;
  private readonly changes: Changes;
  private readonly lease: Lease;
  private readonly cache = new ProjectCache();
  private backlog = new Backlog();
  /** The last that compiled. */
  private workspace: Workspace | undefined;
  /** What the first build was made under. When any of it changes, there is a first build again. */
  private circumstances: string | undefined;
  private dataChanged = true;
  private warned = new Set<string>();

  constructor(options: WatchOptions, listener: WatchListener, changes: Changes, lease: Lease) {
    this.options = options;
    this.listener = listener;
    this.changes = changes;
    this.lease = lease;
  }

  async loop(root: string): Promise<void> {
    const { options, listener, changes, lease } = this;
    let fault = await this.round(() => undefined, true);
    while (!options.signal.aborted) {
      const isLockedOut = fault?.code === 'locked';
      const paths = await changes.next(options.signal, lease.isExclusive || isLockedOut ? IDLE_MS : undefined);
      if (options.signal.aborted) return;
      if (paths.length === 0 && !isLockedOut) {
        await lease.release();
        continue;
      }
      this.cache.forget(paths);
      this.dataChanged ||= paths.some((path) => !path.endsWith('.sql'));
      const announce = (): void => listener.changed(paths.map((path) => shownPath(root, path)));
      fault = await this.round(announce, fault !== undefined || paths.some((path) => CODE_FILE.test(path)));
    }
  }

  /** Gives what kept it from building. Unless `isExpected`, it says nothing when there is nothing to do. */
  private async round(announce: () => void, isExpected: boolean): Promise<Diagnostic | undefined> {
    const { options, listener, changes } = this;
    const isStart = this.workspace === undefined;
    const cutOff = new AbortController();
    const abort = (): void => cutOff.abort();
    changes.onChange = (path) => void (CODE_FILE.test(path) && abort());
    options.signal.addEventListener('abort', abort);
    let isAnnounced = false;
    const begin = (): void => {
      if (!isAnnounced) announce();
      isAnnounced = true;
    };
    let fault: Diagnostic | undefined;
    try {
      if (isExpected) begin();
      await this.update(begin, cutOff.signal);
    } catch (error) {
      if (cutOff.signal.aborted) return undefined;
      if (!(error instanceof WhError)) throw error;
      [fault] = error.diagnostics;
      // No save can mend the command line.
      if (isStart && fault?.code !== 'locked' && error.diagnostics.every(({ location }) => !location)) throw error;
      begin();
      listener.diagnostics(error.diagnostics);
    } finally {
      options.signal.removeEventListener('abort', abort);
    }
    const failing = [...this.backlog.failed].flatMap((id) => this.workspace?.graph.nodes.get(id) ?? []);
    if (isAnnounced && !cutOff.signal.aborted) listener.settled({ failing, isBroken: fault !== undefined });
    return fault;
  }

  private async update(begin: () => void, signal: AbortSignal): Promise<void> {
    const { options, listener, lease } = this;
    const workspace = await this.reload();
    const { project, graph, compiler, invocation } = workspace;
    const day = options.date ?? endDayOf(project, invocation.startedAt);
    const selection = select(project, graph, options.selection);
    this.warn([...project.warnings, ...compiler.manifest.warnings, ...selection.warnings]);

    const { target, timezone, startDate, behaviour } = project;
    const circumstances = JSON.stringify([day, target, timezone, startDate, behaviour]);
    const isFirst = circumstances !== this.circumstances;
    if (isFirst) {
      await lease.release();
      this.circumstances = undefined;
      this.backlog = new Backlog();
    }
    const { backlog } = this;
    if (isFirst || this.dataChanged) backlog.noteFiles(workspace, day);
    this.dataChanged = false;
    const work = backlog.work(graph, selection.ids);
    if (!isFirst && work.size === 0) return;

    begin();
    await lease.use(workspace, { access: 'write', signal, onWait: options.onWait }, (warehouse) => {
      const round = { workspace, warehouse, backlog, listener, day, signal, warnError: options.warnError };
      return isFirst ? buildFirst(round, selection.nodes, options.date !== undefined) : buildEdits(round, work);
    });
    if (!signal.aborted) this.circumstances = circumstances;
  }

  private async reload(): Promise<Workspace> {
    const project = loadProject(this.options.project, this.cache);
    this.changes.follow(project);
    const workspace = await openWorkspace(project, newInvocation('build', { log: this.options.log }), this.workspace);
    if (this.workspace) this.backlog.noteCode(this.workspace.graph, workspace.graph);
    return (this.workspace = workspace);
  }

  /** Each is told once, and not at every save. */
  private warn(warnings: readonly Diagnostic[]): void {
    if (this.options.warnError && warnings.length > 0)
      throw new WhError(warnings.map((warning) => ({ ...warning, severity: 'error' })));
    this.listener.diagnostics(warnings.filter(({ message }) => !this.warned.has(message)));
    this.warned = new Set(warnings.map(({ message }) => message));
  }
}
