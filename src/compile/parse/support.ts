import type { Problems } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Feature } from '../../engine/engine.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import type { DefinedMacro } from '../macro-index.ts';
import type { Description, ModelNode, SeedNode } from '../node.ts';
import { isStrict, type Setup } from '../setup.ts';

type Stored = Description<ModelNode | SeedNode>;

const MODEL_KINDS = ['view', 'table', 'incremental', 'snapshot', 'ephemeral', 'external', 'table_function'];

/** The `{% materialization %}` block that builds the node, if one does. */
export function materializationOf({ macros }: Setup, { kind, config }: Description): DefinedMacro | undefined {
  if (kind !== 'model' && kind !== 'snapshot') return undefined;
  return macros.materialization(config.materialized, MODEL_KINDS.includes(config.materialized));
}

/** Why the node can't be built, if it can't. */
export function whyUnsupported(setup: Setup, node: Stored, problems: Problems): string | undefined {
  if (node.kind === 'analysis' || !node.config.enabled) return undefined;
  if (node.file.path.endsWith('.py')) return 'It is a Python model, and wh runs only SQL. Rewrite it as a .sql model.';
  const { materialized } = node.config;
  const isCustom = materializationOf(setup, node) !== undefined;
  if (node.kind !== 'seed' && !isCustom && !MODEL_KINDS.includes(materialized)) {
    const message = `There is no materialization named "${materialized}".`;
    const hint = didYouMean(materialized, MODEL_KINDS) ?? `Choose one of ${MODEL_KINDS.join(', ')}.`;
    const location = locateSetting(node.config, 'materialized');
    if (isStrict(setup, node.packageName)) problems.add({ code: 'unknown-materialization', message, hint, location });
    return `${message} ${hint}`;
  }
  const { engine, project } = setup;
  const lacked = featuresOf(node, isCustom).find((feature) => engine.lacks[feature] !== undefined);
  return (
    lacked && `It needs ${FEATURE_NAMES[lacked]}, which a ${project.target.type} target lacks. ${engine.lacks[lacked]}`
  );
}

const FEATURE_NAMES: Readonly<Record<Feature, string>> = {
  external: 'external models',
  constraints: 'constraints',
  'custom materializations': 'custom materializations',
  grants: 'grants',
};

function featuresOf(node: Stored, isCustom: boolean): Feature[] {
  const { materialized, contract, grants } = node.config;
  const features: Feature[] = [];
  if (materialized === 'external') features.push('external');
  if (isCustom) features.push('custom materializations');
  if (grants && Object.keys(grants).length > 0) features.push('grants');
  if (
    contract?.enforced &&
    [node, ...node.columns].some((part) => 'constraints' in part && part.constraints.length > 0)
  ) {
    features.push('constraints');
  }
  return features;
}
