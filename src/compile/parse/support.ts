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

/** The faults that can be seen only with the project's macros, or in a node of one kind. */
export function checkSettings(setup: Setup, node: Description, problems: Problems): void {
  const { kind, config } = node;
  const { materialized, contract, on_schema_change: onChange } = config;
  if (!config.enabled) return;
  const refuse = (setting: string, code: string, message: string, hint: string): void =>
    problems.add({ code, message, hint, location: locateSetting(config, setting) ?? { file: node.file.path } });

  // Without `evolve_columns` the default is to ignore new columns, which would break the contract.
  const keepsUp =
    onChange === undefined
      ? setup.project.behaviour.evolve_columns
      : onChange === 'append_new_columns' || onChange === 'fail';
  if (materialized === 'incremental' && contract?.enforced && !keepsUp) {
    const message = 'An incremental model with an enforced contract has to add new columns, or fail on them.';
    refuse('on_schema_change', 'invalid-setting', message, "Set on_schema_change to 'append_new_columns' or 'fail'.");
  }
  if (!isStrict(setup, node.packageName)) return;
  if (kind === 'model' && !MODEL_KINDS.includes(materialized) && !materializationOf(setup, node)) {
    const hint = didYouMean(materialized, MODEL_KINDS) ?? `Choose one of ${MODEL_KINDS.join(', ')}.`;
    refuse('materialized', 'unknown-materialization', `There is no materialization named "${materialized}".`, hint);
  }
  // In a folder's settings it is meant for the generic tests.
  if (kind === 'test' && config.where !== undefined && locateSetting(config, 'where')?.file === node.file.path) {
    refuse(
      'where',
      'inapplicable-setting',
      '"where" has no effect on a test that is a select.',
      'Put the condition in the select.',
    );
  }
}

/** Why the node can't be built, if it can't. */
export function whyUnsupported(setup: Setup, node: Stored): string | undefined {
  if (node.kind === 'analysis' || !node.config.enabled) return undefined;
  if (node.file.path.endsWith('.py')) return 'It is a Python model, and wh runs only SQL. Rewrite it as a .sql model.';
  const { engine, project } = setup;
  if (Object.keys(engine.lacks).length === 0) return undefined;
  const lacked = featuresOf(setup, node).find((feature) => engine.lacks[feature] !== undefined);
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

function featuresOf(setup: Setup, node: Stored): Feature[] {
  const { materialized, contract, grants, indexes } = node.config;
  const features: Feature[] = [];
  if (materialized === 'external') features.push('external');
  if (materialized === 'table_function') features.push('table functions');
  if (Array.isArray(indexes) && indexes.length > 0) features.push('indexes');
  if (materialized === 'incremental' && hasOwnStrategy(setup, node)) features.push('custom strategies');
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
