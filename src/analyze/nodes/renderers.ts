import type { Compiler } from '../../compile/compiler.ts';
import { Problems } from '../../diagnostics/diagnostic.ts';
import type { Binder } from '../../engine/binder.ts';
import type { Engine } from '../../engine/engine.ts';
import { parseQuery, walk } from '../../sql/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { AnalysisContext, AnalysisRenderer } from '../context.ts';
import { maskMarker } from '../personal/masks.ts';
import { relationOf, type RelationIndex } from '../relations.ts';

export function renderersFor(
  workspace: Workspace,
  binder: Binder,
  relations: RelationIndex,
): Pick<AnalysisContext, 'forWarehouse' | 'forBinder'> {
  const markerOf = maskMarker(workspace.compiler.manifest.macros());
  // A project that is compiled for another engine may give its tables other names than the graph has.
  const names = new Map(relations.nodes.map((node) => [node.id, relationOf(node)]));
  const renderer = (compiler: Compiler, { dialect }: Engine): AnalysisRenderer => ({
    compiler,
    options: {
      substitute: (node) => dialect.relationName(names.get(node.id) ?? relationOf(node)),
      wrapMacro: (macro) =>
        macro.inLibrary && macro.name === 'spark__json_value' ? withoutRespelling : markerOf(macro),
    },
  });
  const forWarehouse = renderer(workspace.compiler, workspace.engine);
  const forBinder = binder.native ? forWarehouse : renderer(compilerFor(binder.engine, workspace), binder.engine);
  return { forWarehouse, forBinder };
}

/** A macro that has a version for the warehouse's engine alone is taken as it is, and so is a project that insists on that engine. */
function compilerFor(engine: Engine, workspace: Workspace): Compiler {
  const dispatchNames = [...engine.dispatchNames, 'default', ...workspace.engine.dispatchNames];
  const { sharesSchemas } = workspace.engine;
  return (
    new Problems().attempt(() => workspace.compilerFor({ ...engine, dispatchNames, sharesSchemas })) ??
    workspace.compiler
  );
}

/**
 * On Spark, the library's `json_value` looks at the whole document to decide how to spell a number. That would make one
 * key seem to hold all the others, so only the call that reads the key is kept.
 */
function withoutRespelling(output: string): string {
  const select = `select ${output}`;
  const { query } = parseQuery(select, 'spark');
  let call: string | undefined;
  if (query) {
    walk(query, (node) => {
      if (node.kind === 'call' && node.name.text === 'get_json_object') call ??= select.slice(node.start, node.end);
    });
  }
  return call ?? output;
}
