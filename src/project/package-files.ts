import { join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { digest } from '../cache/index.ts';
import type { Diagnostic, Problems } from '../diagnostics/diagnostic.ts';
import { readIfPresent, shownPath, type ProjectCache } from './files.ts';
import type { PackageFiles, ProjectFile } from './project.ts';

/** The folders to search, from the package's root. */
export type SearchPaths = Readonly<
  Record<'models' | 'macros' | 'seeds' | 'snapshots' | 'tests' | 'analyses' | 'docs', readonly string[]>
>;

interface Search {
  readonly projectRoot: string;
  readonly packageRoot: string;
  /** How messages name the package's root, if not by the way there from the project. */
  readonly shownAs?: string;
  readonly paths: SearchPaths;
  /** Whether to warn of files that look like models or seeds, but aren't read. */
  readonly notesStrays?: boolean;
  /** dbt passes over a workbook among the seeds. */
  readonly readsWorkbooks?: boolean;
  readonly cache: ProjectCache;
  readonly problems: Problems;
}

type Entry = Omit<ProjectFile, 'text' | 'stamp'> & { latest?: ProjectFile };

export function findPackageFiles(search: Search): PackageFiles {
  const { paths, cache, problems } = search;
  const ignoreRules = readIfPresent(search.projectRoot, join(search.packageRoot, '.dbtignore'))?.text;
  const find = (folders: readonly string[], extension: RegExp): Entry[] => {
    const found = folders.flatMap((folder) => entriesOf(search, folder, extension, ignoreRules));
    // Folders may overlap.
    return folders.length === 1 ? found : [...new Map(found.map((entry) => [entry.path, entry])).values()];
  };
  const read = (entries: readonly Entry[]): ProjectFile[] =>
    entries.flatMap((entry) => {
      const text = problems.attempt(() => cache.text(entry.absolutePath, entry.path));
      return text === undefined ? [] : withText(entry, text);
    });

  const inTests = (name: string): string[] => paths.tests.map((folder) => `${folder}/${name}`);
  const isSingular = ({ folders }: Entry): boolean => folders[0] !== 'generic' && folders[0] !== 'fixtures';
  const described = [paths.models, paths.seeds, paths.snapshots, paths.analyses, paths.macros, paths.tests].flat();
  if (search.notesStrays) {
    const queries = find(paths.models, /\.(?:hql|hive|q|(?:sql|ya?ml)\.txt)$/i);
    const sheets = find(paths.seeds, /\.(?:xls|csv\.txt)$/i);
    problems.add(...queries.map((entry) => stray(entry, 'End its name in .sql, or in .yml for properties')));
    problems.add(...sheets.map((entry) => stray(entry, 'Save it as .csv or .xlsx')));
  }
  const texts = find(paths.seeds, /\.csv$/i);
  // A workbook beside a CSV file of its name is what that was saved from.
  const workbooks = (search.readsWorkbooks ? find(paths.seeds, /\.xlsx$/i) : []).filter(
    ({ name }) => !texts.some((text) => text.name === name),
  );
  return {
    models: read(find(paths.models, /\.(sql|py)$/i)),
    macros: read(find([...paths.macros, ...inTests('generic')], /\.sql$/i)),
    seeds: [...texts, ...workbooks].map((entry) => withText(entry, '')),
    snapshots: read(find(paths.snapshots, /\.sql$/i)),
    tests: read(find(paths.tests, /\.sql$/i).filter(isSingular)),
    fixtures: read(find(inTests('fixtures'), /\.(csv|sql)$/i)),
    analyses: read(find(paths.analyses, /\.sql$/i)),
    docs: read(find(paths.docs.length > 0 ? paths.docs : described, /\.md$/i)),
    properties: read(find(described, /\.ya?ml$/i)),
  };
}

function stray({ path }: Entry, fix: string): Diagnostic {
  const message = "wh doesn't read a file with this extension";
  const hint = `${fix}. To leave it as it is, list it in .dbtignore.`;
  return { code: 'unread-file', severity: 'warning', message, hint, location: { file: path } };
}

/** The same object for as long as the text stays the same, so that later stages can cache by identity. */
function withText(entry: Entry, text: string): ProjectFile {
  if (entry.latest?.text === text) return entry.latest;
  const { path, absolutePath, packagePath, folders, name } = entry;
  return (entry.latest = { path, absolutePath, packagePath, folders, name, text, stamp: digest(text) });
}

function entriesOf(search: Search, folder: string, extension: RegExp, ignoreRules: string | undefined): Entry[] {
  const { projectRoot, packageRoot, shownAs, cache } = search;
  const absolute = resolve(packageRoot, folder);
  const listing = cache.list(absolute);
  const key = `${projectRoot} ${shownAs ?? packageRoot} ${folder} ${extension.source}`;
  return cache.remember(`entries ${key}`, [listing, ignoreRules], () => {
    const known = cache.remember(`known ${key}`, [], () => new Map<string, Entry>());
    const isIgnored = ignoring(ignoreRules);
    const fromPackage = prefixFrom(packageRoot, absolute);
    const fromProject = shownAs === undefined ? prefixFrom(projectRoot, absolute) : `${shownAs}/${fromPackage}`;
    return listing
      .filter((path) => extension.test(path) && !isIgnored(fromPackage + path))
      .map((path) => {
        const folders = path.split('/');
        const entry = known.get(path) ?? {
          path: fromProject + path,
          absolutePath: absolute + sep + path.replaceAll('/', sep),
          packagePath: fromPackage + path,
          name: (folders.pop() ?? '').replace(extension, ''),
          folders,
        };
        known.set(path, entry);
        return entry;
      });
  });
}

function prefixFrom(root: string, folder: string): string {
  const path = shownPath(root, folder);
  return path === '' ? '' : `${path}/`;
}

/** The rules are those of `.gitignore`: the last one that matches decides. */
function ignoring(text = ''): (path: string) => boolean {
  const rules = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const pattern = line.replace(/^!/, '').replace(/\/$/, '');
      const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
      return { ignores: !line.startsWith('!'), matches: picomatch([`${glob}/**`, glob || '.'], { dot: true }) };
    });
  return (path) => rules.findLast((rule) => rule.matches(path))?.ignores ?? false;
}
