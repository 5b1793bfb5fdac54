// wh check keeps what it found out about each model and test in the project's cache. A node is analysed again only if
// it, one of its parents, or their columns have changed. Seeds and sources always are, since their files tell their columns.
import { digest, EVERYTHING, type Codec, type Recall } from '../../cache/index.ts';
import type { Day } from '../../calendar/day.ts';
import type { Node, NodeId, RelationNode } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { outline, type NodeAnalysis } from '../node-analysis.ts';
import { maskSettings } from '../personal/masks.ts';
import { AnalysisSchedule, analyzeProject, type ScheduleContext } from '../project.ts';
import { isRelationNode, relationOf } from '../relations.ts';
import { CONSTANT } from '../trace/value.ts';
import { createdNames } from './created-names.ts';
import { problemsOf } from './problems.ts';

export const ANALYSES = 'analyses';

/** Whether an unknown name is a mistake depends on all the tables and functions that the project makes. */
const ALL_NAMES = 'all names';

/** What is wrong with the `selected` ones among `nodes`. */
export async function checkProject(
  workspace: Workspace,
  nodes: readonly Node[],
  selected: ReadonlySet<NodeId>,
  day: Day,
): Promise<Diagnostic[]> {
  const { project, graph, compiler } = workspace;
  const allNames = (): string =>
    JSON.stringify([graph.order.filter(isRelationNode).map(relationOf), [...createdNames(workspace)]]);
  const recall = compiler.manifest.openMemo(ANALYSES, JSON.stringify([day, maskSettings(project)]), (name) =>
    name === ALL_NAMES ? allNames() : undefined,
  );
  const check = async (isFresh: (node: Node) => boolean): Promise<Diagnostic[]> => {
    const scheduleOf = (context: ScheduleContext): AnalysisSchedule => new CachedSchedule(context, recall, isFresh);
    return problemsOf(await analyzeProject(workspace, nodes, { day }, 'exposed', scheduleOf), selected);
  };
  const problems = await check(() => false);
  // A leak is shown where the select takes the column up, and the cache has no places.
  const leaking = new Set(
    problems.filter(({ code }) => code === 'personal-data').map(({ location }) => location?.file),
  );
  return leaking.size === 0 ? problems : check(({ file }) => leaking.has(file.path));
}

type Findings = Omit<NodeAnalysis, 'node'>;

const CODEC: Codec<Findings> = {
  encode({ columns, rest, complete, errors, unchecked, exposed }) {
    // What a column is made of matters only where personal data may be in it.
    const kept = columns.map(({ name, type, value }) => ({ name, type, value: exposed ? value : CONSTANT }));
    const findings = { columns: kept, rest: exposed ? rest : rest && CONSTANT, complete, errors, unchecked, exposed };
    return JSON.stringify(findings, exposed ? (key, value: unknown) => (key === 'at' ? undefined : value) : undefined);
  },
  decode: (json) => JSON.parse(json) as Findings,
};

class CachedSchedule extends AnalysisSchedule {
  private readonly recall: Recall;
  private readonly isFresh: (node: Node) => boolean;
  private readonly dependencies: Map<NodeId, Set<string>>;
  /** The recalled nodes. Each gets its table in the binder only once something is to be bound against it. */
  private readonly tables = new Map<NodeId, Promise<unknown> | undefined>();
  private readonly stamps = new Map<NodeId, string>();

  constructor(context: ScheduleContext, recall: Recall, isFresh: (node: Node) => boolean) {
    const dependencies = new Map<NodeId, Set<string>>();
    super({ ...context, dependenciesOf: ({ id }) => dependencies.get(id) });
    this.recall = recall;
    this.isFresh = isFresh;
    this.dependencies = dependencies;
  }

  protected override async analyze(node: Node): Promise<NodeAnalysis> {
    if (node.kind === 'seed' || node.kind === 'source') return super.analyze(node);
    const { graph, compiler } = this.context.workspace;
    let inputs = compiler.manifest.stamps.get(node.id) ?? '';
    const parents = graph.parents(node.id).filter(isRelationNode);
    for (const parent of await Promise.all(parents.map((each) => this.analysisOf(each))))
      inputs += this.stampOf(parent);
    const known = this.isFresh(node) ? undefined : this.recall.find(node.id, inputs, CODEC);
    if (known) {
      this.tables.set(node.id, undefined);
      return { ...known.value, node };
    }

    const dependencies = new Set<string>();
    this.dependencies.set(node.id, dependencies);
    const analysis = await super.analyze(node);
    if (analysis.unchecked) dependencies.add(ALL_NAMES);
    if (analysis.errors.length > 0 || this.alsoReads.has(node.id) || this.inCycles.has(node.id))
      dependencies.add(EVERYTHING);
    this.recall.keep<Findings>(node.id, inputs, analysis, dependencies, CODEC);
    return analysis;
  }

  protected override async read(node: RelationNode): Promise<NodeAnalysis> {
    const analysis = await super.read(node);
    if (this.tables.has(node.id)) {
      const declared = this.tables.get(node.id) ?? this.context.binder.declare(relationOf(node), analysis.columns);
      this.tables.set(node.id, declared);
      await declared;
    }
    return analysis;
  }

  /** Of all that a reader takes from this parent. A source that names the same table may mark its columns. */
  private stampOf(analysis: NodeAnalysis): string {
    const node = analysis.node as RelationNode;
    let stamp = this.stamps.get(node.id);
    if (stamp === undefined) {
      const { relations, workspace } = this.context;
      const namesakes = [node, ...relations.mentionedIn(node.relation.name).filter((other) => other !== node)];
      stamp =
        digest(node.id + outline(analysis)) +
        namesakes.map(({ id }) => workspace.compiler.manifest.stamps.get(id)).join('');
      this.stamps.set(node.id, stamp);
    }
    return stamp;
  }
}
