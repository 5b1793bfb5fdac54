import { strategyMacro, wordsItsMerge } from '../../compile/materialization.ts';
import type { ModelNode } from '../../compile/node.ts';
import type { Column } from '../../engine/relation.ts';
import { fromJs } from '../../template/index.ts';
import type { Build } from '../build.ts';

const STRATEGY_ARGUMENTS = `{
  'target_relation': this,
  'temp_relation': staged_rows,
  'unique_key': config.get('unique_key'),
  'dest_columns': adapter.get_columns_in_relation(this),
  'incremental_predicates': config.get('incremental_predicates'),
}`;

/** Whether the project itself says how an incremental model's new rows get into its table. */
export function hasOwnStrategy({ node, compiler }: Build<ModelNode>): boolean {
  return compiler.hasMacro(strategyMacro(node), node) || wordsItsMerge(node);
}

/** `staged` is what to put after `from` for the new rows, and `columns` are those to write. */
export async function applyOwnStrategy(
  build: Build<ModelNode>,
  staged: string,
  columns: readonly Column[],
): Promise<void> {
  const { node, compiler, session, renderOptions } = build;
  const macro = strategyMacro(node);
  if (compiler.hasMacro(macro, node)) {
    const options = { ...renderOptions, isIncremental: true, globals: { staged_rows: fromJs(staged) } };
    const { sql } = await compiler.renderInline(`{{ ${macro}(${STRATEGY_ARGUMENTS}) }}`, options, node);
    await session.execute(sql);
    return;
  }
  // Loaded late, since it brings zod with it.
  const { mergeStatement } = await import('./merge-settings.ts');
  await session.execute(mergeStatement(build, staged, columns));
}
