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
  if (Object.keys(engine.lacks).length === 0) return undefined;
  const lacked = featuresOf(setup, node, isCustom).find((feature) => engine.lacks[feature] !== undefined);
  return (
    lacked &&
    `It needs ${lacked === 'external' ? 'external models' : lacked}, which a ${project.target.type} target lacks. ${engine.lacks[lacked]}`
  );
}

const MERGE_WORDING = [
  'merge_clauses',
  'merge_insert_condition',
  'merge_on_using_columns',
  'merge_update_condition',
  'merge_update_set_expressions',
];

/** Whether the project words the statement that adds an incremental model's rows. */
function hasOwnStrategy({ macros }: Setup, { config, packageName }: Stored): boolean {
  const strategy = config.incremental_strategy ?? 'default';
  if (macros.isOverridden(`get_incremental_${strategy.replace('+', '_')}_sql`, packageName)) return true;
  return strategy === 'merge' && MERGE_WORDING.some((name) => config[name] !== undefined);
}

function featuresOf(setup: Setup, node: Stored, isCustom: boolean): Feature[] {
  const { materialized, contract, grants, indexes } = node.config;
  const features: Feature[] = [];
  if (materialized === 'external') features.push('external');
  if (materialized === 'table_function') features.push('table functions');
  if (Array.isArray(indexes) && indexes.length > 0) features.push('indexes');
  if (materialized === 'incremental' && hasOwnStrategy(setup, node)) features.push('custom strategies');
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
