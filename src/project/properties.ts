import type { ConfigLayer, Quoting } from './config.ts';
import type { Data } from './data.ts';
import type { Place } from './place.ts';
import type { ProjectFile } from './project.ts';
import type { SourceSettings } from './source-settings.ts';

/** What the YAML files of one package declare, with old and new spellings made one. */
export interface Properties {
  /** By name, like the five below. */
  readonly models: ReadonlyMap<string, NodeProperties>;
  readonly seeds: ReadonlyMap<string, NodeProperties>;
  readonly snapshots: ReadonlyMap<string, NodeProperties>;
  readonly analyses: ReadonlyMap<string, NodeProperties>;
  readonly singularTests: ReadonlyMap<string, NodeProperties>;
  readonly macros: ReadonlyMap<string, MacroProperties>;
  /** Every table of every source, with other packages' `overrides` applied. */
  readonly sources: readonly SourceTable[];
  readonly unitTests: readonly UnitTest[];
  readonly exposures: readonly Exposure[];
  readonly groups: readonly Group[];
  readonly semantic: readonly SemanticEntry[];
}

export interface DescribedEntry {
  readonly name: string;
  /** Not yet rendered, since it may call `doc()`. */
  readonly description: string;
  readonly file: ProjectFile;
  readonly place: Place;
}

export interface NodeProperties extends DescribedEntry {
  /** For `resolveConfig`. `meta`, `tags`, `docs`, `group` and `access` beside `config:` are in here too. */
  readonly layers: readonly ConfigLayer[];
  readonly columns: readonly ColumnProperties[];
  /** Those on the node as a whole. */
  readonly tests: readonly TestProperties[];
  readonly constraints: readonly Constraint[];
  /** Empty unless the model is versioned. */
  readonly versions: readonly ModelVersion[];
  /** Set whenever there are versions. */
  readonly latestVersion?: string | undefined;
  readonly deprecationDate?: string | undefined;
  /** The semantic layer's, as written. Only macros read it. */
  readonly timeSpine?: unknown;
  /** For a snapshot that YAML alone defines, what it reads: `ref('users')`. */
  readonly relation?: string | undefined;
}

/** Complete: what it inherits from its model is already in it. */
export interface ModelVersion extends NodeProperties {
  readonly version: string;
  /** The name of its file, if stated. Otherwise that is `NAME_vVERSION`, or for the latest also `NAME`. */
  readonly definedIn?: string | undefined;
}

export interface ColumnProperties {
  readonly name: string;
  /** Not yet rendered. */
  readonly description: string;
  readonly dataType?: string | undefined;
  readonly quote?: boolean | undefined;
  /** The semantic layer's. Only macros read it. */
  readonly granularity?: unknown;
  readonly meta: Data;
  readonly tags: readonly string[];
  readonly constraints: readonly Constraint[];
  readonly tests: readonly TestProperties[];
  readonly place: Place;
}

export interface Constraint {
  readonly type: 'not_null' | 'unique' | 'primary_key' | 'foreign_key' | 'check' | 'custom';
  readonly name?: string | undefined;
  readonly expression?: string | undefined;
  readonly columns?: readonly string[] | undefined;
  /** `ref('customers')` */
  readonly to?: string | undefined;
  readonly to_columns?: readonly string[] | undefined;
}

/** One use of a generic test. */
export interface TestProperties {
  /** `unique`, for the macro `test_unique`. */
  readonly testName: string;
  /** The `dbt_utils` of `dbt_utils.equality`. */
  readonly namespace?: string | undefined;
  /** The name that the user gave this use. */
  readonly name?: string | undefined;
  readonly description: string;
  /** Not yet rendered. `column_name` is here only if the user wrote it. */
  readonly arguments: Data;
  /** Not yet rendered either, since `where` and the like may call macros. */
  readonly config: ConfigLayer;
  readonly place: Place;
}

export interface SourceTable extends DescribedEntry {
  /** How wh loads it: the table's settings over the source's. Those that are templates aren't yet rendered. */
  readonly settings: SourceSettings;
  readonly sourceName: string;
  readonly sourceDescription: string;
  readonly sourceMeta: Data;
  readonly loader: string;
  readonly database?: string | undefined;
  /** By default the source's name. */
  readonly schema: string;
  /** By default the table's name. */
  readonly identifier: string;
  readonly quoting: Quoting;
  /** The source's, then the table's. `freshness`, `loaded_at_field`, `meta` and `tags` are in here. */
  readonly layers: readonly ConfigLayer[];
  readonly columns: readonly ColumnProperties[];
  readonly tests: readonly TestProperties[];
  /** SQL to print in place of the table. It depends on the folder's settings, so only a node's table has it. */
  readonly externalLocation?: string | undefined;
  /** dbt's `external:`, for macros. */
  readonly external?: Data | undefined;
}

export interface Fixture {
  readonly format: 'dict' | 'csv' | 'sql';
  /** Mappings for `dict`, otherwise text. */
  readonly rows?: string | readonly Data[] | undefined;
  /** The name of a file among the package's fixtures. */
  readonly fixture?: string | undefined;
}

export interface UnitTest extends DescribedEntry {
  readonly model: string;
  /** `input` is `ref('orders')`, `source('a', 'b')` or `this`. */
  readonly given: readonly (Fixture & { readonly input: string })[];
  readonly expect: Fixture;
  readonly overrides: { readonly macros: Data; readonly vars: Data; readonly env_vars: Data };
  readonly versions?:
    | { readonly include?: readonly string[] | undefined; readonly exclude?: readonly string[] | undefined }
    | undefined;
  readonly layers: readonly ConfigLayer[];
}

export interface Owner {
  readonly name?: string | undefined;
  readonly email?: string | readonly string[] | undefined;
}

export interface Exposure extends DescribedEntry {
  readonly type: string;
  readonly label?: string | undefined;
  readonly url?: string | undefined;
  readonly maturity?: string | undefined;
  readonly owner: Owner;
  /** Calls, as text: `ref('orders')`. */
  readonly dependsOn: readonly string[];
  readonly layers: readonly ConfigLayer[];
}

export interface Group extends DescribedEntry {
  readonly owner: Owner;
}

/** A part of dbt's semantic layer. Only templates and the manifest have a use for it. */
export interface SemanticEntry extends Omit<DescribedEntry, 'description'> {
  readonly kind: 'semantic_model' | 'metric' | 'saved_query';
  readonly written: Data;
}

export interface MacroProperties extends DescribedEntry {
  readonly meta: Data;
  readonly arguments: readonly {
    readonly name: string;
    readonly type?: string | undefined;
    readonly description?: string | undefined;
  }[];
}
