import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { WhError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isData, type Data } from './data.ts';
import { dbtSetting } from './environment.ts';
import { readIfPresent, resolvePath } from './files.ts';
import { locatePlace, within, type KeyPath, type Place } from './place.ts';
import { contextOf, readSettings, type WrittenProject } from './project-file.ts';
import type { ProjectOptions } from './project.ts';
import { renderYaml, type YamlContext } from './render-yaml.ts';
import { readMapping } from './validate.ts';

/** One target, rendered but not yet checked. */
export interface WrittenTarget {
  readonly name: string;
  /** Those of all targets, this one's among them. */
  readonly names: readonly string[];
  /** Set when it comes from `profiles.yml`, where dbt's defaults hold. */
  readonly profile?: string | undefined;
  readonly data: Data;
  readonly place: Place;
}

interface Choices {
  readonly profile?: string | undefined;
  readonly targets: Data;
  readonly place: Place;
  /** The one that the file chooses, and where it does. */
  readonly preferred: string | undefined;
  readonly preferredAt: Place;
}

/** The target that the call or the files choose. Undefined once a fault is noted. */
export function chooseTarget(
  written: WrittenProject,
  options: ProjectOptions,
  outer: YamlContext,
): WrittenTarget | undefined {
  const context = contextOf(written, outer);
  const choices = findChoices(written, options, context);
  if (!choices) return undefined;
  const { profile, targets, preferred } = choices;
  const names = Object.keys(targets);
  const asked = options.target ?? (profile === undefined ? undefined : dbtSetting(context.env, 'TARGET'));
  const name = asked ?? preferred ?? (names.length === 1 ? names[0] : names.find((one) => /^(default|dev)$/.test(one)));
  if (name === undefined || !names.includes(name)) {
    throw new WhError({
      code: 'unknown-target',
      message: name === undefined ? 'No target is chosen' : `There is no target "${name}"`,
      hint: didYouMean(name ?? '', names) ?? `Set "target:" or --target to one of: ${names.join(', ')}.`,
      location: locatePlace(asked === undefined ? choices.preferredAt : choices.place),
    });
  }
  const place = within(choices.place, name);
  const target = mappingAt(place, targets[name] ?? {});
  // A password may hold `{{` or `{%` by chance, so it is a template only if it reads a variable.
  const isLate = ([key]: KeyPath): boolean => key === 'password' && !/\b(env_)?var\s*\(/.test(String(target[key]));
  const data = renderYaml(target, place, { context, checking: written.checking, isLate });
  return data && { name, names, profile, data, place };
}

function findChoices(written: WrittenProject, options: ProjectOptions, context: YamlContext): Choices | undefined {
  const settings = readSettings(written, context, ['profile', 'target', 'targets']);
  if (!settings) return undefined;
  const { place, isDbt } = written;
  const preferred = settings.target ?? undefined;
  const asked = options.profile ?? (isDbt ? dbtSetting(context.env, 'PROFILE') : undefined);
  if (settings.profile && settings.targets) {
    const location = locatePlace(place, 'profile');
    throw new WhError({
      code: 'invalid-setting',
      message: 'A project takes "profile" or "targets", not both',
      location,
    });
  }
  const profile = asked ?? settings.profile;
  if (profile) {
    const choices = readProfile(written, profile, options, context);
    return choices && preferred !== undefined
      ? { ...choices, preferred, preferredAt: within(place, 'target') }
      : choices;
  }
  if (isDbt && !settings.targets) {
    const hint = 'Name an entry of profiles.yml, as in "profile: shop".';
    throw new WhError({ code: 'missing-setting', message: '"profile" is missing', hint, location: locatePlace(place) });
  }
  const targets = settings.targets ?? { dev: {} };
  return { targets, place: within(place, 'targets'), preferred, preferredAt: within(place, 'target') };
}

function readProfile(
  written: WrittenProject,
  profile: string,
  options: ProjectOptions,
  context: YamlContext,
): Choices | undefined {
  const { root, checking } = written;
  const stated = options.profilesDir ?? dbtSetting(context.env, 'PROFILES_DIR');
  const home = resolvePath('.', '~/.dbt', context.env);
  const folders =
    stated === undefined ? [...new Set([process.cwd(), root, home])] : [resolvePath('.', stated, context.env)];
  const path = folders.map((folder) => join(folder, 'profiles.yml')).find((candidate) => existsSync(candidate));
  const file = path === undefined ? undefined : readIfPresent(root, path);
  if (!file) {
    throw new WhError({
      code: 'no-profiles',
      message: `There is no profiles.yml in ${folders.join(' or ')}`,
      hint: 'Name its folder with --profiles-dir.',
      location: locatePlace(written.place, 'profile'),
    });
  }
  const profiles = readMapping(file, checking);
  if (!profiles) return undefined;
  const names = Object.keys(profiles).filter((name) => name !== 'config');
  if (!names.includes(profile)) {
    throw new WhError({
      code: 'unknown-profile',
      message: `${file.path} has no profile "${profile}"`,
      hint: didYouMean(profile, names) ?? (names.length > 0 ? `It has ${names.join(', ')}.` : undefined),
      location: locatePlace(written.place, 'profile'),
    });
  }
  const place = { file, path: [profile] };
  const { target, outputs } = mappingAt(place, profiles[profile]);
  const targets = mappingAt(within(place, 'outputs'), outputs);
  const rendered = renderYaml({ target: options.target ?? target }, place, { context, checking });
  const preferred = typeof rendered?.['target'] === 'string' ? rendered['target'] : undefined;
  return (
    rendered && { profile, targets, place: within(place, 'outputs'), preferred, preferredAt: within(place, 'target') }
  );
}

function mappingAt(place: Place, value: unknown): Data {
  if (isData(value)) return value;
  const message = `"${place.path.at(-1)}" ${value === undefined ? 'is missing' : 'must be a mapping'}`;
  throw new WhError({
    code: value === undefined ? 'missing-setting' : 'invalid-setting',
    message,
    location: locatePlace(place),
  });
}
