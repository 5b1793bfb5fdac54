import type { Cache } from '../cache/index.ts';
import type { Day } from '../calendar/day.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { SourceFile } from '../diagnostics/location.ts';
import type { Value } from '../template/index.ts';
import type { Behaviour } from './behaviour.ts';
import type { FolderConfig, Quoting, ResourceKind } from './config.ts';
import type { Place } from './place.ts';
import type { Properties } from './properties.ts';
import type { Target } from './target.ts';

export type EnvironmentVariables = Readonly<Record<string, string | undefined>>;

export interface ProjectOptions {
  /** By default the nearest folder, from the current one upwards, that has a project file. */
  readonly projectDir?: string | undefined;
  readonly target?: string | undefined;
  /** A YAML mapping. */
  readonly vars?: string | undefined;
  readonly threads?: number | undefined;
  /** A DuckDB file to use in place of the target's. */
  readonly database?: string | undefined;
  readonly profilesDir?: string | undefined;
  readonly profile?: string | undefined;
  readonly targetPath?: string | undefined;
  /** By default the process's. */
  readonly env?: EnvironmentVariables | undefined;
}

export interface Project {
  /** An absolute path. */
  readonly root: string;
  readonly name: string;
  readonly timezone: string;
  readonly startDate?: Day | undefined;
  readonly endDate?: Day | undefined;
  readonly behaviour: Behaviour;
  /** Everything under `flags:`, as written. */
  readonly flags: Readonly<Record<string, unknown>>;
  readonly target: Target;
  /** Those of all the targets that could have been chosen. */
  readonly targetNames: readonly string[];
  /** What templates see as `target`: no secrets. */
  readonly targetContext: Readonly<Record<string, unknown>>;
  /** The folder of `profiles.yml`, if the target comes from one. */
  readonly profilesPath?: string | undefined;
  readonly threads: number;
  /** Absolute, like the two below. */
  readonly targetPath: string;
  readonly packagesPath: string;
  readonly cleanTargets: readonly string[];
  /** The project itself, then installed packages by name, then wh's library. */
  readonly packages: readonly [Package, ...Package[]];
  /** From `--vars`. Each package's `vars` include them. */
  readonly cliVars: ReadonlyMap<string, Value>;
  readonly env: EnvironmentVariables;
  /** For a macro namespace, the packages that `adapter.dispatch` searches, in order. */
  readonly dispatch: ReadonlyMap<string, readonly string[]>;
  readonly quoting: Quoting;
  readonly selectors: readonly NamedSelector[];
  /** The text of its project file, and of each installed package's. */
  readonly projectFiles: readonly string[];
  /** For each properties file, by its path, a stamp of its text and of what its templates read. */
  readonly propertyStamps: ReadonlyMap<string, string>;
  /** What earlier loads and earlier commands have worked out. */
  readonly cache: Cache;
  readonly warnings: readonly Diagnostic[];
}

export interface Package {
  readonly name: string;
  /** `library` is the macros that ship with wh, named `wh`. It has no other files. */
  readonly role: 'root' | 'installed' | 'library';
  /** An absolute path. */
  readonly root: string;
  readonly files: PackageFiles;
  readonly properties: Properties;
  /** What `var()` gives in this package's nodes, every scope merged. Strings may still hold Jinja. */
  readonly vars: ReadonlyMap<string, Value>;
  /** What its own project file has under `vars:`. */
  readonly writtenVars: ReadonlyMap<string, Value>;
  /** The rest of that file, rendered, for templates to read. */
  readonly settings: Readonly<Record<string, unknown>>;
  readonly onRunStart: readonly WrittenHook[];
  readonly onRunEnd: readonly WrittenHook[];
  readonly folderConfig: Readonly<Partial<Record<ResourceKind, FolderConfig>>>;
  /** Whether other packages may refer only to its public models. */
  readonly restrictAccess: boolean;
}

export interface WrittenHook {
  /** Not yet rendered. */
  readonly sql: string;
  readonly place: Place;
}

/** Each list is sorted by path. */
export interface PackageFiles {
  /** `.sql` and `.py` */
  readonly models: readonly ProjectFile[];
  /** With `tests/generic/`. */
  readonly macros: readonly ProjectFile[];
  /** Their text is left empty. */
  readonly seeds: readonly ProjectFile[];
  readonly snapshots: readonly ProjectFile[];
  /** Singular tests. */
  readonly tests: readonly ProjectFile[];
  /** `.csv` and `.sql` in `tests/fixtures/`, for unit tests. */
  readonly fixtures: readonly ProjectFile[];
  readonly analyses: readonly ProjectFile[];
  /** `.md` */
  readonly docs: readonly ProjectFile[];
  /** `.yml` */
  readonly properties: readonly ProjectFile[];
}

/** Its text has no byte order mark, and `\n` ends its lines. An unchanged file is the same object after a reload. */
export interface ProjectFile extends SourceFile {
  readonly absolutePath: string;
  /** A digest of its text. Its size and time wouldn't do, since an edit may keep them. */
  readonly stamp: string;
  /** From the package's root: `models/marts/orders.sql`. */
  readonly packagePath: string;
  /** Between the searched folder and the file: `['marts']`. */
  readonly folders: readonly string[];
  /** Without its extension: `orders`. */
  readonly name: string;
}

/** An entry of `selectors.yml`. */
export interface NamedSelector {
  readonly name: string;
  readonly isDefault: boolean;
  readonly definition: unknown;
  /** Where it is defined. */
  readonly place: Place;
}
