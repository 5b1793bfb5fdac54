import { setMaxListeners } from 'node:events';
import { dirname } from 'node:path';
import type * as lsp from 'vscode-languageserver';
import type { CacheOptions } from '../cache/index.ts';
import { isInside, ProjectCache } from '../project/files.ts';
import { hasProjectFile } from '../project/project-file.ts';
import type { ProjectOptions } from '../project/project.ts';
import { Changes } from '../watch/changes.ts';
import { Checker } from './checker.ts';
import { EditedProject } from './project.ts';

export interface ProjectsOptions {
  /** With `projectDir`, every file is taken for one of that project. */
  readonly project: ProjectOptions;
  readonly cache: CacheOptions;
  publish(this: void, params: lsp.PublishDiagnosticsParams): void;
  onFailure(this: void, error: unknown): void;
}

export interface ServedProject {
  readonly project: EditedProject;
  readonly checker: Checker;
}

/** The projects that the editor has files of. Each is checked from when it is first met, and followed on disk. */
export class Projects {
  private readonly options: ProjectsOptions;
  private readonly byRoot = new Map<string, ServedProject>();
  private readonly ending = new AbortController();
  private readonly watches: Promise<void>[] = [];

  constructor(options: ProjectsOptions) {
    this.options = options;
    // Each project's watch listens, and there may be any number of projects.
    setMaxListeners(0, this.ending.signal);
  }

  get all(): ServedProject[] {
    return [...this.byRoot.values()];
  }

  /** That of the nearest project file at or above the path. An installed package is a part of the project that has it. */
  of(path: string): ServedProject | undefined {
    const { projectDir } = this.options.project;
    if (projectDir !== undefined) return this.at(projectDir);
    const roots: string[] = [];
    for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
      if (this.byRoot.has(folder) || hasProjectFile(folder)) roots.push(folder);
    }
    const isInstalled = (root: string): boolean =>
      roots.some(
        (outer) =>
          outer !== root &&
          isInside(
            this.byRoot.get(outer)?.project.view?.workspace.project.packagesPath ?? `${outer}/dbt_packages`,
            root,
          ),
      );
    const root = roots.find((each) => !isInstalled(each));
    return root === undefined ? undefined : this.at(root);
  }

  recheck({ checker }: ServedProject): void {
    checker.start().catch(this.options.onFailure);
  }

  async end(): Promise<void> {
    this.ending.abort();
    for (const { checker } of this.all) checker.stop();
    await Promise.all(this.watches);
    for (const { project, checker } of this.all)
      await checker
        .settled()
        .catch(() => undefined)
        .then(() => project.end());
  }

  private at(root: string): ServedProject {
    const known = this.byRoot.get(root);
    if (known) return known;
    const project = new EditedProject(root, this.options.project, new ProjectCache(this.options.cache));
    const served = { project, checker: new Checker(project, this.options.publish) };
    this.byRoot.set(root, served);
    this.recheck(served);
    this.watches.push(this.watch(served).catch(this.options.onFailure));
    return served;
  }

  /** Not every editor tells of files that change outside it, as they do on a checkout. */
  private async watch(served: ServedProject): Promise<void> {
    const { project, checker } = served;
    const { signal } = this.ending;
    // Watching a large project takes a while to start, and the first answers matter more.
    await checker.settled().catch(() => undefined);
    if (signal.aborted) return;
    project.cache.save();
    const changes = await Changes.watch(project.root);
    try {
      for (let paths = [project.root]; !signal.aborted; paths = await changes.next(signal)) {
        if (project.view) changes.follow(project.view.workspace.project);
        project.forget(paths);
        this.recheck(served);
      }
    } finally {
      await changes.close();
    }
  }
}
