import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { FolderConfig, ResourceKind } from './config.ts';
import { isData, type Data } from './data.ts';
import { checkLayer, settingName } from './layer.ts';
import { within, type Place } from './place.ts';
import type { Package } from './project.ts';
import { settings } from './schema/settings.ts';
import { locator, type Checking } from './validate.ts';

/** `unrendered` is the same tree as it is written. */
export function readFolderConfig(
  data: Data,
  unrendered: unknown,
  place: Place,
  kind: ResourceKind,
  checking: Checking,
): FolderConfig {
  const values: Record<string, unknown> = {};
  const written: Record<string, unknown> = {};
  const children = new Map<string, FolderConfig>();
  for (const [key, value] of Object.entries(data)) {
    const original = isData(unrendered) ? unrendered[key] : value;
    if (isSetting(key, value, checking)) {
      values[key] = value;
      written[key] = original;
    } else {
      children.set(key, readFolderConfig(isData(value) ? value : {}, original, within(place, key), kind, checking));
    }
  }
  return { layer: checkLayer({ values, written, locate: locator(place) }, kind, checking), children };
}

function isSetting(key: string, value: unknown, { unknown }: Checking): boolean {
  if (key.startsWith('+')) return true;
  if (value === null) return settings().has(settingName(key));
  if (!isData(value)) return true;
  // dbt takes every mapping without a plus for a folder, even `column_types`.
  const setting = unknown === 'error' ? settings().get(settingName(key)) : undefined;
  const holdsSettings = Object.keys(value).some((inner) => inner.startsWith('+') || inner === 'materialized');
  return setting !== undefined && !holdsSettings && setting.schema.safeParse(value).success;
}

/** Warnings for the folders that the root package configures under `models:` and `seeds:`, but that hold none. */
export function findUnusedFolders(packages: readonly [Package, ...Package[]]): Diagnostic[] {
  return (['model', 'seed'] as const).flatMap((kind) => {
    const tree = packages[0].folderConfig[kind];
    if (!tree || tree.children.size === 0) return [];
    const paths = packages.flatMap(({ name, files, properties }) => [
      [name],
      ...files[`${kind}s`].map((file) => [name, ...file.folders, file.name]),
      ...[...properties.models.values()]
        .filter(({ versions }) => kind === 'model' && versions.length > 0)
        .flatMap((model) =>
          model.versions.map(({ version }) => [name, ...model.file.folders, model.name, `v${version}`]),
        ),
    ]);
    return unusedBelow(tree, paths, 0, `${kind}s`);
  });
}

function unusedBelow(tree: FolderConfig, paths: readonly string[][], depth: number, trail: string): Diagnostic[] {
  return [...tree.children].flatMap(([name, child]): Diagnostic[] => {
    const inside = paths.filter((path) => path[depth] === name);
    if (inside.length > 0) return unusedBelow(child, inside, depth + 1, `${trail}.${name}`);
    const fallback = depth === 0 ? `The first level is the name of the project or of a package.` : undefined;
    return [
      {
        code: 'unused-folder-config',
        severity: 'warning',
        message: `The settings of ${trail}.${name} apply to nothing`,
        hint: settings().has(name)
          ? `For the setting, write "+${name}".`
          : (didYouMean(name, new Set(paths.flatMap((path) => path[depth] ?? []))) ?? fallback),
        location: child.layer.locate([]),
      },
    ];
  });
}
