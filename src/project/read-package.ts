import { resolve } from 'node:path';
import type { Problems } from '../diagnostics/diagnostic.ts';
import type { FolderConfig, ResourceKind } from './config.ts';
import { isFolder, type ProjectCache } from './files.ts';
import { readFolderConfig } from './folder-config.ts';
import { installedPath } from './installation.ts';
import { findPackageFiles, type SearchPaths } from './package-files.ts';
import { locatePlace, within } from './place.ts';
import type { WrittenProject } from './project-file.ts';
import type { Package, Project, WrittenHook } from './project.ts';
import { readPropertiesFiles, type StampedProperties } from './properties/cached.ts';
import { gatherProperties } from './properties/gather.ts';
import type { YamlContext } from './render-yaml.ts';
import { FOLDER_KEYS, type ProjectSettings } from './schema/project-file.ts';
import { varsInScope } from './vars.ts';

/** The project file of the project itself or of an installed package. */
export interface Declaration {
  readonly written: WrittenProject;
  readonly settings: ProjectSettings;
}

export interface Loading {
  readonly root: WrittenProject;
  /** With the vars of the command line. */
  readonly context: YamlContext;
  readonly cache: ProjectCache;
  readonly problems: Problems;
}

/** The packages in the order given, then wh's library. */
export function readPackages(
  declarations: readonly Declaration[],
  loading: Loading,
): Pick<Project, 'packages' | 'propertyStamps'> {
  const read = declarations.map((declaration) => readPackage(declaration, loading));
  const overrides = read.flatMap(({ yaml }) => yaml.flatMap((file) => file.overrides));
  for (const { packageName, written, reading } of overrides) {
    const files = read.find(({ rest }) => rest.name === packageName)?.yaml ?? [];
    if (files.some(({ sources }) => sources.some(({ sourceName }) => sourceName === written.name))) continue;
    const message = `No package "${packageName}" has a source "${written.name}" to override`;
    loading.problems.add({
      code: 'unused-override',
      severity: 'warning',
      message,
      location: locatePlace(reading.place, 'overrides'),
    });
  }
  const packages = read.map(({ yaml, rest }) => {
    const own = overrides.filter(({ packageName }) => packageName === rest.name);
    return { ...rest, properties: gatherProperties(yaml, own, loading.problems) };
  });
  const files = read.flatMap(({ yaml }) => yaml);
  const ofOverrides = files.flatMap((file) => (file.overrides.length > 0 ? [file.stamp] : [])).join('');
  const propertyStamps = new Map(files.map(({ path, stamp }) => [path, stamp + ofOverrides]));
  return { packages: [...packages, readLibrary(loading)] as [Package], propertyStamps };
}

function readPackage(
  { written, settings }: Declaration,
  loading: Loading,
): { rest: Omit<Package, 'properties'>; yaml: StampedProperties[] } {
  const { root, cache, problems } = loading;
  const { name } = settings;
  const search = { projectRoot: root.root, packageRoot: written.root, paths: searchPaths(settings), cache, problems };
  const isStrict = written.checking.unknown === 'error';
  if (isStrict) noteMissingFolders({ written, settings });
  const files = findPackageFiles({ ...search, notesStrays: isStrict, readsWorkbooks: !written.isDbt });
  const vars = varsInScope(name, written === root ? [root.vars] : [written.vars, root.vars], loading.context.vars);
  const yaml = readPropertiesFiles(files.properties, written, { ...loading.context, vars }, cache);
  for (const { diagnostics } of yaml) problems.add(...diagnostics);
  const rest: Omit<Package, 'properties'> = {
    name,
    role: written === root ? 'root' : 'installed',
    root: written.root,
    files,
    vars,
    writtenVars: written.vars,
    settings,
    onRunStart: hooksOf({ written, settings }, 'on-run-start'),
    onRunEnd: hooksOf({ written, settings }, 'on-run-end'),
    folderConfig: folderConfigOf({ written, settings }),
    restrictAccess: settings['restrict-access'] ?? false,
  };
  return { rest, yaml };
}

function noteMissingFolders({ written, settings }: Declaration): void {
  const lists = Object.entries(settings).filter(([key, value]) => key.endsWith('-paths') && Array.isArray(value));
  for (const [key, folders] of lists as [string, string[]][]) {
    for (const folder of folders.filter((one) => !isFolder(resolve(written.root, one)))) {
      const location = locatePlace(written.place, key, folders.indexOf(folder));
      written.checking.problems.add({
        code: 'missing-folder',
        severity: 'warning',
        message: `There is no folder "${folder}"`,
        location,
      });
    }
  }
}

function searchPaths(settings: ProjectSettings): SearchPaths {
  return {
    models: settings['model-paths'] ?? ['models'],
    macros: settings['macro-paths'] ?? ['macros'],
    seeds: settings['seed-paths'] ?? ['seeds'],
    snapshots: settings['snapshot-paths'] ?? ['snapshots'],
    tests: settings['test-paths'] ?? ['tests'],
    analyses: settings['analysis-paths'] ?? ['analyses'],
    docs: settings['docs-paths'] ?? [],
  };
}

function hooksOf({ written, settings }: Declaration, key: 'on-run-start' | 'on-run-end'): WrittenHook[] {
  return [settings[key] ?? []].flat().map((hook, index) => ({
    sql: typeof hook === 'string' ? hook : hook.sql,
    place: within(written.place, key, index),
  }));
}

function folderConfigOf({ written, settings }: Declaration): Package['folderConfig'] {
  const trees: Partial<Record<ResourceKind, FolderConfig>> = {};
  for (const [key, kind] of Object.entries(FOLDER_KEYS)) {
    const data = settings[key as keyof typeof FOLDER_KEYS];
    if (!data) continue;
    if (trees[kind]) {
      const message = '"tests" and "data_tests" are the same setting';
      const location = locatePlace(written.place, 'tests');
      written.checking.problems.add({ code: 'invalid-setting', message, hint: 'Keep "data_tests".', location });
    }
    trees[kind] = readFolderConfig(data, written.data[key], within(written.place, key), kind, written.checking);
  }
  return trees;
}

function readLibrary({ root, context, cache, problems }: Loading): Package {
  const packageRoot = installedPath();
  const paths = { models: [], macros: ['macros'], seeds: [], snapshots: [], tests: [], analyses: [], docs: [] };
  return {
    name: 'wh',
    role: 'library',
    root: packageRoot,
    files: findPackageFiles({ projectRoot: root.root, packageRoot, shownAs: 'wh', paths, cache, problems }),
    properties: gatherProperties([], [], problems),
    vars: varsInScope('wh', [root.vars], context.vars),
    writtenVars: new Map(),
    settings: {},
    onRunStart: [],
    onRunEnd: [],
    folderConfig: {},
    restrictAccess: false,
  };
}
