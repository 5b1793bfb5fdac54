import { resolve } from 'node:path';
import type { Node, NodeId } from '../compile/node.ts';
import { WhError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { dbtSetting } from '../project/environment.ts';
import type { Project } from '../project/project.ts';
import type { Graph } from './graph.ts';
import { Evaluation } from './selection/evaluate.ts';
import { RESOURCE_TYPES } from './selection/methods.ts';
import { namedSpec } from './selection/named.ts';
import { SavedState } from './selection/saved-state.ts';
import {
  indirectSelectionOf,
  invalidSelector,
  oneOf,
  parseSelection,
  splitWords,
  type SelectionSpec,
} from './selection/spec.ts';

export interface SelectOptions {
  readonly select?: readonly string[] | undefined;
  readonly exclude?: readonly string[] | undefined;
  /** An entry of `selectors.yml`. */
  readonly selector?: string | undefined;
  readonly resourceType?: readonly string[] | undefined;
  readonly excludeResourceType?: readonly string[] | undefined;
  readonly indirectSelection?: string | undefined;
  /** The folder of an earlier run's artifacts, from the project's root. */
  readonly state?: string | undefined;
  /** Makes a warning of every selector that matches nothing. */
  readonly toleratesMisses?: boolean | undefined;
}

export interface Selection {
  /** Of every kind, each after its parents. */
  readonly nodes: readonly Node[];
  readonly ids: ReadonlySet<NodeId>;
  /** Selected, but left out of the above: without strict settings an empty file is listed and never built, as in dbt. */
  readonly blank: readonly Node[];
  readonly warnings: readonly Diagnostic[];
}

/** With no options, the default selector's nodes, or else all. */
export function select(project: Project, graph: Graph, options: SelectOptions = {}): Selection {
  const { env, flags } = project;
  const folder = options.state ?? dbtSetting(env, 'STATE');
  const state = new SavedState(folder === undefined ? undefined : resolve(project.root, folder), project.targetPath);
  const indirect = options.indirectSelection ?? dbtSetting(env, 'INDIRECT_SELECTION') ?? flags['indirect_selection'];
  const evaluation = new Evaluation(
    graph,
    { project, state },
    indirectSelectionOf(typeof indirect === 'string' ? indirect : 'eager'),
  );

  const isWanted = kindFilter(project, options);
  const spec = specOf(project, options);
  const found = spec && evaluation.evaluate(spec).ids;
  const slips = evaluation.misses.filter(({ severity }) => severity === 'error');
  if (slips.length > 0 && !options.toleratesMisses) throw new WhError(slips);
  const chosen = graph.order.filter((node) => isWanted(node) && (found?.has(node.id) ?? true));
  const isBlank = ({ file }: Node): boolean =>
    !project.behaviour.strict_settings && file.path.endsWith('.sql') && !/\S/.test(file.text);
  const nodes = chosen.filter((node) => !isBlank(node));
  return {
    nodes,
    ids: new Set(nodes.map(({ id }) => id)),
    blank: chosen.filter(isBlank),
    warnings: evaluation.misses.map((miss) => ({ ...miss, severity: 'warning' })),
  };
}

/** Undefined for every node. */
function specOf({ selectors }: Project, options: SelectOptions): SelectionSpec | undefined {
  const [included, excluded] = [splitWords(options.select), splitWords(options.exclude)];
  if (options.select?.length && included.length === 0) {
    throw invalidSelector('--select is empty', 'To select everything, leave it out.');
  }
  if (options.selector !== undefined && included.length > 0) {
    throw invalidSelector(
      "--selector and --select can't be used together",
      'Add the nodes to the selector in selectors.yml.',
    );
  }
  const byDefault = included.length + excluded.length === 0 ? selectors.find(({ isDefault }) => isDefault) : undefined;
  const name = options.selector ?? byDefault?.name;
  const chosen = name === undefined ? undefined : namedSpec(name, selectors);
  const base = chosen ?? (included.length > 0 ? parseSelection(included) : undefined);
  if (excluded.length === 0) return base;
  return { kind: 'difference', parts: [base ?? { kind: 'all' }, parseSelection(excluded)] };
}

function kindFilter({ env }: Project, options: SelectOptions): (node: Node) => boolean {
  const kinds = (stated: readonly string[] | undefined, setting: string): string[] =>
    splitWords(stated?.length ? stated : [dbtSetting(env, setting) ?? ''])
      .map((kind) => oneOf('resource type', kind.toLowerCase(), [...RESOURCE_TYPES, 'default', 'all']))
      .flatMap((kind) => (kind === 'all' ? RESOURCE_TYPES : kind))
      .flatMap((kind) => (kind === 'default' ? RESOURCE_TYPES.filter((one) => one !== 'analysis') : kind));
  const wanted = kinds(options.resourceType, 'RESOURCE_TYPES');
  const unwanted = kinds(options.excludeResourceType, 'EXCLUDE_RESOURCE_TYPES');
  return ({ kind }) => (wanted.length === 0 || wanted.includes(kind)) && !unwanted.includes(kind);
}
