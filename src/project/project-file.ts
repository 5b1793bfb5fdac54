import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WhError, type Problems } from '../diagnostics/diagnostic.ts';
import type { SourceFile } from '../diagnostics/location.ts';
import { resolveBehaviour, type Behaviour } from './behaviour.ts';
import { isData, omit, type Data } from './data.ts';
import { dbtSetting } from './environment.ts';
import { readIfPresent, resolvePath, type ProjectCache } from './files.ts';
import { settingName } from './layer.ts';
import { within, type KeyPath, type Place } from './place.ts';
import type { EnvironmentVariables } from './project.ts';
import { renderYaml, type YamlContext } from './render-yaml.ts';
import { strictness } from './resolve-config.ts';
import { LATE_WEBHOOK_KEYS } from './schema/notify.ts';
import {
  DBT_ONLY_KEYS,
  FLAG_NAMES,
  flagsSchema,
  FOLDER_KEYS,
  projectFileSchema,
  type ProjectSettings,
} from './schema/project-file.ts';
import { locator, readMapping, reportUnknown, validate, type Checking } from './validate.ts';
import { readFileVars, varsInScope, type Vars } from './vars.ts';
import { parseYaml } from './yaml.ts';

const FILE_NAMES = ['project.yml', 'dbt_project.yml'];

/** A `project.yml` or `dbt_project.yml`, not yet rendered. */
export interface WrittenProject {
  /** An absolute path. */
  readonly root: string;
  readonly isDbt: boolean;
  readonly data: Data;
  readonly vars: Vars;
  readonly place: Place;
  readonly checking: Checking;
}

export function hasProjectFile(folder: string): boolean {
  return FILE_NAMES.some((name) => existsSync(join(folder, name)));
}

/** The stated folder, or else the nearest one that has a project file. */
export function findProjectRoot(projectDir: string | undefined, env: EnvironmentVariables): string {
  const stated = projectDir ?? (existsSync('project.yml') ? undefined : dbtSetting(env, 'PROJECT_DIR'));
  const start = resolvePath('.', stated ?? '.', env);
  for (let folder = start; ; folder = dirname(folder)) {
    if (hasProjectFile(folder)) return folder;
    if (stated !== undefined || folder === dirname(folder)) break;
  }
  throw new WhError({
    code: 'no-project',
    message: `There is no project.yml or dbt_project.yml in ${start}${stated === undefined ? ' or above it' : ''}`,
    hint: existsSync(join(start, 'project.yaml'))
      ? 'Rename project.yaml to project.yml.'
      : 'Go to a project, name one with --project-dir, or start one with "wh init NAME".',
  });
}

/** The project file in `root`, which has one. Undefined once a fault is noted. */
export function openProjectFile(
  projectRoot: string,
  root: string,
  problems: Problems,
  cache?: ProjectCache,
): WrittenProject | undefined {
  return problems.attempt(() => {
    const own = readIfPresent(projectRoot, join(root, 'project.yml'), cache);
    const file = own ?? readIfPresent(projectRoot, join(root, 'dbt_project.yml'), cache);
    if (!file) return undefined;
    const isStrict = statedStrictness(file) ?? own !== undefined;
    const checking = { problems, unknown: strictness(isStrict, root === projectRoot ? 'root' : 'installed') };
    const data = readMapping(file, checking);
    return data && { root, isDbt: !own, data, vars: readFileVars(file, !own), place: { file, path: [] }, checking };
  });
}

/** This one flag decides how the rest of the file is read. */
function statedStrictness(file: SourceFile): boolean | undefined {
  if (!file.text.includes('strict_settings')) return undefined;
  const data = parseYaml(file, { onDuplicateKey: () => undefined });
  const stated = isData(data) && isData(data['flags']) ? data['flags']['strict_settings'] : undefined;
  return typeof stated === 'boolean' ? stated : undefined;
}

/** dbt shows its project file only the vars of the command line. */
export function contextOf(written: WrittenProject, outer: YamlContext): YamlContext {
  return written.isDbt
    ? outer
    : { ...outer, vars: varsInScope(String(written.data['name']), [written.vars], outer.vars) };
}

const OLD_SPELLINGS = new Map([
  ['source-paths', 'model-paths'],
  ['data-paths', 'seed-paths'],
  ['modules-path', 'packages-install-path'],
]);

/** Rendered and checked. With `only`, just those keys are. Undefined once a fault is noted. */
export function readSettings(
  written: WrittenProject,
  outer: YamlContext,
  only?: readonly string[],
): ProjectSettings | undefined {
  const { place, checking, isDbt } = written;
  const entries = Object.entries(isDbt ? omit(written.data, DBT_ONLY_KEYS) : written.data)
    .map(([key, value]): [string, unknown] => [isDbt ? (OLD_SPELLINGS.get(key) ?? key) : key, value])
    .filter(([key]) => only === undefined || key === 'name' || only.includes(key));
  const rendering = { context: contextOf(written, outer), checking, isLate, freeForm: { keys: FOLDER_TREES, isDbt } };
  const data = renderYaml(Object.fromEntries(entries), place, rendering);
  return data && validate(projectFileSchema(), data, locator(place), checking);
}

const FOLDER_TREES = new Set(Object.keys(FOLDER_KEYS));
const LATE_KEYS = new Set<unknown>(['vars', 'targets', 'on-run-start', 'on-run-end', 'anchors']);

function isLate(path: KeyPath): boolean {
  if (path[0] === 'notify') return LATE_WEBHOOK_KEYS.has(path.at(-1));
  return LATE_KEYS.has(path[0]) || /^(pre|post)_hook$/.test(settingName(String(path.at(-1))));
}

export function readBehaviour({ isDbt, place, checking }: WrittenProject, settings: ProjectSettings): Behaviour {
  const at = locator(within(place, 'flags'));
  const written = settings.flags ?? {};
  // dbt has dozens of flags of its own, so there only what looks like a slip is mentioned.
  const others = isDbt ? Object.keys(written).filter((name) => !FLAG_NAMES.includes(name)) : [];
  for (const name of others) reportUnknown(name, FLAG_NAMES, () => at([name]), { ...checking, unknown: 'warning' });
  const flags: Data = validate(flagsSchema(), omit(written, others), at, checking) ?? {};
  return resolveBehaviour(flags, isDbt, Boolean(settings.timezone));
}
