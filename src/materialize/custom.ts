import type { Compiler } from '../compile/compiler.ts';
import type { ModelNode, RelationNode } from '../compile/node.ts';
import { isIncremental as addsToItsTable } from '../project/storage.ts';
import { fromJs, hostFunction } from '../template/index.ts';
import type { Build, Built } from './build.ts';

/** Such a node's hooks are its block's to run, not the runner's. */
export function hasCustomMaterialization(node: RelationNode, compiler: Compiler): boolean {
  return node.kind !== 'seed' && node.kind !== 'source' && compiler.hasMaterialization(node);
}

/** A model built by a `{% materialization %}` block, which may leave the work to one of wh's kinds, with `buildAs`. */
export async function buildCustom(build: Build<ModelNode>, buildAs: (kind: string) => Promise<Built>): Promise<Built> {
  const { node, compiler, renderOptions } = build;
  const isIncremental = addsToItsTable(node.storage) && build.existing === 'table';
  const select = await build.render({ isIncremental });
  let built: Built = {};
  const globals = {
    ...renderOptions.globals,
    pre_hooks: fromJs(node.config.pre_hook),
    post_hooks: fromJs(node.config.post_hook),
    _build_as: hostFunction('_build_as', ['kind: str'], async (kind) => {
      built = await buildAs(kind);
      return null;
    }),
  };
  await compiler.runMaterialization(node, select, { ...renderOptions, isIncremental, globals });
  return built;
}
