import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Data } from './data.ts';
import { isFolder, readIfPresent, shownPath } from './files.ts';
import { locatePlace, type Place } from './place.ts';
import { hasProjectFile, openProjectFile, readSettings } from './project-file.ts';
import type { Declaration } from './read-package.ts';
import type { YamlContext } from './render-yaml.ts';
import { readMapping, type Checking } from './validate.ts';

/** The file in which the project at `root` lists packages, not yet rendered. */
export function findPackagesFile(
  projectRoot: string,
  root: string,
  checking: Checking,
): { data: Data; place: Place } | undefined {
  const [first, second] = ['packages.yml', 'dependencies.yml'].flatMap((name) => {
    const file = checking.problems.attempt(() => readIfPresent(projectRoot, join(root, name)));
    const data = file && readMapping(file, checking);
    return file && data && Object.keys(data).some((key) => key !== 'projects')
      ? { data, place: { file, path: [] } }
      : [];
  });
  if (second) {
    const message = 'Both packages.yml and dependencies.yml list packages';
    checking.problems.add({
      code: 'invalid-setting',
      message,
      hint: 'Keep one list.',
      location: locatePlace(second.place),
    });
  }
  return first;
}

/** The project files in the folder that `wh deps` fills, sorted by the names of their packages. */
export function findInstalledPackages(project: Declaration, packagesPath: string, context: YamlContext): Declaration[] {
  const { root, checking } = project.written;
  const names = isFolder(packagesPath) ? readdirSync(packagesPath).filter((name) => !name.startsWith('.')) : [];
  const folders = names.map((name) => join(packagesPath, name)).filter(hasProjectFile);
  const listed = findPackagesFile(root, root, checking);
  const declared = listed?.data['packages'];
  if (listed && Array.isArray(declared) && declared.length > folders.length) {
    const count = `${declared.length} ${declared.length === 1 ? 'package' : 'packages'}`;
    checking.problems.add({
      code: 'packages-not-installed',
      message: `${listed.place.file.path} lists ${count}, but ${shownPath(root, packagesPath)} holds ${folders.length || 'none'}`,
      hint: 'Run "wh deps".',
      location: locatePlace(listed.place, 'packages'),
    });
  }

  const found = new Map([[project.settings.name, project]]);
  for (const folder of folders) {
    const written = openProjectFile(root, folder, checking.problems);
    const settings = written && readSettings(written, context);
    if (!written || !settings) continue;
    const other = found.get(settings.name)?.written.place.file.path;
    if (other === undefined) found.set(settings.name, { written, settings });
    else {
      const message = `The package name "${settings.name}" is also used by ${other}`;
      const hint = 'Rename one, or run "wh deps" to remove packages that are no longer listed.';
      checking.problems.add({ code: 'duplicate-package', message, hint, location: locatePlace(written.place, 'name') });
    }
  }
  return [...found.values()].slice(1).sort((a, b) => (a.settings.name < b.settings.name ? -1 : 1));
}
