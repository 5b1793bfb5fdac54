import type { Location } from '../diagnostics/location.ts';
import type { KeyPath } from './place.ts';
import type { ReadingSettings } from './source-settings.ts';

export type ResourceKind = 'model' | 'snapshot' | 'analysis' | 'seed' | 'source' | 'test' | 'unit_test' | 'exposure';

export type OneOrMany = string | readonly string[];

/** A hook as the settings have it, not yet rendered. */
export interface HookSetting {
  readonly sql: string;
  readonly transaction: boolean;
}

export interface FreshnessLimit {
  readonly count?: number;
  readonly period?: 'minute' | 'hour' | 'day';
}

export interface Freshness {
  readonly warn_after?: FreshnessLimit;
  readonly error_after?: FreshnessLimit;
  readonly filter?: string;
}

/** A node's settings, named as users write them. One that is unset, or set to null, is absent. */
export interface NodeConfig extends ReadingSettings {
  readonly enabled: boolean;
  /** `full` has become `table`. Other nodes than models have their kind: `seed`, `test`, `source`. */
  readonly materialized: string;
  readonly tags: readonly string[];
  readonly meta: Readonly<Record<string, unknown>>;
  readonly pre_hook: readonly HookSetting[];
  readonly post_hook: readonly HookSetting[];

  readonly database?: string;
  readonly schema?: string;
  readonly alias?: string;
  readonly persist_docs?: { readonly relation?: boolean; readonly columns?: boolean };
  readonly full_refresh?: boolean;
  readonly contract?: { readonly enforced?: boolean; readonly alias_types?: boolean };
  readonly grants?: Readonly<Record<string, readonly string[]>>;
  readonly docs?: { readonly show?: boolean; readonly node_color?: string };
  readonly group?: string;
  readonly access?: 'private' | 'protected' | 'public';
  readonly sql_header?: string;
  readonly allow_pii?: boolean;
  readonly renamed_from?: string;
  readonly renamed_columns?: Readonly<Record<string, string>>;
  readonly keep_days?: number;

  readonly unique_key?: OneOrMany;
  readonly incremental_strategy?: string;
  readonly on_schema_change?: 'ignore' | 'fail' | 'append_new_columns' | 'sync_all_columns';
  /** Also written `predicates`. */
  readonly incremental_predicates?: OneOrMany;
  readonly merge_update_columns?: OneOrMany;
  readonly merge_exclude_columns?: OneOrMany;
  readonly day_column?: string;
  readonly dialect?: 'hive' | 'native';
  readonly lookback?: number | 'all';
  readonly partition_by?: OneOrMany;
  readonly event_time?: string;
  readonly begin?: string;
  readonly batch_size?: 'hour' | 'day' | 'month' | 'year';

  readonly strategy?: string;
  readonly order_by?: OneOrMany;
  readonly deleted_flag?: string;
  readonly updated_at?: string;
  /** `'all'`, or columns. */
  readonly check_cols?: OneOrMany;
  readonly hard_deletes?: 'ignore' | 'invalidate' | 'new_record';
  readonly invalidate_hard_deletes?: boolean;
  readonly dbt_valid_to_current?: string;
  readonly snapshot_meta_column_names?: Readonly<Record<string, string>>;
  readonly target_schema?: string;
  readonly target_database?: string;

  readonly column_types?: Readonly<Record<string, string>>;

  /** In lower case. */
  readonly severity?: 'error' | 'warn';
  readonly where?: string;
  readonly limit?: number;
  readonly fail_calc?: string;
  readonly warn_if?: string;
  readonly error_if?: string;
  readonly store_failures?: boolean;
  readonly store_failures_as?: 'table' | 'view' | 'ephemeral';

  readonly quoting?: Quoting;
  readonly freshness?: Freshness;
  readonly loaded_at_field?: string;
  readonly loaded_at_query?: string;

  readonly location?: string;
  readonly format?: string;
  readonly options?: Readonly<Record<string, unknown>>;

  /** Settings of the user's own, which macros read. */
  readonly [custom: string]: unknown;
}

/** Settings from one place: a folder in the project file, a properties entry or a `config()` call. */
export interface ConfigLayer {
  /** Plain data, as written. */
  readonly values: Readonly<Record<string, unknown>>;
  /** The same before Jinja was rendered and values were checked, if that differs. */
  readonly written?: Readonly<Record<string, unknown>> | undefined;
  /** Whether dbt takes it for a call of `config()`, as it does the settings beside a generic test. */
  readonly isCall?: boolean | undefined;
  /** Whether `checkLayer` gave it. */
  readonly isChecked?: boolean | undefined;
  /** Where the setting at `path` is written. Called only for a diagnostic. */
  locate(path: KeyPath): Location;
}

/** The tree under `models:` and its like in a project file. */
export interface FolderConfig {
  readonly layer: ConfigLayer;
  readonly children: ReadonlyMap<string, FolderConfig>;
}

/** A setting that takes one name or several, as a list. */
export function listOf(setting: OneOrMany | undefined): readonly string[] {
  if (setting === undefined) return [];
  return typeof setting === 'string' ? [setting] : setting;
}

export interface Quoting {
  readonly database?: boolean | undefined;
  readonly schema?: boolean | undefined;
  readonly identifier?: boolean | undefined;
  readonly column?: boolean | undefined;
}
