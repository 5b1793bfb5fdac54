import { resolve } from 'node:path';
import type { LiveAnalysis } from '../analyze/live.ts';
import type { ProjectAnalysis } from '../analyze/node-analysis.ts';
import { isRelationNode } from '../analyze/relations.ts';
import type { Macro } from '../compile/compiler.ts';
import type { Node, Reference, RelationNode } from '../compile/node.ts';
import { Problems, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { dayToRender } from '../plan/days.ts';
import { readIfPresent, type ProjectCache } from '../project/files.ts';
import type { ProjectFile } from '../project/project.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { TextFile } from './places.ts';
import { StoredColumns } from './stored-columns.ts';

/** A project as it is compiled at one moment, faults and all, with the look-ups that requests need. */
export class ProjectView {
  readonly workspace: Workspace;
  /** The faults of loading and compiling it. */
  readonly errors: readonly Diagnostic[];
  readonly analysis: LiveAnalysis;
  private readonly cache: ProjectCache;
  private readonly stored: StoredColumns;
  private following: Promise<void> | undefined;
  private byPath: Map<string, TextFile> | undefined;
  private allMacros: readonly Macro[] | undefined;

  constructor(workspace: Workspace, errors: readonly Diagnostic[], analysis: LiveAnalysis, cache: ProjectCache) {
    this.workspace = workspace;
    this.errors = errors;
    this.analysis = analysis;
    this.cache = cache;
    this.stored = new StoredColumns(workspace.project);
  }

  /** The day that templates are rendered for. */
  get day(): ReturnType<typeof dayToRender> {
    return dayToRender(this.workspace.project, this.workspace.invocation.startedAt);
  }

  get macros(): readonly Macro[] {
    return (this.allMacros ??= this.workspace.compiler.manifest.macros());
  }

  /** Those of the project and its packages, without wh's library. */
  get files(): ProjectFile[] {
    const packages = this.workspace.project.packages.filter(({ role }) => role !== 'library');
    return packages.flatMap(({ files }) => Object.values({ ...files }).flat());
  }

  get projectFile(): TextFile | undefined {
    return this.file('project.yml') ?? this.file('dbt_project.yml');
  }

  /** By its path as a diagnostic has it. */
  file(path: string): TextFile | undefined {
    const { root, packages } = this.workspace.project;
    this.byPath ??= new Map(
      packages.flatMap(({ files }) => Object.values({ ...files }).flat()).map((file) => [file.path, file]),
    );
    const absolutePath = resolve(root, path);
    if (!this.byPath.has(path)) {
      const other = new Problems().attempt(() => readIfPresent(root, absolutePath, this.cache));
      if (other) this.byPath.set(path, { ...other, absolutePath });
    }
    return this.byPath.get(path);
  }

  nodesIn({ path }: Pick<TextFile, 'path'>): Node[] {
    return this.workspace.graph.order.filter(({ file }) => file.path === path);
  }

  /** The node whose template holds the offset. */
  nodeAt(file: TextFile, offset: number): Node | undefined {
    const nodes = this.nodesIn(file).filter(({ code }) => code !== '' || file.path.endsWith('.sql'));
    const inOrder = nodes.length > 1 ? nodes.toSorted((a, b) => a.offset - b.offset) : nodes;
    return inOrder.findLast((node) => node.offset <= offset) ?? inOrder[0];
  }

  /** What a call of `ref` or `source` names. The project's own nodes come before those of packages. */
  findNode({ name, sourceName, packageName, version }: Reference): RelationNode | undefined {
    const { nodes, disabled } = this.workspace.compiler.manifest;
    return [...nodes.values(), ...disabled].filter(isRelationNode).find((node) => {
      if (node.name !== name || (node.kind === 'source' ? node.sourceName : undefined) !== sourceName) return false;
      const isVersion = node.kind !== 'model' || node.version === (version ?? node.latestVersion);
      return isVersion && (packageName ?? node.packageName) === node.packageName;
    });
  }

  /** What `name` or `package.name` means in the file. */
  findMacro(written: string, from: TextFile): Macro | undefined {
    const [name, namespace] = written.split('.').toReversed();
    const { project } = this.workspace;
    const home = project.packages.findLast(({ root }) => from.absolutePath.startsWith(root) && root !== project.root);
    const owners =
      namespace === undefined ? [home?.role === 'installed' && home.name, project.name, 'wh'] : [namespace];
    const namesakes = this.macros.filter((macro) => macro.name === name);
    return owners.flatMap((owner) =>
      namesakes.filter(({ packageName, inLibrary }) => packageName === owner || (inLibrary && owner === 'dbt')),
    )[0];
  }

  /** Brings the analysis of these nodes up to date, and gives the latest of all. */
  async analyze(nodes: readonly Node[]): Promise<ProjectAnalysis> {
    await this.prepare(nodes);
    return this.analysis.latest();
  }

  async prepare(nodes: readonly Node[]): Promise<void> {
    const options = { day: this.day.day, describeTable: this.stored.describe };
    await (this.following ??= this.analysis.follow(this.workspace, options));
    try {
      await this.analysis.analyze(nodes.filter(({ id }) => this.workspace.graph.nodes.has(id)));
    } finally {
      await this.stored.release();
    }
  }
}
