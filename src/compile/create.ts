import { Problems, WhError, withoutRepeats, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Engine } from '../engine/engine.ts';
import type { Project } from '../project/project.ts';
import type { Compiler, Invocation, Macro, Manifest } from './compiler.ts';
import { otherResources } from './data/resources.ts';
import { link } from './link/link.ts';
import { MacroIndex } from './macro-index.ts';
import { openMemo } from './parse/dependencies.ts';
import { Docs } from './parse/docs.ts';
import { parseProject } from './parse/project.ts';
import { ProjectCompiler } from './render/compiler.ts';
import type { Setup } from './setup.ts';
import { findUnusedOverrides } from './unused-overrides.ts';
import { macrosCalledIn } from './written-calls.ts';

/**
 * Finds the nodes of a project, and throws all of its faults together. It parses only what the project's cache lacks,
 * and a node that nothing has changed since an earlier load stays the same object.
 */
export function createCompiler(project: Project, engine: Engine, invocation: Invocation): Compiler {
  const { compiler, errors } = compileDespiteFaults(project, engine, invocation);
  if (errors.length > 0) throw new WhError(errors);
  return compiler;
}

/** For an editor. A faulty node is still in the manifest, with those of its parents that could be found. */
export function compileDespiteFaults(
  project: Project,
  engine: Engine,
  invocation: Invocation,
): { compiler: Compiler; errors: Diagnostic[] } {
  const problems = new Problems();
  const setup: Setup = { project, engine, invocation, macros: new MacroIndex(project, engine.dispatchNames, problems) };
  const docs = new Docs(setup, problems);
  // Without the macros of a faulty file, every call of one would be reported too.
  const hasMacros = problems.errors.length === 0;
  const found = new Problems();
  const { drafts, stamps } = parseProject({ setup, docs, problems: found });
  const linked = link(setup, drafts, found);
  // A fault of a macro or a folder's settings is met once for each node that uses it.
  problems.add(...withoutRepeats(found.errors.filter(({ code }) => hasMacros || !CAUSED_BY_MISSING.has(code))));

  const manifest: Manifest = {
    nodes: linked.nodes,
    disabled: linked.disabled,
    warnings: withoutRepeats([...found.warnings, ...findUnusedOverrides(setup)]),
    docs: docs.blocks,
    macros: () =>
      setup.macros.all().map((macro) => ({
        ...described(macro, project, docs),
        calledMacros: macro.inLibrary ? [] : macrosCalledIn(macro.text, setup.macros, macro.packageName),
      })),
    stamps,
    openMemo: (...args) => openMemo({ setup, docs }, ...args),
    otherResources: () => otherResources(setup, linked),
  };
  return { compiler: new ProjectCompiler({ setup, linked }, manifest), errors: problems.errors };
}

const CAUSED_BY_MISSING = new Set([
  'undefined-value',
  'unknown-test',
  'unknown-doc',
  'unknown-materialization',
  'no-implementation',
]);

function described(macro: Macro, project: Project, docs: Docs): Macro {
  const entry = project.packages.find(({ name }) => name === macro.packageName)?.properties.macros.get(macro.name);
  if (!entry) return macro;
  return { ...macro, description: docs.describe(entry.description, macro.packageName, entry.place, new Problems()) };
}
