import type { Macro } from '../compile/compiler.ts';
import type { Node, NodeId, RelationNode } from '../compile/node.ts';
import { cadencesOf, type Cadence } from '../graph/cadence.ts';
import type { Context, Setting } from './context.ts';
import type { Finding } from './finding.ts';
import { analyzeInput } from './input.ts';
import { markAsMasked, maskTest } from './marks.ts';
import { analyzeModel } from './model.ts';
import { isRelationNode, relationOf } from './relations.ts';
import { wordsOf } from './sql/tokens.ts';

export type Findings = ReadonlyMap<NodeId, Finding>;

function isAnalyzed(node: Node): boolean {
  return node.kind === 'test' || isRelationNode(node);
}

/** Findings for `nodes` and all that they read, each after its parents. */
export async function analyze(setting: Setting, nodes: readonly Node[]): Promise<Findings> {
  const { graph, scratch, relations } = setting;
  const schedule = new Schedule(setting);
  try {
    await scratch.open(relations.nodes.map(relationOf));
    // Everything has to have ended, even after a failure, before the database can be closed.
    await Promise.allSettled(nodes.filter(isAnalyzed).map((node) => schedule.finding(node)));
    await Promise.allSettled(schedule.started.values());
    const findings = await Promise.all(graph.order.flatMap(({ id }) => schedule.started.get(id) ?? []));
    return new Map(findings.map((finding) => [finding.node.id, finding]));
  } finally {
    await scratch.close();
  }
}

/** Analyses each node once, as soon as what it reads is done. */
class Schedule {
  readonly started = new Map<NodeId, Promise<Finding>>();
  /** The edges that the graph lacks, to tables that are named by hand. */
  private readonly alsoReads = new Map<NodeId, NodeId[]>();
  private readonly context: Context;

  constructor(setting: Setting) {
    const { graph, scratch, compiler } = setting;
    const macros = compiler.manifest.macros();
    const names = new Map(setting.relations.nodes.map((node) => [node.id, relationOf(node)]));
    const isMask = maskTest(macros);
    const dispatched = dispatchedNames(macros, setting.foreign?.dispatchNames ?? []);
    let cadences: ReadonlyMap<NodeId, Cadence> | undefined;
    let created: ReadonlySet<string> | undefined;
    this.context = {
      ...setting,
      renderOptions: {
        // A project that is compiled for another engine may give its tables other names than the graph has.
        substitute: (node) => scratch.nameOf(names.get(node.id) ?? relationOf(node)),
        wrapMacro: (macro) => (isMask(macro) ? markAsMasked : undefined),
      },
      findingFor: async (reader, other) => (this.mayWait(reader, other) ? this.finding(other) : undefined),
      isDaily: ({ id }) => (cadences ??= cadencesOf(graph)).get(id) === 'daily',
      isCreatedByUser: (name) => (created ??= createdNames(setting, macros)).has(wordsOf(name).at(-1) ?? ''),
      hasForeignMacro: (node) => node.macros.some((id) => dispatched.has(id.replace(/^.*(?:\.|__)/, ''))),
    };
  }

  finding(node: Node): Promise<Finding> {
    // Starting on a later tick keeps a long chain of parents off the stack.
    const finding = this.started.get(node.id) ?? Promise.resolve().then(() => this.analyzeNode(node));
    this.started.set(node.id, finding);
    return finding;
  }

  private async analyzeNode(node: Node): Promise<Finding> {
    if (node.kind === 'seed' || node.kind === 'source') return analyzeInput(this.context, node);
    if (node.kind === 'unit_test' || node.kind === 'exposure') throw new Error(`${node.id} has no columns.`);
    const parents = this.context.graph.parents(node.id).filter(isRelationNode);
    return analyzeModel(this.context, node, await Promise.all(parents.map((parent) => this.finding(parent))));
  }

  private mayWait(reader: Node, other: RelationNode): boolean {
    const awaited = new Set([other.id]);
    for (const id of awaited) {
      for (const read of [...this.context.graph.node(id).parents, ...(this.alsoReads.get(id) ?? [])]) awaited.add(read);
    }
    if (awaited.has(reader.id)) {
      // Its personal data has to be known all the same.
      this.finding(other).catch(() => undefined);
      return false;
    }
    this.alsoReads.set(reader.id, [...(this.alsoReads.get(reader.id) ?? []), other.id]);
    return true;
  }
}

function dispatchedNames(macros: readonly Macro[], prefixes: readonly string[]): Set<string> {
  const own = macros.filter(
    ({ name, inLibrary }) => !inLibrary && prefixes.some((prefix) => name.startsWith(`${prefix}__`)),
  );
  return new Set(own.map(({ name }) => name.replace(/^.*__/, '')));
}

/** Every word between a `create` and the definition that follows it. */
function createdNames({ graph, compiler }: Setting, macros: readonly Macro[]): Set<string> {
  const texts = [
    ...macros.flatMap(({ inLibrary, text }) => (inLibrary ? [] : [text])),
    ...compiler.projectHooks('start').map(({ text }) => text),
    ...graph.order.flatMap(({ code, config }) => [
      code,
      config.sql_header ?? '',
      ...[...config.pre_hook, ...config.post_hook].map(({ sql }) => sql),
    ]),
  ];
  return new Set(
    texts.flatMap((text) => text.match(/\bcreate\s(?:\{\{.*?\}\}|[^;(])*?(?=\(|\sas\s)/gis) ?? []).flatMap(wordsOf),
  );
}
