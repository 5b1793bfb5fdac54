import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type * as lsp from 'vscode-languageserver';
import { problemsOf } from '../analyze/check/problems.ts';
import type { Node } from '../compile/node.ts';
import { Problems, withoutRepeats, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { hasProjectFile } from '../project/project-file.ts';
import { readIfPresent } from '../project/files.ts';
import { shown, type ShownDiagnostic } from './diagnostics.ts';
import { uriOf, type TextFile } from './places.ts';
import type { EditedProject } from './project.ts';
import type { ProjectView } from './view.ts';

/** Long enough for the request for completions that follows a keystroke to be answered first. */
const PAUSE_MS = 8;
/** A request waits for at most this many nodes to be analysed. */
const NODES_AT_A_TIME = 24;
const PUBLISH_EVERY_MS = 300;

interface Published {
  readonly shown: readonly ShownDiagnostic[];
  /** Of the buffer, if the file is open. */
  readonly text: string | undefined;
  readonly signature: string;
}

/** Checks a project after each change: first the file that was edited, then what reads it, then all the rest. */
export class Checker {
  /** What the editor has been told, by absolute path. */
  readonly published = new Map<string, Published>();
  private readonly project: EditedProject;
  private readonly send: (params: lsp.PublishDiagnosticsParams) => void;
  private round = 0;
  private latest: Promise<void> = Promise.resolve();

  constructor(project: EditedProject, send: (params: lsp.PublishDiagnosticsParams) => void) {
    this.project = project;
    this.send = send;
  }

  /** Abandons the check that is under way, and starts another. */
  start(): Promise<void> {
    return (this.latest = this.check(++this.round));
  }

  stop(): void {
    this.round++;
  }

  /** Waits until the whole project is checked as it stands. */
  async settled(): Promise<void> {
    for (let awaited; awaited !== this.latest;) await (awaited = this.latest);
  }

  private async check(round: number): Promise<void> {
    const { project } = this;
    await setTimeout(PAUSE_MS);
    if (round !== this.round) return;
    const [urgent = [], near = [], rest = []] = (await project.use((view) => this.inOrder(view))) ?? [];
    const batches = [urgent, ...inBatches(near), ...inBatches(rest)];
    let publishedAt = 0;
    for (const [index, batch] of batches.entries()) {
      if (round !== this.round) return;
      const isMilestone = index <= Math.ceil(near.length / NODES_AT_A_TIME) || index === batches.length - 1;
      const view = await project.use(async (current) => {
        await current.prepare(batch.flatMap(({ id }) => current.workspace.graph.nodes.get(id) ?? []));
        if (round === this.round && (isMilestone || Date.now() - publishedAt > PUBLISH_EVERY_MS)) {
          this.publish(current);
          publishedAt = Date.now();
        }
        return current;
      });
      if (!view) this.publish(undefined);
      await setImmediate();
    }
  }

  private inOrder(view: ProjectView): Node[][] {
    const { graph } = view.workspace;
    const [edited = [], ...others] = [...this.project.open.values()].toReversed().map((file) => {
      const isDescribed = (node: Node): boolean => 'columns' in node && node.columns[0]?.place.file.path === file.path;
      return graph.order.filter((node) => node.file.path === file.path || isDescribed(node));
    });
    const children = edited.flatMap(({ id }) => graph.children(id));
    return [edited, [...others.flat(), ...children], [...graph.order]];
  }

  private publish(view: ProjectView | undefined): void {
    const { open } = this.project;
    const byFile = new Map<string, ShownDiagnostic[]>(
      [...this.published.keys(), ...open.keys()].map((path) => [path, []]),
    );
    for (const diagnostic of this.diagnosticsOf(view)) {
      const file = this.fileOf(diagnostic, view);
      // The other diagnostics of such a file are about its last sound text, and would point at the wrong places.
      if (!file || open.get(file.absolutePath)?.faults.length) continue;
      if (diagnostic.code === 'unchecked' && !open.has(file.absolutePath)) continue;
      byFile.set(file.absolutePath, [...(byFile.get(file.absolutePath) ?? []), shown(diagnostic, file)]);
    }
    for (const file of open.values()) {
      if (file.faults.length > 0)
        byFile.set(
          file.absolutePath,
          file.faults.map((fault) => shown(fault, file)),
        );
    }
    for (const [path, found] of byFile) {
      const params = {
        uri: uriOf(path),
        version: open.get(path)?.version,
        diagnostics: found.map(({ diagnostic }) => diagnostic),
      };
      const signature = JSON.stringify(params);
      if (this.published.get(path)?.signature !== signature) this.send(params);
      if (found.length > 0 || open.has(path))
        this.published.set(path, { shown: found, text: open.get(path)?.text, signature });
      else this.published.delete(path);
    }
  }

  private diagnosticsOf(view: ProjectView | undefined): readonly Diagnostic[] {
    if (this.project.failure || !view) return this.project.failure ?? [];
    const { project, compiler, graph } = view.workspace;
    const analysed = problemsOf(view.analysis.latest(), new Set(graph.nodes.keys()));
    // A fault of a template is met again when it is rendered, and there it may have a cause that is told already.
    const faulty = new Set(view.errors.map(({ location }) => `${location?.file} ${location?.line}`));
    const news = analysed.filter(({ location }) => !faulty.has(`${location?.file} ${location?.line}`));
    return withoutRepeats([...view.errors, ...project.warnings, ...compiler.manifest.warnings, ...news]);
  }

  /** What has no place of its own is shown in the project file. */
  private fileOf({ location }: Diagnostic, view: ProjectView | undefined): TextFile | undefined {
    const { root, cache } = this.project;
    const read = (path: string): TextFile | undefined => {
      const absolutePath = resolve(root, path);
      const found = new Problems().attempt(() => readIfPresent(root, absolutePath, cache));
      // A file that can't be decoded still gets its own diagnostic.
      return existsSync(absolutePath) ? { path, text: found?.text ?? '', absolutePath } : undefined;
    };
    const own = location && ((!this.project.failure && view?.file(location.file)) || read(location.file));
    return own ?? (hasProjectFile(root) ? (read('project.yml') ?? read('dbt_project.yml')) : undefined);
  }
}

function inBatches(nodes: readonly Node[]): Node[][] {
  const count = Math.ceil(nodes.length / NODES_AT_A_TIME);
  return Array.from({ length: count }, (_, index) =>
    nodes.slice(index * NODES_AT_A_TIME, (index + 1) * NODES_AT_A_TIME),
  );
}
