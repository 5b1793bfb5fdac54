import type { Data } from './data.ts';
import type { SparkTarget } from './spark-target.ts';

export interface Attachment {
  /** Absolute, if it is a local file. */
  readonly path: string;
  readonly alias?: string | undefined;
  readonly type?: string | undefined;
  readonly secret?: string | undefined;
  readonly read_only?: boolean | undefined;
  readonly options?: Data | undefined;
}

export interface DuckDbTarget {
  readonly type: 'duckdb';
  readonly name: string;
  /** Absolute, or `:memory:`. */
  readonly path: string;
  /** The catalog that DuckDB makes of `path`: the file's stem or `memory`, unless an attachment's alias is stated. */
  readonly database: string;
  readonly schema: string;
  readonly threads?: number | undefined;
  /** Each is a `SET`. */
  readonly settings: Data;
  /** Given when the database is opened. */
  readonly config_options: Data;
  readonly extensions: readonly { readonly name: string; readonly repo?: string | undefined }[];
  readonly attach: readonly Attachment[];
  /** Each is a `CREATE SECRET`: `type`, perhaps `name`, `persistent` and `scope`, and the secret's own fields. */
  readonly secrets: readonly Data[];
  /** As written; `.` by default. */
  readonly external_root: string;
  readonly memory_limit?: string | undefined;
  /** Seconds to wait for another process to release the file. */
  readonly lock_timeout: number;
  /** Whether a run builds in a copy that then replaces the file, or in the file itself. */
  readonly publish: 'rename' | 'in_place';
  /** Whether `--database` has put another file in place of the target's own. */
  readonly isStandIn?: boolean | undefined;
}

export type Target = DuckDbTarget | (SparkTarget & { readonly name: string; readonly database?: undefined });
