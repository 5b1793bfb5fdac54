import type { DiagnosticCode } from '../../diagnostics/codes.ts';
import type { Problems } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { MODEL_KINDS } from '../../project/applicability.ts';
import { locateSetting } from '../../project/resolve-config.ts';
import { isIncremental, modelStorage } from '../../project/storage.ts';
import { materializationOf } from '../materialization.ts';
import { isPython, type NodeDescription } from '../node.ts';
import { isStrict, type Setup } from '../setup.ts';

/** The faults that can be seen only with the project's macros, or in a node of one kind. */
export function checkSettings(setup: Setup, node: NodeDescription, problems: Problems): void {
  const { kind, config } = node;
  const { materialized, contract, on_schema_change: onChange } = config;
  if (!config.enabled) return;
  const refuse = (setting: string, code: DiagnosticCode, message: string, hint: string): void =>
    problems.add({ code, message, hint, location: locateSetting(config, setting) ?? { file: node.file.path } });

  // Without `evolve_columns` the default is to ignore new columns, which would break the contract.
  const keepsUp =
    onChange === undefined
      ? setup.project.behaviour.safeguards.evolve_columns
      : onChange === 'append_new_columns' || onChange === 'fail';
  if (contract?.enforced && isIncremental(modelStorage(config)) && !keepsUp) {
    const message = 'An incremental model with an enforced contract has to add new columns, or fail on them.';
    refuse('on_schema_change', 'invalid-setting', message, "Set on_schema_change to 'append_new_columns' or 'fail'.");
  }
  if (isPython(node) && ['view', 'ephemeral', 'table_function'].includes(materialized)) {
    const message = `A Python model can't be materialized as ${materialized}, since its rows have to be stored.`;
    refuse('materialized', 'invalid-setting', message, 'Set materialized to table, incremental or external.');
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
