import type { ModelNode } from '../../compile/node.ts';
import type { Column } from '../../engine/relation.ts';
import type { Build } from '../build.ts';
import { conform, namesOf, type Typed } from '../columns.ts';
import { applyOwnStrategy, hasOwnStrategy } from './own-strategy.ts';
import { lastRowsOfKeys, refuseDuplicateKeys } from '../one-row-per-key.ts';
import { type Strategy, strategyOf, writeOf } from './strategy.ts';

/** The built-in strategy of an incremental model, or undefined if a macro of the project's does its writing. */
export function builtInStrategy(build: Build<ModelNode>, columns: readonly Column[]): Strategy | undefined {
  return hasOwnStrategy(build) ? undefined : strategyOf(build, columns);
}

export function looksAtKeys({ project, node }: Build): boolean {
  return project.behaviour.safeguards.refuse_duplicate_keys || node.config.order_by !== undefined;
}

export function needsOneRowPerKey(
  build: Build,
  strategy: Strategy | undefined,
): strategy is Strategy & { kind: 'merge' } {
  return strategy?.kind === 'merge' && looksAtKeys(build);
}

/** Computes a batch with exactly `columns`, and gives what to put after `from`. */
export async function stageBatch(build: Build<ModelNode>, select: Typed, columns: readonly Column[]): Promise<string> {
  const { session } = build;
  const strategy = builtInStrategy(build, select.columns);
  if (!needsOneRowPerKey(build, strategy)) return session.stage(conform(session, select, columns).sql);
  const { columns: keys, nullsMatch } = strategy.match;
  const staged = await session.stage(conform(session, lastRowsOfKeys(build, select, keys), columns).sql);
  await refuseDuplicateKeys(build, staged, keys, nullsMatch);
  return staged;
}

export async function applyBatch(
  build: Build<ModelNode>,
  from: string,
  columns: readonly Column[],
): Promise<number | undefined> {
  const strategy = builtInStrategy(build, columns);
  if (strategy) return build.session.write(build.node.relation, writeOf(build, strategy, from, namesOf(columns)));
  await applyOwnStrategy(build, from, [...columns]);
  return undefined;
}
