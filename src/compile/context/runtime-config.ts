// dbt's runtime settings, which packages reach as `adapter.config` and `builtins.ref.config`.
import { dependOn } from '../../cache/index.ts';
import { isData } from '../../project/data.ts';
import { shownPath } from '../../project/files.ts';
import type { Package } from '../../project/project.ts';
import { fromJs, hostFunction, HostObject, type Dict, type Value } from '../../template/index.ts';
import { perSetup, type Setup } from '../setup.ts';
import { allFlags } from './invocation.ts';

type Members = Record<string, Value>;

export function runtimeConfig(setup: Setup): Value {
  dependOn('call');
  return runtimeConfigOf(setup);
}

const runtimeConfigOf = perSetup((setup): Value => {
  const { project } = setup;
  const { name, type, database, schema, path } = project.targetContext;
  const installed = project.packages.filter(({ role }) => role !== 'library');
  return new HostObject('RuntimeConfig', {
    ...packageSettings(setup, project.packages[0]),
    target_name: fromJs(name),
    threads: BigInt(project.threads),
    credentials: new HostObject('Credentials', membersOf({ type, database, schema, path })),
    args: new HostObject('Flags', Object.fromEntries([...allFlags(setup)].flatMap(inBothCases))),
    cli_vars: fromJs(project.cliVars),
    dependencies: new Map(
      installed.map((owner) => [owner.name, new HostObject('Project', packageSettings(setup, owner))]),
    ),
  });
});

function inBothCases([name, value]: [string, Value]): [string, Value][] {
  return [name, name.toUpperCase()].map((spelling) => [spelling, value]);
}

function membersOf(data: object): Members {
  return Object.fromEntries(fromJs(data) as Dict) as Members;
}

const FOLDERS = {
  model: 'models',
  macro: 'macros',
  seed: 'seeds',
  test: 'tests',
  analysis: 'analyses',
  snapshot: 'snapshots',
};

function packageSettings({ project }: Setup, { name, root, settings, writtenVars, ...owner }: Package): Members {
  const paths = Object.entries(FOLDERS).map(([kind, usual]) => [`${kind}_paths`, settings[`${kind}-paths`] ?? [usual]]);
  const trees = ['models', 'seeds', 'snapshots', 'sources', 'data_tests', 'unit_tests', 'exposures', 'flags'];
  const vars = (): Value => new Map(writtenVars);
  return membersOf({
    project_name: name,
    version: settings['version'],
    project_root: root,
    profile_name: project.targetContext['profile_name'],
    ...(Object.fromEntries(paths) as object),
    ...Object.fromEntries(trees.map((key) => [key, isData(settings[key]) ? settings[key] : {}])),
    target_path: shownPath(project.root, project.targetPath),
    packages_install_path: shownPath(project.root, project.packagesPath),
    quoting: { database: true, schema: true, identifier: true, ...project.quoting },
    dispatch: settings['dispatch'] ?? [],
    on_run_start: owner.onRunStart.map(({ sql }) => sql),
    on_run_end: owner.onRunEnd.map(({ sql }) => sql),
    restrict_access: owner.restrictAccess,
    vars: new HostObject('VarProvider', { vars: vars(), to_dict: hostFunction('to_dict', [], vars) }),
  });
}
