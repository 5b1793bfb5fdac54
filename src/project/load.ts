/**
 * Reads project files, profiles, properties and packages into one `Project`. A dbt project goes through the same code:
 * each difference is a switch in `behaviour.ts`, so no later stage asks which kind it has.
 */
import { dirname, join, resolve } from 'node:path';
import { parseDay } from '../calendar/day.ts';
import { Problems, WhError, withoutRepeats, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { stated } from './data.ts';
import { dbtSetting } from './environment.ts';
import { ProjectCache, resolvePath } from './files.ts';
import { findUnusedFolders } from './folder-config.ts';
import { findInstalledPackages } from './installed-packages.ts';
import { locatePlace } from './place.ts';
import { chooseTarget } from './profiles.ts';
import { findProjectRoot, openProjectFile, readBehaviour, readSettings } from './project-file.ts';
import type { Project, ProjectOptions } from './project.ts';
import { readPackages, type Declaration } from './read-package.ts';
import { readTarget } from './read-target.ts';
import { readSelectors } from './selectors-file.ts';
import { readCliVars } from './vars.ts';

export { ProjectCache } from './files.ts';

/** Reads a project and its packages, without the database. All the faults found are thrown as one WhError. */
export function loadProject(options: ProjectOptions = {}, cache = new ProjectCache()): Project {
  const { project, errors } = loadDespiteFaults(options, cache);
  if (!project || errors.length > 0) throw new WhError(errors);
  return project;
}

/** As much of the project as can be read, for an editor. There is none if its project file or its target is faulty. */
export function loadDespiteFaults(
  options: ProjectOptions,
  cache: ProjectCache,
): { project: Project | undefined; errors: Diagnostic[] } {
  const problems = new Problems();
  const project = problems.attempt(() => readProject(options, cache, problems));
  // The part of the project file that chooses the target is checked twice.
  return { project, errors: withoutRepeats(problems.errors) };
}

function readProject(options: ProjectOptions, cache: ProjectCache, problems: Problems): Project | undefined {
  const env = options.env ?? process.env;
  const root = findProjectRoot(options.projectDir, env);
  const written = openProjectFile(root, root, problems, cache);
  if (!written) return undefined;
  const cliVars = readCliVars(options.vars, written.isDbt);

  const chosen = problems.attempt(() => chooseTarget(written, options, { env, vars: cliVars }));
  const target =
    chosen && problems.attempt(() => readTarget(chosen, root, { ...options, isDbt: written.isDbt }, written.checking));
  // With a stand-in for a faulty target, the faults of the other files are found as well.
  const targetContext = target?.targetContext ?? { name: 'dev', type: 'duckdb', database: 'memory', schema: 'main' };
  const context = { env, vars: cliVars, names: { target: targetContext, project_name: written.data['name'] } };
  const settings = readSettings(written, context);
  if (!settings) return undefined;

  const own = { written, settings };
  const statedTargetPath = options.targetPath ?? (written.isDbt ? dbtSetting(env, 'TARGET_PATH') : undefined);
  const targetPath = resolvePath(root, statedTargetPath ?? settings['target-path'] ?? 'target', env);
  const packagesPath = resolvePath(root, settings['packages-install-path'] ?? 'dbt_packages', env);
  const declarations = [own, ...findInstalledPackages(own, packagesPath, context)];
  cache.folder = join(targetPath, 'cache');
  const { packages, propertyStamps } = readPackages(declarations, { root: written, context, cache, problems });

  const rest = {
    root,
    name: settings.name,
    timezone: settings.timezone ?? 'UTC',
    ...readDays(own),
    behaviour: readBehaviour(written, settings),
    targetNames: chosen?.names ?? [],
    flags: settings.flags ?? {},
    profilesPath: chosen?.profile === undefined ? undefined : dirname(resolve(root, chosen.place.file.path)),
    targetPath,
    packagesPath,
    cleanTargets: settings['clean-targets']?.map((path) => resolve(root, path)) ?? [targetPath],
    packages,
    cliVars,
    env,
    dispatch: new Map(settings.dispatch?.map((entry) => [entry.macro_namespace, entry.search_order])),
    quoting: stated(settings.quoting ?? {}),
    selectors: readSelectors(root, context, written.checking),
    projectFiles: declarations.map((declaration) => declaration.written.place.file.text),
    propertyStamps,
    cache,
    warnings: [...problems.warnings, ...findUnusedFolders(packages)],
  };
  return target && { ...rest, ...target };
}

function readDays({ written, settings }: Declaration): Pick<Project, 'startDate' | 'endDate'> {
  const [startDate, endDate] = [settings.start_date, settings.end_date].map((day) => parseDay(day ?? ''));
  if (startDate !== undefined && endDate !== undefined && endDate < startDate) {
    const message = `end_date ${endDate} is before start_date ${startDate}`;
    written.checking.problems.add({
      code: 'invalid-setting',
      message,
      location: locatePlace(written.place, 'end_date'),
    });
  }
  return { startDate, endDate };
}
