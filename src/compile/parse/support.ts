import type { Feature } from '../../engine/engine.ts';
import { isIncremental, modelStorage } from '../../project/storage.ts';
import { materializationOf, strategyMacro, wordsItsMerge } from '../materialization.ts';
import { isPython, type NodeDescription, type ModelNode, type SeedNode } from '../node.ts';
import type { Setup } from '../setup.ts';

type Stored = NodeDescription<ModelNode | SeedNode>;

/** Why the node can't be built, if it can't. */
export function whyUnsupported(setup: Setup, node: Stored): string | undefined {
  if (node.kind === 'analysis' || !node.config.enabled) return undefined;
  const { engine, project } = setup;
  if (Object.keys(engine.lacks).length === 0) return undefined;
  const lacked = featuresOf(setup, node).find((feature) => engine.lacks[feature] !== undefined);
  if (lacked === undefined) return undefined;
  const noun = lacked === 'external' ? 'external models' : lacked;
  return `It needs ${noun}, which a ${project.target.type} target lacks. ${engine.lacks[lacked]}`;
}

function featuresOf(setup: Setup, node: Stored): Feature[] {
  const { contract, grants, indexes } = node.config;
  const storage = modelStorage(node.config);
  const features: Feature[] = [];
  if (isPython(node)) features.push('Python models');
  if (storage.kind === 'external') features.push('external');
  if (storage.kind === 'table function') features.push('table functions');
  if (Array.isArray(indexes) && indexes.length > 0) features.push('indexes');
  if (isIncremental(storage) && hasOwnStrategy(setup, node)) features.push('custom strategies');
  if (materializationOf(setup, node)) features.push('custom materializations');
  if (grants && Object.keys(grants).length > 0) features.push('grants');
  if (
    contract?.enforced &&
    [node, ...node.columns].some((part) => 'constraints' in part && part.constraints.length > 0)
  ) {
    features.push('constraints');
  }
  return features;
}

/** Whether the project words the statement that adds an incremental model's rows. */
function hasOwnStrategy({ macros }: Setup, node: Stored): boolean {
  return macros.isOverridden(strategyMacro(node), node.packageName) || wordsItsMerge(node);
}
