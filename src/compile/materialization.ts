import { MERGE_WORDING, MODEL_KINDS } from '../project/applicability.ts';
import type { NodeDescription } from './node.ts';
import type { DefinedMacro } from './package-macros.ts';
import type { Setup } from './setup.ts';

/** The `{% materialization %}` block that builds the node, if one does. */
export function materializationOf(
  { macros }: Setup,
  { kind, config, packageName }: NodeDescription,
): DefinedMacro | undefined {
  if (kind === 'test') {
    const wordsItsVerdict = macros.isOverridden('get_test_sql', packageName);
    return (
      macros.materialization('test', true) ??
      (wordsItsVerdict ? macros.inLibrary('materialization_test_default') : undefined)
    );
  }
  if (kind !== 'model' && kind !== 'snapshot') return undefined;
  return macros.materialization(config.materialized, MODEL_KINDS.includes(config.materialized));
}

/** The macro that dbt calls for an incremental model's strategy. */
export function strategyMacro({ config }: NodeDescription): string {
  return `get_incremental_${(config.incremental_strategy ?? 'default').replace('+', '_')}_sql`;
}

/** Whether the model's settings word the clauses of its merge. */
export function wordsItsMerge({ config }: NodeDescription): boolean {
  return config.incremental_strategy === 'merge' && MERGE_WORDING.some((name) => config[name] !== undefined);
}
