import { dependOn, digest, EVERYTHING, isJson, type Cache, type Codec } from '../../cache/index.ts';
import { Problems } from '../../diagnostics/diagnostic.ts';
import { fromJs, repr } from '../../template/index.ts';
import type { WrittenProject } from '../project-file.ts';
import type { ProjectFile } from '../project.ts';
import type { YamlContext } from '../render-yaml.ts';
import type { Checking } from '../validate.ts';
import { checkYaml, readEntries, type CheckedYaml, type PropertiesFile } from './file.ts';

export interface StampedProperties extends PropertiesFile {
  readonly path: string;
  /** Of the file's text, and of all that its templates read. */
  readonly stamp: string;
}

/** Reads the properties files of one package, but for those whose contents the cache knows. */
export function readPropertiesFiles(
  files: readonly ProjectFile[],
  { isDbt, checking: { unknown } }: WrittenProject,
  context: YamlContext,
  cache: Cache,
): StampedProperties[] {
  const recall = cache.open('properties', repr(fromJs(context.names)), (dependency) => lookUp(context, dependency));
  return files.map((file) => {
    const checking: Checking = { problems: new Problems(), unknown };
    let checked: CheckedYaml | undefined;
    const read = (): PropertiesFile => {
      checked = checkYaml(file, context, checking, isDbt);
      const entries = readEntries(file, checked, checking);
      if (checking.problems.errors.length > 0) dependOn(EVERYTHING);
      return entries;
    };
    const codec: Codec<PropertiesFile> = {
      encode: (entries) => (isStorable(entries) && isJson(checked) ? JSON.stringify(checked) : undefined),
      decode: (json) => readEntries(file, JSON.parse(json) as CheckedYaml, checking),
    };
    const inputs = digest(JSON.stringify([file.stamp, file.path, file.folders, unknown, isDbt]));
    const { value, stamp } = recall(file.path, inputs, read, codec);
    return { ...value, path: file.path, stamp };
  });
}

function lookUp({ env, vars }: YamlContext, dependency: string): string | undefined {
  const name = dependency.slice(dependency.indexOf(' ') + 1);
  if (dependency.startsWith('env ')) return Object.hasOwn(env, name) ? env[name] : undefined;
  return vars.has(name) ? repr(vars.get(name) ?? null) : undefined;
}

/** A source that is read from a database may have a password or a salt in its settings. */
function isStorable({ diagnostics, semantic, overrides, sources }: PropertiesFile): boolean {
  const mayBeSecret = sources.some(({ settings }) => settings.connection !== undefined || settings.masks !== undefined);
  return diagnostics.length + semantic.length + overrides.length === 0 && !mayBeSecret;
}
