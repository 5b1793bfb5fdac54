import { Problems, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { FolderConfig } from '../../project/config.ts';
import { fromJs, isRunaway, repr } from '../../template/index.ts';
import type { DefinedMacro } from '../package-macros.ts';
import { perSetup, type Setup } from '../setup.ts';
import { parseExposure, parseSource, parseUnitTest } from './declared-nodes.ts';
import { findDefinitions, type Definition } from './definitions.ts';
import type { Draft, Parsing } from './draft.ts';
import { parseDefinition } from './file-nodes.ts';
import { parseGenericTests } from './generic-tests.ts';
import { standInDay, sharedUsage } from './phase.ts';

/** A node with the tests that are declared on it, and the files and entries that they were made from. */
interface Unit {
  readonly inputs: readonly unknown[];
  readonly drafts: readonly Draft[];
  readonly warnings: readonly Diagnostic[];
}

export interface ParsedProject {
  readonly drafts: readonly Draft[];
  readonly units: ReadonlyMap<string, Unit>;
  readonly setup: Setup;
}

/** Units of `previous` are kept for as long as nothing that they were made from has changed. */
export function parseProject(parsing: Parsing, previous: ParsedProject | undefined): ParsedProject {
  const { setup, docs, problems } = parsing;
  const isCurrent = (macro: DefinedMacro): boolean =>
    setup.macros.inNamespace(macro.packageName, macro.name)?.text === macro.text;
  const shared = previous ? [...sharedUsage(previous.setup).macros] : [];
  const isReusable = previous && sharedInputs(previous.setup) === sharedInputs(setup) && shared.every(isCurrent);
  const earlier = isReusable ? previous.units : undefined;
  if (isReusable)
    for (const macro of shared)
      sharedUsage(setup).macros.add(setup.macros.inNamespace(macro.packageName, macro.name) ?? macro);
  const units = new Map<string, Unit>();
  const drafts: Draft[] = [];

  const add = (key: string, inputs: readonly unknown[], parse: (own: Parsing) => readonly Draft[]): void => {
    let unit = earlier?.get(key);
    const isUnchanged =
      unit?.inputs.every((input, index) => input === inputs[index]) &&
      unit.drafts.every(({ macros }) => macros.every(isCurrent));
    if (!unit || !isUnchanged) {
      const own = new Problems();
      unit = { inputs, drafts: own.attempt(() => parse({ setup, docs, problems: own })) ?? [], warnings: own.warnings };
      problems.add(...own.errors);
      if (own.errors.some(isRunaway)) problems.throwIfAny();
    }
    units.set(key, unit);
    drafts.push(...unit.drafts);
    problems.add(...unit.warnings);
  };

  for (const definition of findDefinitions(parsing)) {
    const { file, name, version, latestVersion, properties } = definition;
    add(`${file.path} ${name} ${version}`, [file, properties, latestVersion], (own) => withTests(definition, own));
  }
  for (const owner of setup.project.packages) {
    const { sources, unitTests, exposures, models } = owner.properties;
    const packageName = owner.name;
    for (const table of sources) {
      add(`source ${packageName} ${table.sourceName} ${table.name}`, [table], (own) => {
        const draft = parseSource(table, packageName, own);
        return [
          draft,
          ...parseGenericTests({ subject: draft.node, packageName, file: table.file, tests: table.tests }, own),
        ];
      });
    }
    for (const test of unitTests) {
      add(
        `unit_test ${packageName} ${test.model} ${test.name}`,
        [test, models.get(test.model), owner.files.fixtures.map(({ path }) => path).join()],
        (own) => parseUnitTest(test, owner, own),
      );
    }
    for (const exposure of exposures) {
      add(`exposure ${packageName} ${exposure.name}`, [exposure], (own) => [parseExposure(exposure, packageName, own)]);
    }
  }
  return { drafts, units, setup };
}

function withTests(definition: Definition, parsing: Parsing): Draft[] {
  const draft = parseDefinition(definition, parsing);
  if (!draft) return [];
  const { properties, describedIn: packageName } = definition;
  if (!properties || draft.node.kind === 'test' || draft.node.kind === 'analysis') return [draft];
  return [
    draft,
    ...parseGenericTests({ subject: draft.node, packageName, file: properties.file, tests: properties.tests }, parsing),
  ];
}

/** Everything that any node may depend on without saying so, as text. */
const sharedInputs = perSetup((setup): string => {
  const { project, invocation, macros } = setup;
  const { root, timezone, startDate, behaviour, flags, targetContext, dispatch, quoting, env } = project;
  const packages = project.packages.map(({ name, vars, folderConfig, files }) => ({
    name,
    vars,
    folders: Object.entries(folderConfig).map(([kind, tree]) => [kind, folderData(tree)]),
    macros: macros.namesIn(name),
    docs: files.docs.map(({ text }) => text),
  }));
  const call = [invocation.command, invocation.fullRefresh, invocation.flags, standInDay(setup)];
  return repr(
    fromJs({ root, timezone, startDate, behaviour, flags, targetContext, dispatch, quoting, env, packages, call }),
  );
});

function folderData({ layer, children }: FolderConfig): unknown {
  return [layer.values, [...children].map(([name, child]) => [name, folderData(child)])];
}
